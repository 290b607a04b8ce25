// Package generator sends a plan's journeys on a schedule, and measures them.
package generator

import (
	"context"
	"sync"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// A Generator is a load plugin's Run and Stop.
type Generator struct {
	// runs has each *run that is under way and has an ID.
	runs sync.Map
}

// Run is as in load.Plugin.
func (g *Generator) Run(ctx context.Context, req *load.RunRequest) (*load.Measurements, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel() // which closes the connections
	p, err := compile(ctx, req)
	if err != nil {
		return nil, err
	}
	r := newRun(p)
	if req.ID != "" {
		if _, taken := g.runs.LoadOrStore(req.ID, r); taken {
			return nil, sdk.Invalidf("id", "a run with this id is under way").WithNext("Wait for it, or stop it.")
		}
		defer g.runs.Delete(req.ID)
	}
	defer r.report(ctx)()
	if req.Count > 0 {
		r.oneByOne(ctx)
	} else {
		r.keepSchedule(ctx)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return r.measurements(), nil
}

// Stop is as in load.Plugin.
func (g *Generator) Stop(_ context.Context, req *load.StopRequest) (*load.Done, error) {
	if r, ok := g.runs.Load(req.ID); ok {
		r.(*run).stop()
	}
	return &load.Done{}, nil
}
