//go:build unix

package system

import (
	"context"
	"os"
	"os/exec"
	"syscall"
)

// Exe is how a program's file name ends.
const Exe = ""

const errRefused, errReset, errAborted = syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.ECONNRESET

// Essentials names the variables that no process can do without. Unix has none.
func Essentials() []string { return nil }

// Shell returns a command that has the system's shell run a line.
func Shell(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", line)
}

// Open opens a file for reading, in such a way that Rename can replace it meanwhile.
func Open(path string) (*os.File, error) { return os.Open(path) }

// Rename puts a draft in the place of a file in the same folder.
func Rename(draft, path string) error { return os.Rename(draft, path) }
