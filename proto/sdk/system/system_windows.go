package system

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// Exe is how a program's file name ends.
const Exe = ".exe"

// syscall.ECONNREFUSED and the like are numbers that Go invents here, and no socket returns.
const errRefused, errReset, errAborted = windows.WSAECONNREFUSED, windows.WSAECONNRESET, windows.WSAECONNABORTED

// Essentials names the variables that no process can do without: those by which
// Windows finds its own libraries, programs, and the temporary and the user's folders.
func Essentials() []string {
	return []string{
		"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "PROCESSOR_ARCHITECTURE", "TEMP", "TMP",
		"USERNAME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES",
	}
}

// Shell returns a command that has the system's shell run a line.
func Shell(ctx context.Context, line string) *exec.Cmd {
	shell := cmp.Or(os.Getenv("COMSPEC"), "cmd.exe")
	cmd := exec.CommandContext(ctx, shell)
	// Go's quoting is not cmd.exe's. With /s it drops the outer quotes and leaves the rest as written.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: syscall.EscapeArg(shell) + ` /d /v:off /s /c "` + line + `"`}
	return cmd
}

// Open opens a file for reading, in such a way that Rename can replace it meanwhile.
// Only a Root opens with FILE_SHARE_DELETE.
func Open(path string) (*os.File, error) {
	return os.OpenInRoot(filepath.Dir(path), filepath.Base(path))
}

// Rename puts a draft in the place of a file in the same folder. Only a Root renames with
// POSIX semantics. It waits up to 2 s for a program that holds either, as a virus scanner does.
func Rename(draft, path string) error {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer root.Close()
	for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		err := root.Rename(filepath.Base(draft), filepath.Base(path))
		held := errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
		if !held || time.Now().After(deadline) {
			return err
		}
	}
}
