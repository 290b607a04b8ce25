package rehearsal

import (
	"context"
	"fmt"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/run"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/workflow"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (s *Service) workflowTools() []*tool.Tool {
	return []*tool.Tool{
		tool.New(tool.Spec{
			Name: "run_browser_workflows", Title: "Run the browser workflows", Effect: tool.Makes,
			Description: "Do the manifest's workflows in a real browser on the running environment, retry a failure on fresh data, then check the invariants. Returns a run_id.",
		}, func(ctx context.Context, call *tool.Call, in *RunWorkflows) (*verdict.Result, error) {
			return s.RunWorkflows(ctx, call, in, &workflow.Run{})
		}),
	}
}

// RunWorkflows are the arguments of run_browser_workflows.
type RunWorkflows struct {
	Workflows []string `json:"workflows,omitempty" doc:"Default: all"`
	Submitting
}

// RunWorkflows completes and makes a run, in which the command line may have set Watch and Reveal.
func (s *Service) RunWorkflows(ctx context.Context, call *tool.Call, in *RunWorkflows, r *workflow.Run) (*verdict.Result, error) {
	e, head, err := in.Environment(ctx, call)
	if err == nil {
		r.Workflows, err = workflow.Choose(call.Workflows, in.Workflows)
	}
	if err != nil {
		return nil, err
	}
	if !call.Caller.Person {
		r.Reveal = nil
	}
	result, err := s.start(ctx, call, in.Submitting, run.Job{Arguments: fmt.Sprint(r.Workflows.Names()), Head: head}, func(job *run.Job) error {
		if len(r.Workflows) == 0 {
			return fault.NoWorkflow.New("the manifest has no workflows")
		}
		if err := readyToDrive(ctx, call, e); err != nil {
			return err
		}
		r.Access, r.Pipeline, r.Env = call.Unattended(), &s.API.Pipeline, e
		job.Check = e.WhileCurrent(r.Access, r.Check)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return bounded(call, result, "")
}
