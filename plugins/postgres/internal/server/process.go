package server

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// A Process is a running program.
type Process struct {
	// Ended is closed once it and its children have.
	Ended chan struct{}
	// Disk has a server's data, and Found the folders that were in its base before it started.
	Disk  Disk
	Found []string

	name   string
	signal func(syscall.Signal)
	said   opening
	err    error
}

func newProcess(name string) *Process { return &Process{Ended: make(chan struct{}), name: name} }

// finish waits for a program that ends by itself.
func (p *Process) finish(ctx context.Context) error {
	select {
	case <-ctx.Done():
		p.signal(syscall.SIGTERM)
		<-p.Ended
		return ctx.Err()
	case <-p.Ended:
	}
	if p.err != nil {
		return p.failure()
	}
	return nil
}

// await returns once a server's postmaster.pid, which read gives, says that it takes connections.
func (p *Process) await(ctx context.Context, read func() ([]byte, error)) error {
	for {
		if status, _ := read(); bytes.Contains(status, []byte("\nready")) {
			p.said.close()
			return nil
		}
		select {
		case <-p.Ended:
			return p.failure()
		case <-ctx.Done():
			p.Abort()
			return ctx.Err()
		case <-time.After(3 * time.Millisecond):
		}
	}
}

// Stop shuts the server down cleanly, and waits for that. When ctx ends, it aborts.
func (p *Process) Stop(ctx context.Context) error {
	p.signal(syscall.SIGINT)
	select {
	case <-p.Ended:
		return p.err
	case <-ctx.Done():
		p.Abort()
		return ctx.Err()
	}
}

// Abort ends the server without a checkpoint, and waits for that.
func (p *Process) Abort() {
	p.signal(syscall.SIGQUIT)
	<-p.Ended
}

func (p *Process) failure() error {
	said := strings.Join(strings.Fields(p.said.text.String()), " ")
	if strings.Contains(said, "No space left on device") && !strings.Contains(said, "shared memory") && !strings.Contains(said, "semaphore") {
		return fmt.Errorf("%s: %w", p.name, syscall.ENOSPC)
	}
	return sdk.Unavailablef("%s failed (%v): %.600s", p.name, p.err, said).WithNext("Run `greenroom doctor` to check the Postgres programs.")
}

// An opening keeps what a program says before any client can have reached it. All that follows is discarded.
type opening struct {
	mu     sync.Mutex
	text   bytes.Buffer
	closed bool
}

func (o *opening) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closed && o.text.Len() < 4096 {
		o.text.Write(p)
	}
	return len(p), nil
}

func (o *opening) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
}
