package rehearsal

import (
	"context"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/egress"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/fidelity"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func containmentTools() []*tool.Tool {
	return []*tool.Tool{
		tool.New(tool.Spec{
			Name: "inspect_egress_firewall", Title: "Inspect the egress firewall",
			Description: "What the application may reach, what it tried to, and what became of each call. probe asks about requests without sending them, and needs no environment.",
		}, inspectEgress),
		tool.New(tool.Spec{
			Name: "assess_environment_fidelity", Title: "Assess the environment's fidelity",
			Description: "What is production's own thing and what stands in, for services, database, third_party, auth, runtime and traffic.",
		}, assessFidelity),
	}
}

// InspectEgress are the arguments of inspect_egress_firewall.
type InspectEgress struct {
	Probe []egress.Probe `json:"probe,omitempty" max:"20"`
	Here
}

// A Firewall is its result.
type Firewall struct {
	*verdict.Result
	Policy egress.Policy   `json:"policy"`
	Probes []egress.Answer `json:"probes,omitempty"`
	*egress.Traffic
}

func inspectEgress(ctx context.Context, call *tool.Call, in *InspectEgress) (out *Firewall, err error) {
	e, head, err := in.Environment(ctx, call)
	if err != nil {
		return nil, err
	}
	out = &Firewall{Policy: egress.PolicyOf(call.Workspace)}
	if len(in.Probe) > 0 {
		if out.Probes, err = egress.Ask(ctx, call.Workspace, e.Runtime, in.Probe); err != nil {
			return nil, err
		}
	}
	const recent = 20
	out.Result, err = observe(ctx, call, head, func(ctx context.Context, m *verdict.Measurements) (err error) {
		out.Traffic, err = egress.Check(ctx, m, e, recent, call.Caller.Person || !e.Production)
		return err
	})
	return out, err
}

// Assessed is the result of assess_environment_fidelity.
type Assessed struct {
	*verdict.Result
	*fidelity.Assessment
}

func assessFidelity(ctx context.Context, call *tool.Call, in *Here) (out *Assessed, err error) {
	e, head, err := in.Environment(ctx, call)
	if err != nil {
		return nil, err
	}
	out = &Assessed{}
	out.Result, err = observe(ctx, call, head, func(ctx context.Context, m *verdict.Measurements) (err error) {
		out.Assessment, err = fidelity.Assess(ctx, m, call.Access, e)
		return err
	})
	return out, err
}
