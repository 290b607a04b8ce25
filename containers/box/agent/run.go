//go:build unix

package agent

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/greenroom-dev/greenroom/containers/tunnel"
)

// run ends the program when its stream ends.
func (a *Agent) run(order Order, conn *tunnel.Conn) {
	found, _ := a.pipes.LoadAndDelete(order.Pipe)
	pipe, ok := found.(*tunnel.Conn)
	if !ok {
		conn.Answer(tunnel.Refusal("the program has no pipe"))
		return
	}
	defer pipe.Close()
	stderr := events{conn, make(chan struct{})}
	cmd, stdin, err := start(order, pipe, stderr)
	conn.Answer(err)
	if close(stderr.answered); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(stdin, pipe)
		_ = stdin.Close()
	}()
	var signals sync.WaitGroup
	defer signals.Wait() // a stream that is closed here is reset in time, with whatever a slow reader has yet to take
	signals.Go(func() {
		for signal := syscall.Signal(0); conn.Receive(&signal) == nil; {
			_ = cmd.Process.Signal(signal)
		}
		_ = cmd.Process.Kill()
	})
	var end Event
	if err := cmd.Wait(); err != nil {
		end.Failure = err.Error()
	}
	_ = pipe.CloseWrite()
	_ = conn.Send(end)
}

func start(order Order, stdout, stderr io.Writer) (*exec.Cmd, io.WriteCloser, error) {
	// Debian has wrappers of the same names earlier on the PATH, which may choose another version.
	beside, err := exec.LookPath(order.Beside)
	if err == nil {
		beside, err = filepath.EvalSymlinks(beside)
	}
	if err != nil {
		return nil, nil, NoProgram
	}
	// A core file would put the program's memory on the engine's disk.
	if err := syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}); err != nil {
		return nil, nil, err
	}
	cmd := exec.Command(filepath.Join(filepath.Dir(beside), order.Program), order.Args...) //nolint:noctx // it ends with its stream
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = "/", append(os.Environ(), order.Env...), stdout, stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: account(order.User)}
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOEXEC) {
		err = NoProgram
	}
	return cmd, stdin, err
}

// events wait, since the order's answer must come first.
type events struct {
	conn     *tunnel.Conn
	answered chan struct{}
}

func (e events) Write(p []byte) (int, error) {
	<-e.answered
	return len(p), e.conn.Send(Event{Stderr: p})
}
