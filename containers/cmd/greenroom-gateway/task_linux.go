package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/greenroom-dev/greenroom/containers/tunnel"
)

// A task is the container's processes, all of which descend from the helper.
type task struct {
	env    []string
	output map[string]*os.File
	null   *os.File
	// stopping says that they are having their grace.
	stopping atomic.Bool

	// mu is held while a process starts, so that it is not reaped before it is known.
	mu     sync.Mutex
	awaits map[int]chan<- int
	over   bool
}

func (h *helper) run(order *tunnel.Conn) {
	var p tunnel.Process
	if order.Receive(&p) != nil {
		return
	}
	t, err := prepare(p)
	if h.task.Store(t); err != nil {
		order.Answer(err)
		return
	}
	code := t.see(p, order)
	for _, fd := range []int{1, 2} {
		_ = unix.Dup3(int(t.null.Fd()), fd, 0) // the last writers of the output
	}
	_ = order.Send(code)
}

// see runs the process, and returns its exit code once no other is left.
func (t *task) see(p tunnel.Process, order *tunnel.Conn) int {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	_, exited, err := t.start(p.Line, p.Args, os.Stdout, os.Stderr)
	if order.Answer(nil); err != nil {
		fmt.Fprintln(os.Stderr, err)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return 127
		}
		return 126
	}
	go func() {
		for s := range signals { // as from `docker stop`
			_ = syscall.Kill(-1, s.(syscall.Signal))
		}
	}()
	go t.obey(order)
	reaped := make(chan struct{})
	go func() {
		t.reap()
		close(reaped)
	}()
	code := <-exited
	t.mu.Lock()
	t.over = true
	t.mu.Unlock()
	if !t.stopping.Load() {
		_ = syscall.Kill(-1, syscall.SIGKILL)
	}
	<-reaped
	return code
}

func (t *task) obey(order *tunnel.Conn) {
	for grace := time.Duration(0); order.Receive(&grace) == nil; {
		if t.stopping.Store(true); grace > 0 {
			_ = syscall.Kill(-1, syscall.SIGTERM)
		}
		time.AfterFunc(grace, func() { _ = syscall.Kill(-1, syscall.SIGKILL) })
	}
}

func (t *task) start(line string, args []string, stdout, stderr *os.File) (pid int, exited <-chan int, err error) {
	if line != "" {
		if args, err = commandOf(line); err != nil {
			return 0, nil, err
		}
	}
	if len(args) == 0 {
		return 0, nil, errors.New("there is no command")
	}
	path, err := exec.LookPath(args[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return 0, nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.over {
		return 0, nil, os.ErrProcessDone
	}
	pid, err = syscall.ForkExec(path, args, &syscall.ProcAttr{
		Env: t.env, Files: []uintptr{t.null.Fd(), stdout.Fd(), stderr.Fd()}, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err != nil {
		return 0, nil, fmt.Errorf("%s cannot be run: %w", path, err)
	}
	code := make(chan int, 1)
	t.awaits[pid] = code
	return pid, code, nil
}

// reap returns when there is no process left.
func (t *task) reap() {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.EINTR) {
			continue
		} else if err != nil {
			return
		}
		code := status.ExitStatus()
		if status.Signaled() {
			code = 128 + int(status.Signal())
		}
		t.mu.Lock()
		if await, ok := t.awaits[pid]; ok {
			await <- code
			delete(t.awaits, pid)
		}
		t.mu.Unlock()
	}
}

// probe runs a line until it exits, its stream is closed or it has had too long.
func (t *task) probe(conn *tunnel.Conn) error {
	var line string
	if err := conn.Receive(&line); err != nil {
		return err
	}
	pid, exited, err := t.start(line, nil, t.null, t.null)
	if err != nil {
		return err
	}
	abandoned := make(chan error, 1)
	_ = conn.SetReadDeadline(time.Now().Add(30 * time.Second))
	go func() { abandoned <- conn.Receive(new(string)) }()
	select {
	case code := <-exited:
		if code != 0 {
			return fmt.Errorf("it exited with %d", code)
		}
		return nil
	case err := <-abandoned:
		return errors.Join(err, syscall.Kill(-pid, syscall.SIGKILL))
	}
}
