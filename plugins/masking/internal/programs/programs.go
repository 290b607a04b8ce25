// Package programs runs pg_dump and pg_restore: this machine's, or an image's.
package programs

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/greenroom-dev/greenroom/plugins/masking/internal/pg"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// ErrFailed says that a program ran and failed. What it complained of says why, and may quote a row or a secret.
var ErrFailed = errors.New("the program failed")

// A Call is one run of a program.
type Call struct {
	Args           []string
	Stdout, Stderr io.Writer
}

// An Archive is the file or folder at Path or, where Content is set, what that gives. With neither there is none.
type Archive struct {
	Path    string
	Content io.Reader
}

// A Set is the programs of one version. Any error of theirs but ErrFailed is fit to show.
type Set interface {
	// Dump runs pg_dump on the database at a URL.
	Dump(ctx context.Context, url string, call Call) error
	// Restore runs pg_restore, which reaches no server.
	Restore(ctx context.Context, archive Archive, call Call) error
}

// In returns those of an image or, for "", those in the folder bin.
func In(bin, image string) Set {
	if image != "" {
		return contained(image)
	}
	return local(bin)
}

type local string

func (bin local) Dump(ctx context.Context, url string, call Call) error {
	address, password, err := pg.ForProgram(url)
	if err != nil {
		return err
	}
	cmd := bin.command(ctx, "pg_dump", call)
	cmd.Args = append(cmd.Args, "--dbname="+address)
	cmd.Env = append(os.Environ(), "PGPASSWORD="+password, "LC_ALL=C", "PGCONNECT_TIMEOUT=15", "PGAPPNAME=greenroom")
	return bin.run(ctx, cmd)
}

func (bin local) Restore(ctx context.Context, archive Archive, call Call) error {
	cmd := bin.command(ctx, "pg_restore", call)
	if cmd.Env, cmd.Stdin = []string{"LC_ALL=C"}, archive.Content; archive.Content == nil && archive.Path != "" {
		cmd.Args = append(cmd.Args, "--", archive.Path)
	}
	return bin.run(ctx, cmd)
}

func (bin local) command(ctx context.Context, program string, call Call) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(string(bin), program), call.Args...)
	cmd.Stdout, cmd.Stderr = call.Stdout, call.Stderr
	return cmd
}

func (bin local) run(ctx context.Context, cmd *exec.Cmd) error {
	switch err := cmd.Run(); {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case cmd.ProcessState != nil:
		return ErrFailed
	}
	return sdk.Unavailablef("%s cannot be run from %s", filepath.Base(cmd.Path), string(bin)).WithNext("Run greenroom doctor --fix.")
}
