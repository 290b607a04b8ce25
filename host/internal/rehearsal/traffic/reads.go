package traffic

import (
	"context"
	"net/http"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// Reads compiles every GET endpoint of the specs, with equal weights and no rate. It does not ask load.safe_routes, so it is only for a throwaway.
func (s *Subject) Reads(ctx context.Context) (*Plan, error) {
	c, err := s.Compiler(ctx, 0)
	if err != nil {
		return nil, err
	}
	every := *c.load
	every.SafeRoutes, c.load = []string{"GET /**"}, &every
	plan := &Plan{}
	for _, spec := range c.specs {
		for _, e := range spec.entries {
			if e.method != http.MethodGet {
				continue
			}
			at := placed{Route: project.Route{Method: e.method, Path: e.path}, spec: spec, entry: e}
			name := text.Line(at.String(), 200)
			if step, err := c.step(ctx, at, part{}); err == nil {
				step.Route = name
				plan.Journeys = append(plan.Journeys, load.Journey{Name: name, Weight: 1, Steps: []load.Step{step}})
			} else if omission, err := Omit(ctx, name, err); err == nil {
				plan.Unsendable = append(plan.Unsendable, omission)
			} else {
				return nil, err
			}
		}
	}
	plan.Targets = c.Targets
	return plan, nil
}
