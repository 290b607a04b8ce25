// Package chrome finds the machine's browser and runs it, so that nothing of it outlives the plugin.
package chrome

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// A Process is a browser with a profile of its own. It reads calls from Calls, and writes to Replies.
type Process struct {
	Calls, Replies *os.File

	folder string
	cmd    *exec.Cmd
	keeper keeper
	said   lastWords
}

// Start runs a program that Find returned.
func Start(program string) (*Process, error) {
	folder, err := os.MkdirTemp("", "greenroom-browser-")
	if err != nil {
		return nil, sdk.Unavailablef("the browser's profile cannot be made: %v", err).WithNext("Set TMPDIR to a folder that you can write.")
	}
	p := &Process{folder: folder}
	if err := p.start(program); err != nil {
		_ = p.Stop()
		return nil, sdk.Unavailablef("the browser %s cannot be run: %v", program, err).WithNext(install)
	}
	return p, nil
}

func (p *Process) start(program string) error {
	in, calls, errIn := os.Pipe()
	replies, out, errOut := os.Pipe()
	p.Calls, p.Replies = calls, replies
	defer in.Close()
	defer out.Close()
	if err := errors.Join(errIn, errOut); err != nil {
		return err
	}
	p.cmd = exec.Command(program, flags(filepath.Join(p.folder, "profile"))...) //nolint:noctx // it outlives the call that starts it
	p.cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+p.folder, "XDG_CACHE_HOME="+p.folder, "XDG_DATA_HOME="+p.folder,
		// Without this it would look for the desktop's bus, or start one.
		"DBUS_SESSION_BUS_ADDRESS=disabled:")
	// It makes a socket some 45 bytes below its temporary folder, and a socket's path has at most 104.
	if len(p.folder) < 56 {
		p.cmd.Env = append(p.cmd.Env, "TMPDIR="+p.folder)
	} else {
		p.cmd.Env = append(p.cmd.Env, "TMPDIR=/tmp")
	}
	p.cmd.Stderr, p.cmd.WaitDelay = &p.said, 5*time.Second
	return p.keeper.start(p.cmd, in, out, p.folder)
}

// Stop kills the browser, which has nothing to save, and removes its files.
func (p *Process) Stop() error {
	_, _ = p.Calls.Close(), p.Replies.Close()
	if p.cmd != nil && p.cmd.Process != nil {
		p.keeper.kill(p.cmd)
		_ = p.cmd.Wait() // for all that share its standard error, too
	}
	defer p.keeper.dismiss()
	return os.RemoveAll(p.folder)
}

// Failure says why a browser that has been stopped did not start.
func (p *Process) Failure() error {
	said := p.said.String()
	lower := strings.ToLower(said)
	if strings.Contains(lower, "no usable sandbox") || strings.Contains(lower, "suid sandbox") || strings.Contains(lower, "failed to move to new namespace") {
		return sdk.Unavailablef("the browser's sandbox cannot start: this user may not make user namespaces, and the browser has no setuid helper").
			WithNext("Install the helper (on Debian, `apt-get install chromium-sandbox`) or Google's Chrome package, which has one. In a container, allow user namespaces or run as root.")
	}
	said = strings.TrimSpace(said)
	last := said[strings.LastIndexByte(said, '\n')+1:]
	if last == "" {
		last = "it printed nothing"
	}
	return sdk.Unavailablef("the browser %s did not start: %.300s", p.cmd.Path, last).WithNext(install)
}

// lastWords keeps the end of what is written to it.
type lastWords struct {
	mu   sync.Mutex
	text []byte
}

func (w *lastWords) Write(b []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text = append(w.text, b...)
	w.text = w.text[max(0, len(w.text)-16<<10):]
	return len(b), nil
}

func (w *lastWords) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return string(w.text)
}
