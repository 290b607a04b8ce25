package server

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

// confine readies a command to be started, and waited for, by the calling goroutine, whose thread it takes for good.
func confine(cmd *exec.Cmd, c Local) error {
	runtime.LockOSThread() // the parent whose death Pdeathsig watches is a thread
	cmd.SysProcAttr.Pdeathsig = syscall.SIGQUIT
	user := cmd.SysProcAttr.Credential
	if user == nil {
		cmd.Env = append(cmd.Env, "PGDATA="+c.data())
		return nil
	}
	// This path leads straight to the inherited folder, however closed its parents are.
	cmd.Env = append(cmd.Env, "PGDATA=/proc/self/fd/3")
	prefix := filepath.Dir(c.Bin)
	closed := barrier(c.Bin, user)
	if closed != "" && (len(closed) >= len(prefix) || reveal(prefix, closed) != nil) {
		return unreachable(c.Bin, closed)
	}
	return nil
}

// reveal gives this thread and its children mounts of their own, in which the folder closed is open and
// holds nothing but prefix. The programs need their real path, which their libraries and time zones are found by.
func reveal(prefix, closed string) error {
	if err := syscall.Unshare(syscall.CLONE_NEWNS); err != nil {
		return err
	}
	if err := syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_SLAVE, ""); err != nil {
		return err
	}
	source, err := os.Open(prefix)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := syscall.Mount("tmpfs", closed, "tmpfs", 0, "mode=0755"); err != nil {
		return err
	}
	syscall.Umask(0o022) // also the thread's own by now
	if err := os.MkdirAll(prefix, 0o755); err != nil {
		return err
	}
	return syscall.Mount(fmt.Sprintf("/proc/self/fd/%d", source.Fd()), prefix, "", syscall.MS_BIND|syscall.MS_REC, "")
}
