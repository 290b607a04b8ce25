package box

import (
	"cmp"
	"context"
	"io"
	"strings"
	"syscall"

	"github.com/greenroom-dev/greenroom/containers/box/agent"
	"github.com/greenroom-dev/greenroom/containers/tunnel"
)

// ErrNoProgram says that the image lacks one.
const ErrNoProgram = agent.NoProgram

// An ExitError is how a program failed, as in "exit status 1".
type ExitError string

func (e ExitError) Error() string { return string(e) }

// A Command is a program in the folder of the Spec's Beside. Env adds to the image's, and each stream may be nil.
type Command struct {
	Program        string
	Args, Env      []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// A Process is a running Command.
type Process struct {
	control *tunnel.Conn
	ended   chan struct{}
	err     error
}

// Start returns once the program runs. It outlives ctx.
func (b *Box) Start(ctx context.Context, cmd Command) (*Process, error) {
	pipe, err := b.ask(ctx, agent.Order{Verb: agent.Pipe})
	if err != nil {
		return nil, err
	}
	control, err := b.ask(ctx, agent.Order{Verb: agent.Run, Program: cmd.Program, Args: cmd.Args, Env: cmd.Env, Pipe: pipe.StreamID()})
	if err != nil {
		_ = pipe.Close()
		return nil, err
	}
	p := &Process{control: control, ended: make(chan struct{})}
	// A stream of the caller's that fails kills the program, and is the reason.
	streams, fail := context.WithCancelCause(context.Background())
	context.AfterFunc(streams, func() { _, _ = control.Close(), pipe.Close() })
	go pour(pipe, cmp.Or[io.Reader](cmd.Stdin, strings.NewReader("")), fail)
	written := make(chan struct{})
	go func() {
		defer close(written)
		drain(cmp.Or(cmd.Stdout, io.Discard), pipe, fail)
	}()
	go func() {
		defer close(p.ended)
		defer fail(nil)
		failure, err := listen(control, cmp.Or(cmd.Stderr, io.Discard))
		if err != nil {
			_ = pipe.Close()
		}
		<-written
		if p.err = cmp.Or(context.Cause(streams), b.explain(context.Background(), err)); p.err == nil && failure != "" {
			p.err = ExitError(failure)
		}
	}()
	return p, nil
}

// drain tells of a failure to write. One to read is the tunnel's, which ends the program's other stream too.
func drain(to io.Writer, pipe *tunnel.Conn, fail func(error)) {
	for buffer := make([]byte, 32<<10); ; {
		n, err := pipe.Read(buffer)
		if err != nil {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			fail(err)
			return
		}
	}
}

func listen(control *tunnel.Conn, stderr io.Writer) (failure string, err error) {
	for {
		var event agent.Event
		if err := control.Receive(&event); err != nil || len(event.Stderr) == 0 {
			return event.Failure, err
		}
		_, _ = stderr.Write(event.Stderr)
	}
}

// Signal takes one whose number is the same on Linux as here, as those that end a program are.
func (p *Process) Signal(signal syscall.Signal) { _ = p.control.Send(signal) }

// Wait returns once the program has ended, and all its output is written.
func (p *Process) Wait() error {
	<-p.ended
	return p.err
}

// Run is Start and Wait. When ctx ends, it kills the program.
func (b *Box) Run(ctx context.Context, cmd Command) error {
	p, err := b.Start(ctx, cmd)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = p.control.Close() })()
	err = p.Wait()
	return cmp.Or(ctx.Err(), err)
}
