package child

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk/system"
)

// A group is a server and its descendants, none of which can leave it.
type group struct{ job *system.Job }

func (g *group) start(cmd *exec.Cmd) (err error) {
	// npx and its like are batch files, which only cmd.exe runs.
	if ending := strings.ToLower(filepath.Ext(cmd.Path)); ending == ".cmd" || ending == ".bat" {
		line, err := system.BatchLine(slices.Concat([]string{filepath.Clean(cmd.Path)}, cmd.Args[1:]))
		if err != nil {
			return err
		}
		shell := system.Shell(context.Background(), line)
		cmd.Path, cmd.Args, cmd.Err, cmd.SysProcAttr = shell.Path, shell.Args, shell.Err, shell.SysProcAttr
	}
	g.job, err = system.StartJob(cmd)
	return err
}

// terminate kills, as Windows has no signal that asks.
func (g *group) terminate() { g.job.Kill() }

func (g *group) kill() { g.job.Kill() }
