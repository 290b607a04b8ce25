package docker

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
)

const (
	// traceFile is there for as long as the engine may have anything of the environment.
	traceFile = "engine.json"
	// announced starts the name of a file for each container that the engine has been asked for, and may not show yet.
	announced = "making-"
	// makingLimit is how long such a container is waited for.
	makingLimit = 5 * time.Second
	sweepLimit  = time.Minute
)

// A trace names the engine that was used, which the user may have left for another since.
type trace struct {
	Endpoint containers.Endpoint
	Seal     string
}

func labelsOf(dir string) containers.Labels {
	return containers.Owned(filepath.Dir(dir)).With("environment", filepath.Base(dir))
}

func writeTrace(dir string, t trace) error {
	text, err := json.Marshal(t)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, traceFile), text, 0o600)
}

// readTrace gives no Seal for one that is absent or was cut short. Nothing was made then.
func readTrace(dir string) (t trace) {
	text, _ := os.ReadFile(filepath.Join(dir, traceFile))
	_ = json.Unmarshal(text, &t)
	return t
}

func dropTrace(dir string) { _ = os.Remove(filepath.Join(dir, traceFile)) }

func announce(dir, container string) (made func(), err error) {
	path := filepath.Join(dir, announced+container)
	return func() { _ = os.Remove(path) }, os.WriteFile(path, nil, 0o600)
}

// Sweep is a supervisor.Runtime's.
func Sweep(ctx context.Context, dir string) (found bool, left []string) {
	ctx, cancel := context.WithTimeout(ctx, sweepLimit)
	defer cancel()
	if !disk.Exists(dir) {
		// Most likely there never was such an environment, so it is no fault that there is no engine.
		brief, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		engine, err := containers.Connect(brief)
		if err != nil {
			return false, nil
		}
		defer engine.Close()
		return engine.RemoveAll(ctx, labelsOf(dir))
	}
	t := readTrace(dir)
	if t.Seal == "" {
		return false, nil
	}
	engine, err := t.Endpoint.Connect(ctx)
	if err != nil {
		return true, []string{fmt.Sprintf("its containers and volumes, since %v (start that engine or, if it is gone for good, delete %s)", err, dir)}
	}
	defer engine.Close()
	awaitAnnounced(ctx, engine, dir)
	if _, left = engine.RemoveAll(ctx, labelsOf(dir)); len(left) == 0 {
		dropTrace(dir)
	}
	return true, left
}

// awaitAnnounced lets the engine finish what a supervisor asked for just before it was killed.
func awaitAnnounced(ctx context.Context, engine *containers.Engine, dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name, ok := strings.CutPrefix(entry.Name(), announced)
		info, err := entry.Info()
		for ok && err == nil && time.Since(info.ModTime()).Abs() < makingLimit && ctx.Err() == nil {
			if _, err := engine.ContainerInspect(ctx, name, client.ContainerInspectOptions{}); err == nil {
				break
			}
			time.Sleep(50 * time.Millisecond)
		}
	}
}
