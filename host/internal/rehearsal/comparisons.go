package rehearsal

import (
	"context"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/change"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/compare"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/golden"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/migration"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/run"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (s *Service) compareTools() []*tool.Tool {
	return []*tool.Tool{
		tool.New(tool.Spec{
			Name: "compare_with_previous_release", Title: "Compare with the previous release", Effect: tool.Makes,
			Description: "Run the working tree beside its base on the same rows, probe both, and rank how responses, tables, messages and queries differ. A loss is critical. Gives paths and counts, no values. Returns a run_id.",
		}, func(ctx context.Context, call *tool.Call, in *Submitting) (*verdict.Result, error) {
			return s.Compare(ctx, call, *in, "", nil)
		}),
	}
}

// Compare gives reveal the values only where the caller is a person. base, if set, names the previous release.
func (s *Service) Compare(ctx context.Context, call *tool.Call, in Submitting, base string, reveal func([]*compare.Found)) (*verdict.Result, error) {
	head, err := in.head(ctx, call)
	if err != nil {
		return nil, err
	}
	if !call.Caller.Person {
		reveal = nil
	}
	result, err := s.start(ctx, call, in, run.Job{Arguments: base, Head: head, Queue: migration.Queue(call.Host.Home)}, func(job *run.Job) (err error) {
		if _, err := environment.Ready(ctx, call.Access, head.Branch); err != nil { // which asks for all that a start needs
			return err
		}
		c := &compare.Comparison{Access: call.Under(call.Project, nil), Pipeline: &s.API.Pipeline, Reveal: reveal}
		c.Access.Caller, c.Access.Audit = call.Caller.Unattended(), &store.Activity{}
		if c.Base, err = change.FindBase(ctx, call.Project, base); err != nil {
			return err
		}
		job.Check = func(ctx context.Context, m *verdict.Measurements) error {
			if c.Access.Database != nil {
				shelf, err := golden.Open(ctx, c.Access)
				if err != nil {
					return err
				}
				shelf.Base = c.Base.Name
				if c.Like, err = shelf.Newest(ctx); err != nil {
					return err
				}
			}
			return c.Check(ctx, m)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return bounded(call, result, "")
}
