package rehearsal

import (
	"context"
	"fmt"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/change"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/migration"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/run"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (s *Service) changeTools() []*tool.Tool {
	return []*tool.Tool{
		tool.New(tool.Spec{
			Name: "plan_checks_for_change", Title: "Plan the checks for a change",
			Description: "Which checks the working tree's differences from its base select, and what nothing will look at. It reads only git, and gives no verdict.",
		}, func(ctx context.Context, call *tool.Call, in *Here) (*change.Plan, error) {
			return PlanChecks(ctx, call, *in, change.Options{})
		}),
		tool.New(tool.Spec{
			Name: "rehearse_change", Title: "Rehearse the whole change", Effect: tool.Makes,
			Description: "Run every check that the change selects, under its base's manifest, for the one verdict that CI would give. Returns a run_id.",
		}, func(ctx context.Context, call *tool.Call, in *Submitting) (*verdict.Result, error) {
			result, err := s.RehearseChange(ctx, call, *in, change.Options{})
			if err != nil {
				return nil, err
			}
			return bounded(call, result, "")
		}),
	}
}

// PlanChecks needs no acceptance, since it runs nothing that the manifest names.
func PlanChecks(ctx context.Context, call *tool.Call, in Here, opts change.Options) (*change.Plan, error) {
	head, err := in.head(ctx, call)
	if err != nil {
		return nil, err
	}
	c, err := change.Open(ctx, call.Workspace, opts)
	if err != nil {
		return nil, err
	}
	return c.Plan(head), nil
}

// RehearseChange returns its result whole, for the reports.
func (s *Service) RehearseChange(ctx context.Context, call *tool.Call, in Submitting, opts change.Options) (*verdict.Result, error) {
	head, err := in.head(ctx, call)
	if err != nil {
		return nil, err
	}
	return s.start(ctx, call, in, run.Job{Arguments: fmt.Sprint(opts), Head: head}, func(job *run.Job) error {
		c, err := change.Open(ctx, call.Workspace, opts)
		if err != nil {
			return err
		}
		r, err := c.Ready(ctx, call.Access, &s.API.Pipeline)
		if err != nil {
			return err
		}
		if job.Check, job.Policy = r.Check, &c.Project.Policy; c.Measures() {
			job.Queue = migration.Queue(call.Host.Home)
		}
		return nil
	})
}
