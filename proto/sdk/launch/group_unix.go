//go:build unix

package launch

import (
	"os"
	"os/exec"
	"syscall"
)

// maxSocketDir leaves room for go-plugin's own names within the 104 bytes
// that macOS allows a socket's path.
const maxSocketDir = 60

// A group is a plugin and its descendants.
type group struct{ leader *exec.Cmd }

func (g *group) start(cmd *exec.Cmd) error {
	g.leader, cmd.SysProcAttr = cmd, &syscall.SysProcAttr{Setpgid: true}
	return cmd.Start()
}

func (g *group) kill() error { return syscall.Kill(-g.leader.Process.Pid, syscall.SIGKILL) }

func systemEnv() []string { return []string{} }

func socketParent() string {
	if dir := os.TempDir(); len(dir) <= maxSocketDir {
		return dir
	}
	return "/tmp"
}
