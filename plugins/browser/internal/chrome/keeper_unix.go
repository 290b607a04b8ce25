//go:build unix

package chrome

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// watch reads the browser's process group, and then waits for its input to end, as that does however the plugin ends.
const watch = `read -r group; read -r _
[ -z "$group" ] || kill -s KILL -- "-$group"
rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }`

// A keeper is a shell that clears up after a plugin that was killed. It is outside the plugin's process group, which dies together.
type keeper struct {
	shell *exec.Cmd
	line  io.WriteCloser
}

func (k *keeper) start(browser *exec.Cmd, in, out *os.File, folder string) (err error) {
	shell := exec.Command("/bin/sh", "-c", watch, "greenroom-browser-keeper", folder) //nolint:noctx // it outlives the plugin
	shell.Env, shell.SysProcAttr = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}, &syscall.SysProcAttr{Setpgid: true}
	if k.line, err = shell.StdinPipe(); err != nil {
		return err
	}
	if err := shell.Start(); err != nil {
		return err
	}
	k.shell = shell
	browser.ExtraFiles, browser.SysProcAttr = []*os.File{in, out}, &syscall.SysProcAttr{Setpgid: true}
	if err := browser.Start(); err != nil {
		return err
	}
	_, err = fmt.Fprintln(k.line, browser.Process.Pid)
	return err
}

func (*keeper) kill(browser *exec.Cmd) { _ = syscall.Kill(-browser.Process.Pid, syscall.SIGKILL) }

func (k *keeper) dismiss() {
	if k.shell != nil {
		_ = k.shell.Process.Kill()
		_ = k.shell.Wait()
	}
}
