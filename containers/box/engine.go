package box

import (
	"context"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// boxes are the labels that each one has.
var boxes = containers.Labels{}.With("box", "true")

// connected spares each call the search for the engine, which this process's environment settles.
var connected atomic.Pointer[containers.Engine]

func connect(ctx context.Context) (*containers.Engine, error) {
	if engine := connected.Load(); engine != nil {
		return engine, nil
	}
	engine, err := containers.Connect(ctx)
	if err == nil {
		connected.Store(engine)
	}
	return engine, err
}

// Environ is what another process needs of this one's environment to find the same engine.
func Environ() []string {
	env := []string{}
	for _, name := range containers.Env {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Image returns the id of an image. It pulls one that is absent only if told to.
func Image(ctx context.Context, name string, pull bool) (string, error) {
	engine, err := connect(ctx)
	if err != nil {
		return "", err
	}
	removeUnstarted(ctx, engine)
	if pull {
		found, err := engine.Image(ctx, name, progress(func(line string) { sdk.Report(ctx, sdk.Progress{Phase: line}) }))
		if err != nil {
			return "", err
		}
		return found.ID, nil
	}
	switch found, err := engine.Present(ctx, name); {
	case err != nil:
		return "", err
	case found == nil:
		return "", sdk.Unavailablef("%s does not have the image %s yet", engine.Name, name).WithNext("Run `greenroom doctor --fix`, which pulls it, as making a golden does.")
	default:
		return found.ID, nil
	}
}

type progress func(line string)

func (report progress) Write(p []byte) (int, error) {
	if line := strings.TrimSpace(string(p)); line != "" {
		report(line)
	}
	return len(p), nil
}

// removeUnstarted clears away boxes whose process was killed before it started them, since only one that ends removes itself.
func removeUnstarted(ctx context.Context, engine *containers.Engine) {
	all, _ := engine.Containers(ctx, boxes)
	for _, c := range all {
		if (c.State == "created" || c.State == "exited") && time.Since(time.Unix(c.Created, 0)) > time.Hour {
			_ = engine.Remove(ctx, c.ID)
		}
	}
}
