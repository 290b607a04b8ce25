package launch

import (
	"os"
	"os/exec"

	"github.com/greenroom-dev/greenroom/proto/sdk/system"
)

// A group is a plugin and its descendants.
type group struct{ job *system.Job }

func (g *group) start(cmd *exec.Cmd) (err error) {
	g.job, err = system.StartJob(cmd)
	return err
}

func (g *group) kill() error {
	g.job.Kill()
	return nil
}

// systemEnv is added here, and not asked for by each plugin, so that a descriptor is the same on every platform.
func systemEnv() []string {
	// Any free port: go-plugin would count up from 10000, where the user's own servers may be.
	env := []string{"PLUGIN_MIN_PORT=0", "PLUGIN_MAX_PORT=0"}
	for _, name := range system.Essentials() {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func socketParent() string { return os.TempDir() }
