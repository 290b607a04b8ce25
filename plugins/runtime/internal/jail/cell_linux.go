package jail

import (
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

type cell struct {
	spec    Spec
	reports *gob.Encoder
	// command and probe are pids, and command is 0 once it has ended.
	command, probe int
	stopping       bool
}

// Cell builds one process's files, runs it and reaps its orphans. When it returns an exit code, the kernel kills the rest.
// It has its socket as file 3, and the command's stdout and stderr as 4 and 5.
func Cell() int {
	if os.Getpid() != 1 {
		return 2
	}
	runtime.LockOSThread() // the identity for mounts and the limits that commands inherit are a thread's
	for _, output := range []int{4, 5} {
		_ = syscall.SetNonblock(output, false) // Go's pipes do not block, and few programs expect that
	}
	conn, err := connOf(os.NewFile(3, "control"))
	if err != nil {
		return 1
	}
	c, incoming := &cell{reports: gob.NewEncoder(conn)}, gob.NewDecoder(conn)
	if incoming.Decode(&c.spec) != nil {
		return 1
	}
	orders := make(chan order)
	go func() {
		for {
			var o order
			if incoming.Decode(&o) != nil {
				os.Exit(0)
			}
			orders <- o
		}
	}()
	children := make(chan os.Signal, 1)
	signal.Notify(children, syscall.SIGCHLD)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)

	refused := c.begin()
	if c.reports.Encode(report{Failure: refused}) != nil || refused != nil {
		return 1
	}
	for {
		select {
		case o := <-orders:
			c.obey(o)
		case <-children:
			if c.reap() {
				return 0
			}
		}
	}
}

func (c *cell) begin() *Failure {
	if err := unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return failure(Mounts, fmt.Errorf("keeping open files from the command: %w", err))
	}
	if err := enter(&c.spec); err != nil {
		return failure(Mounts, err)
	}
	if err := confine(); err != nil {
		return failure(Namespaces, fmt.Errorf("limiting system calls: %w", err))
	}
	if err := os.Chdir(c.spec.Dir); err != nil {
		return failure(Command, fmt.Errorf("cannot run in %s: %w", c.spec.Dir, errors.Unwrap(err)))
	}
	var err error
	if c.command, err = c.start(c.spec.Command, 4, 5); errors.Is(err, syscall.E2BIG) || errors.Is(err, syscall.EINVAL) {
		return failure(Command, errors.New("the command or a variable is longer than Linux allows, or has a NUL"))
	} else if err != nil {
		return failure(Namespaces, fmt.Errorf("starting /bin/sh in a nested user namespace: %w", err))
	}
	return nil
}

// start runs a command as a user who is not root, so that exec leaves it no capability.
func (c *cell) start(command string, stdout, stderr uintptr) (int, error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return 0, err
	}
	defer null.Close()
	files := []uintptr{null.Fd(), stdout, stderr}
	if stdout == 0 {
		files = []uintptr{null.Fd(), null.Fd(), null.Fd()}
	}
	ids := []syscall.SysProcIDMap{{ContainerID: UID, HostID: 0, Size: 1}}
	return syscall.ForkExec("/bin/sh", []string{"sh", "-c", command}, &syscall.ProcAttr{
		Env: c.spec.Env, Files: files,
		Sys: &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, UidMappings: ids, GidMappings: ids, Setsid: true},
	})
}

func (c *cell) obey(o order) {
	if o.Probe == "" {
		c.stopping = true
		_ = syscall.Kill(-1, syscall.SIGTERM) // all of this PID namespace, and nothing else
		return
	}
	var err error
	if c.probe, err = c.start(o.Probe, 0, 0); err != nil {
		_ = c.reports.Encode(report{Probe: true, Code: 127})
	}
}

// reap says whether the cell is done. In a stop, that waits for the shell's children too.
func (c *cell) reap() bool {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if pid <= 0 {
			return c.command == 0 && (!c.stopping || errors.Is(err, syscall.ECHILD))
		}
		code := status.ExitStatus()
		if status.Signaled() {
			code = 128 + int(status.Signal())
		}
		switch pid {
		case c.command:
			c.command = 0
			_ = c.reports.Encode(report{Code: code})
		case c.probe:
			c.probe = 0
			_ = c.reports.Encode(report{Probe: true, Code: code})
		}
	}
}
