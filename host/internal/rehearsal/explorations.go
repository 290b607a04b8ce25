package rehearsal

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/explore"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/run"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/visit"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (s *Service) exploreTools() []*tool.Tool {
	return []*tool.Tool{
		tool.New(tool.Spec{
			Name: "explore_for_friction", Title: "Explore for friction", Effect: tool.Makes,
			Description: "Pursue the manifest's explore goals in a browser, with no script. Reports dead ends, loops, and inert, unnamed or slow controls, and never FAILs. Returns a run_id.",
		}, func(ctx context.Context, call *tool.Call, in *Explore) (*verdict.Result, error) {
			return s.Explore(ctx, call, in, &explore.Exploration{})
		}),
	}
}

// Explore are the arguments of explore_for_friction.
type Explore struct {
	Goals []string `json:"goals,omitempty" max:"50" doc:"Default: all"`
	Seed  int64    `json:"seed,omitzero" min:"1" max:"999999999" doc:"An earlier run's, to replay it"`
	Submitting
}

// Explore completes and runs an exploration, in which the command line may have set Replays and Reveal.
func (s *Service) Explore(ctx context.Context, call *tool.Call, in *Explore, x *explore.Exploration) (*verdict.Result, error) {
	e, head, err := in.Environment(ctx, call)
	if err != nil {
		return nil, err
	}
	if x.Goals, err = goalsNamed(call.Explore, in.Goals); err != nil {
		return nil, err
	}
	if x.Replays && !call.Caller.Person && !visit.Shares(call.Access, e) {
		return nil, fault.Usage.New("a saved workflow quotes pages that may show production's rows").Then("Ask a person to run this command.")
	}
	result, err := s.start(ctx, call, in.Submitting, run.Job{Arguments: fmt.Sprint(in.Goals, in.Seed), Head: head}, func(job *run.Job) error {
		if err := readyToDrive(ctx, call, e); err != nil {
			return err
		}
		const seeds = 99999
		x.Access, x.Pipeline, x.Env, x.ForPerson = call.Unattended(), &s.API.Pipeline, e, call.Caller.Person
		x.Seed = cmp.Or(in.Seed, 1+rand.Int64N(seeds))
		job.Check = e.WhileCurrent(x.Access, x.Check)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return bounded(call, result, "")
}

func goalsNamed(all schema.Ordered[project.Goal], names []string) (chosen schema.Ordered[project.Goal], _ error) {
	if len(all) == 0 {
		return nil, fault.NoGoal.New("the manifest has no goal under explore").Then("Add one, as in explore: {buy: {goal: Place an order, until: Thank you}}.")
	}
	if len(names) == 0 {
		return all, nil
	}
	for _, name := range names {
		goal, ok := all.Get(name)
		if !ok {
			return nil, fault.NoGoal.New("there is no goal named %q; there are: %s", text.Line(name, 80), text.List(all.Names())).At("goals")
		}
		chosen = chosen.With(name, goal)
	}
	return chosen, nil
}
