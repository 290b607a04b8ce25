//go:build unix

package child

import (
	"io"
	"os/exec"
	"syscall"
)

// guard leads a server's process group, and kills it when its stdin closes. Only
// the plugin holds that pipe, so this happens however the plugin ends. In the
// plugin's own group, one server's descendants could not be ended apart from the rest.
const guard = `trap '' HUP INT TERM; read -r line; kill -s KILL 0`

// A group is a server and its descendants.
type group struct {
	leader   *exec.Cmd
	lifeline io.Closer
}

func (g *group) start(cmd *exec.Cmd) (err error) {
	g.leader = exec.Command("/bin/sh", "-c", guard) //nolint:noctx // it outlives the call that starts it
	g.leader.Env, g.leader.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	if g.lifeline, err = g.leader.StdinPipe(); err != nil {
		return err
	}
	if err := g.leader.Start(); err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
	if err = cmd.Start(); err != nil {
		g.kill()
	}
	return err
}

func (g *group) terminate() { _ = syscall.Kill(-g.leader.Process.Pid, syscall.SIGTERM) }

func (g *group) kill() {
	_ = g.lifeline.Close()
	_ = g.leader.Wait()
}
