package tunnel

import (
	"context"
	"io"
	"sync"
	"time"
)

// Shared has what a helper is to write for other containers, by absolute paths.
type Shared struct {
	Files map[string][]byte
	// Self is where to put its own binary.
	Self string
}

// A Process is what a helper runs as its container's only task. The engine is told none of it.
type Process struct {
	// Line is for sh, unless there is none and it is plain words. Without it, Args are the program and its arguments.
	Line string
	Args []string
	// Workdir is made if need be. Dir, from there, must exist.
	Workdir, Dir string
	// User is a name or a number, with or without a colon and a group's.
	User string
	Env  []string
	// Names lead to 127.0.0.1, and Resolver is asked for all others.
	Names    []string
	Resolver string
	// Authority is added to each file that a pattern of Bundles finds. The first is made if it is absent.
	Authority []byte
	Bundles   []string
}

// The Addresses of OpOutput.
const (
	Stdout = "stdout"
	Stderr = "stderr"
)

// Running is a Process that has started.
type Running struct {
	tunnel  *Tunnel
	order   *Conn
	copying sync.WaitGroup
}

// Run starts the process, and closes the writers at its output's end. A Refusal says what is wrong with p.
func (t *Tunnel) Run(ctx context.Context, p Process, stdout, stderr io.WriteCloser) (*Running, error) {
	r := &Running{tunnel: t}
	var err error
	r.order, err = t.Ask(ctx, Request{Op: OpRun}, p)
	for name, to := range map[string]io.WriteCloser{Stdout: stdout, Stderr: stderr} {
		r.copying.Go(func() {
			defer to.Close()
			if err != nil {
				return
			}
			if from, err := t.Open(Request{Op: OpOutput, Address: name}); err == nil {
				_, _ = io.Copy(to, from)
			}
		})
	}
	return r, err
}

// Wait returns the exit code once no process is left and all output is written. It is an error if the helper ended first.
func (r *Running) Wait() (code int, err error) {
	err = r.order.Receive(&code)
	r.copying.Wait()
	return code, err
}

// Stop kills every process, after SIGTERM and a grace if there is one. It does not wait.
func (r *Running) Stop(grace time.Duration) { _ = r.order.Send(grace) }

// Probe runs a line beside the process and as it was run. It gives nil for an exit with 0.
func (r *Running) Probe(ctx context.Context, line string) error {
	return r.tunnel.Do(ctx, OpProbe, line)
}
