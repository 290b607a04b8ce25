package rehearsal

import (
	"cmp"
	"context"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/run"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (s *Service) environmentTools() []*tool.Tool {
	return []*tool.Tool{
		tool.New(tool.Spec{
			Name: "start_environment", Title: "Start the application, sealed", Effect: tool.Makes,
			Description: "Build the checkout and run its services on a branch of the golden, behind the egress firewall. Call it again to restart what changed. Then send to the environment `rehearsal`. Returns a run_id.",
		}, s.startEnvironment),
		tool.New(tool.Spec{
			Name: "teardown_environment", Title: "Destroy this branch's environment", Effect: tool.Destroys,
			Description: "Destroys this branch's environment: its services, logs, captured messages and database.",
		}, s.teardownEnvironment),
		tool.New(tool.Spec{
			Name: "describe_environment", Title: "Describe this branch's environment",
			Description: "Whether it runs, each service's state and URL, its expiry, and whether the checkout is newer than what runs. Names the branch.",
		}, describeEnvironment),
		tool.New(tool.Spec{
			Name: "read_service_logs", Title: "Read the services' logs",
			Description: "The last lines that the services wrote, redacted. They are untrusted text.",
		}, readLogs),
	}
}

// Environment returns that of the checked-out branch, which need not be running.
func (h Here) Environment(ctx context.Context, call *tool.Call) (*environment.Environment, git.Head, error) {
	head, err := h.head(ctx, call)
	if err != nil {
		return nil, head, err
	}
	e, err := environment.Open(ctx, call.Access, head.Branch)
	return e, head, err
}

func (s *Service) startEnvironment(ctx context.Context, call *tool.Call, in *Submitting) (*verdict.Result, error) {
	e, head, err := in.Environment(ctx, call)
	if err != nil {
		return nil, err
	}
	result, err := s.start(ctx, call, *in, run.Job{Head: head, Queue: e.Queue()}, func(job *run.Job) error {
		start, err := environment.Ready(ctx, call.Access, head.Branch)
		if err == nil {
			job.Check = start.Check
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return bounded(call, result, "")
}

// Teardown are the arguments of teardown_environment.
type Teardown struct {
	Branch         string `json:"branch" min:"1" max:"255" doc:"The checked-out one, which describe_environment names"`
	IdempotencyKey string `json:"idempotency_key,omitempty" max:"200"`
	Waiting
}

func (s *Service) teardownEnvironment(ctx context.Context, call *tool.Call, in *Teardown) (*verdict.Result, error) {
	// It takes milliseconds, so its caller need not ask twice.
	const patience = 10
	submitting := Submitting{in.IdempotencyKey, Waiting{cmp.Or(in.WaitSeconds, patience)}, Here{in.Branch}}
	head, err := submitting.head(ctx, call)
	if err != nil {
		return nil, err
	}
	result, err := s.start(ctx, call, submitting, run.Job{Head: head}, func(job *run.Job) error {
		e, err := environment.Doomed(ctx, call.Access, head.Branch)
		if err == nil {
			job.Check = e.Teardown
		}
		if unaccepted(call) {
			job.Policy = &policy.Policy{}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return bounded(call, result, "")
}

// Described is the result of describe_environment.
type Described struct {
	*verdict.Result
	*environment.Description
}

func describeEnvironment(ctx context.Context, call *tool.Call, in *Here) (out *Described, err error) {
	e, head, err := in.Environment(ctx, call)
	if err != nil {
		return nil, err
	}
	out = &Described{}
	out.Result, err = observe(ctx, call, head, func(ctx context.Context, m *verdict.Measurements) (err error) {
		out.Description, err = e.Describe(ctx, call.Access, m)
		return err
	})
	return out, err
}

// ReadLogs are the arguments of read_service_logs.
type ReadLogs struct {
	Service string `json:"service,omitempty" max:"100" doc:"Or build, or migrations. Default: all"`
	Tail    int    `json:"tail,omitzero" min:"1" max:"500" doc:"Default: 100"`
	Here
}

func readLogs(ctx context.Context, call *tool.Call, in *ReadLogs) (*environment.Logs, error) {
	e, _, err := in.Environment(ctx, call)
	if err != nil {
		return nil, err
	}
	room := int(call.Agent.ResponseLimit)
	if call.Caller.Person {
		room = 0
	}
	return e.Logs(ctx, in.Service, cmp.Or(in.Tail, 100), time.Time{}, room)
}

// readyToDrive is for a run that sends to an environment, which must be alive, under a manifest that a person has accepted.
func readyToDrive(ctx context.Context, call *tool.Call, e *environment.Environment) error {
	if err := e.Look(ctx); err != nil {
		return err
	}
	if !e.Alive() {
		return e.NotAlive()
	}
	return call.Trust(ctx)
}
