// Package child runs an MCP server as a process, and carries its messages over stdio.
package child

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// patience is how long a server has to exit after each hint that it should.
const patience = time.Second

// A Command says what to run.
type Command struct {
	// Path is the program's absolute path, and Args its words, the first included.
	Path string
	Args []string
	// Env is the whole environment, as NAME=value.
	Env []string
	Dir string
}

// A Process is a running server. It is an mcp.Connection.
type Process struct {
	stdio

	group  group
	stop   func()
	exited chan struct{}
	state  *os.ProcessState
}

// Start runs a command. No message from it may be longer than maxMessage bytes.
func Start(command Command, maxMessage int) (*Process, error) {
	p := &Process{exited: make(chan struct{})}
	stdin, toChild, errIn := os.Pipe()
	fromChild, stdout, errOut := os.Pipe()
	complaints, stderr, errErr := os.Pipe()
	defer stdin.Close()
	defer stdout.Close()
	defer stderr.Close()
	p.open(toChild, fromChild, maxMessage)
	cmd := &exec.Cmd{
		Path: command.Path, Args: command.Args, Env: command.Env, Dir: command.Dir,
		Stdin: stdin, Stdout: stdout, Stderr: stderr,
	}
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		err = p.group.start(cmd)
	}
	if err != nil {
		return nil, errors.Join(err, toChild.Close(), fromChild.Close(), complaints.Close())
	}
	p.stop = sync.OnceFunc(func() { go p.insist(cmd.Process) })
	var draining sync.WaitGroup
	draining.Go(func() {
		_, _ = io.Copy(&p.output, complaints)
		_ = complaints.Close()
	})
	go func() {
		_ = cmd.Wait()
		p.state = cmd.ProcessState
		p.group.kill()
		// A descendant that left the group may still hold the pipes.
		_ = fromChild.SetReadDeadline(time.Now().Add(patience))
		_ = complaints.SetReadDeadline(time.Now().Add(patience))
		draining.Wait()
		close(p.exited)
	}()
	return p, nil
}

// Close begins to stop the server, and does not wait.
func (p *Process) Close() error {
	p.stop()
	return nil
}

// insist stops the server as the MCP specification says: by closing its stdin, then by signals.
func (p *Process) insist(server *os.Process) {
	_ = p.in.Close()
	if !p.exitsWithin(patience) {
		p.group.terminate()
	}
	if !p.exitsWithin(patience) {
		_ = server.Kill()
	}
	<-p.exited
	_ = p.out.Close()
}

func (p *Process) exitsWithin(limit time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// Stop ends the server and its descendants, and returns how it ended, such as "exit status 1".
func (p *Process) Stop() string {
	p.stop()
	<-p.exited
	return p.state.String()
}

// Output returns the last lines that the server printed, other than its messages.
func (p *Process) Output() string { return p.output.String() }
