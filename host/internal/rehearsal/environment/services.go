package environment

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/seal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// requestFor stamps a service with what the checkout shows, which anyone can compare, the values of its variables, and its port.
func (s *Start) requestFor(service *project.Service) (runtime.StartRequest, error) {
	process, err := s.sealed.Process(service.Name, service.Command, service.Name)
	process.Entrypoint, process.Args = service.Entrypoint, service.Args
	return runtime.StartRequest{
		Environment: s.Ref(), Process: process, Kind: service.Kind, Port: service.Port, Schedule: service.Schedule,
		Health: runtime.Health{Path: service.Health.Path, Command: service.Health.Command, Timeout: time.Duration(service.Health.Timeout)},
		Stamp:  s.sealed.Checkout.StampOf(service) + "." + project.Digest(fmt.Sprint(process.Env)) + portStamp(service),
	}, err
}

func portStamp(service *project.Service) string { return fmt.Sprint(":", service.Port) }

// due returns the services that are not running as the checkout has them. Each serves on until it is replaced, and so
// keeps its URL. Only one that is gone from the manifest is stopped now, or one whose port another may want.
// newImages says that one was built, which a file that git ignores can bring about.
func (s *Start) due(ctx context.Context, newImages bool) (map[string]runtime.StartRequest, error) {
	due := map[string]runtime.StartRequest{}
	for name, service := range s.ws.Services.All() {
		req, err := s.requestFor(&service)
		if err != nil {
			return nil, err
		}
		paths, whole := service.Watched()
		rebuilt := newImages && len(service.Watch) == 0 && (whole || len(paths) > 0)
		if status, _ := s.status(name); rebuilt || status.Phase != runtime.Ready || status.Failures > 0 || status.Stamp != req.Stamp {
			due[name] = req
		}
	}
	var stops errgroup.Group
	for _, status := range s.State.Services {
		if service, stays := s.ws.Services.Get(status.Name); !stays || !strings.HasSuffix(status.Stamp, portStamp(&service)) {
			stops.Go(func() error {
				_, err := seal.Call(ctx, s.Runtime, runtime.Plugin.Stop, runtime.StopRequest{Environment: s.Ref(), Name: status.Name})
				return err
			})
		}
	}
	return due, stops.Wait()
}

// startAll starts each service as soon as those that it depends on are ready, and not at all if one of them fails.
func (s *Start) startAll(ctx context.Context, m *verdict.Measurements, due map[string]runtime.StartRequest) error {
	type outcome struct {
		settled chan struct{}
		ready   bool
	}
	outcomes := map[string]*outcome{}
	var started, kept []string
	for _, name := range s.ws.Services.Names() {
		outcomes[name] = &outcome{settled: make(chan struct{})}
		if _, starts := due[name]; starts {
			started = append(started, name)
		} else {
			kept = append(kept, name)
		}
	}
	starts, ctx := errgroup.WithContext(ctx)
	for name, service := range s.ws.Services.All() {
		starts.Go(func() error {
			defer close(outcomes[name].settled)
			for _, other := range service.DependsOn {
				if <-outcomes[other].settled; !outcomes[other].ready {
					return nil
				}
			}
			if outcomes[name].ready = slices.Contains(kept, name); outcomes[name].ready {
				return nil
			}
			sdk.Report(ctx, sdk.Progress{Phase: "starting " + name})
			status, err := seal.Call(ctx, s.Runtime, runtime.Plugin.Start, due[name])
			outcomes[name].ready = err == nil && status.Phase == runtime.Ready
			return err
		})
	}
	if err := starts.Wait(); err != nil {
		return err
	}
	started = slices.DeleteFunc(started, func(name string) bool { return !outcomes[name].ready })
	if len(started) > 0 {
		m.Say("Started %s.", text.List(started))
	}
	if len(kept) > 0 {
		m.Say("Unchanged, and left running: %s.", text.List(kept))
	}
	return nil
}

// isBehind reports whether the checkout has changed since a service was started.
func isBehind(checkout *seal.Checkout, service *project.Service, status runtime.Status) bool {
	return !strings.HasPrefix(status.Stamp, checkout.StampOf(service)+".")
}
