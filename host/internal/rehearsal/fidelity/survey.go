package fidelity

import (
	"context"
	"slices"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/egress"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/golden"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// A survey gives the components of each dimension.
type survey struct {
	access *workspace.Access
	env    *environment.Environment
}

const notRunning = "no environment is running"

func (s *survey) services() (all []Component) {
	for _, name := range s.access.Services.Names() {
		c := Component{name, Real, "it is ready"}
		if status, _ := s.env.Service(name); !s.env.Alive() {
			c.Status, c.Detail = Unmeasured, notRunning
		} else if status.Phase != runtime.Ready {
			c.Status, c.Detail = Missing, "it is not ready"
		}
		all = append(all, c)
	}
	return all
}

func (s *survey) database(ctx context.Context) []Component {
	if s.access.Database == nil {
		return nil
	}
	one := func(status Status, detail string) []Component { return []Component{{"rows", status, detail}} }
	if !s.env.Alive() || s.env.Golden == "" {
		return one(Unmeasured, "no environment is running on a golden")
	}
	shelf, err := golden.Open(ctx, s.access)
	if err != nil {
		return one(Unmeasured, fault.From(err).Detail)
	}
	branch, err := s.env.Database(ctx, s.access)
	switch {
	case err != nil:
		return one(Unmeasured, fault.From(err).Detail)
	case branch.Golden.From == golden.FromSeed:
		return one(StandIn, "its rows are invented")
	case branch.Golden.Partial:
		return one(StandIn, "it has only some of production's rows")
	case shelf.Stale(branch.Golden.Record) != "":
		return one(StandIn, "its golden is out of date: "+shelf.Stale(branch.Golden.Record))
	}
	return one(Real, "it has all of production's rows, masked")
}

// thirdParties has the manifest's rules, and the hosts that the application tried for which there is none.
func (s *survey) thirdParties(ctx context.Context) (all []Component) {
	traffic, err := egress.Check(ctx, &verdict.Measurements{}, s.env, 0, false)
	if err == nil && s.env.EgressIsBehind() {
		return []Component{{"every host", Unmeasured, "the gateway still has the rules of the last start"}}
	}
	for i, rule := range egress.PolicyOf(s.access.Workspace).Rules {
		c := Component{rule.Host, StandIn, "it is answered by a " + string(rule.Mode)}
		switch {
		case rule.Mode == runtime.Block:
			c.Status, c.Detail = Missing, "it is blocked"
		case rule.HasCredential != nil && !*rule.HasCredential:
			c.Status, c.Detail = Missing, "its sandbox has no credential"
		case s.access.Egress.Rules[i].Upstream != "":
			c.Detail = "another server answers for it"
		case rule.Mode == runtime.Sandbox:
			c.Status, c.Detail = Real, "the provider's own sandbox answers"
		case rule.Mode == runtime.Allow:
			c.Status, c.Detail = Real, "the provider itself answers"
		}
		all = append(all, c)
	}
	if err != nil {
		return append(all, Component{"hosts with no rule", Unmeasured, fault.From(err).Detail})
	}
	for _, host := range traffic.Hosts {
		c := Component{host.Host, Missing, "the application calls it, and no rule lets that through"}
		switch {
		case host.Reason == runtime.Unreachable:
			c.Detail = "it was allowed, and could not be reached"
		case host.Reason != runtime.ByDefault:
			continue
		case host.Mode == runtime.Allow:
			c.Status, c.Detail = Real, "the provider itself answers"
		}
		if !slices.Contains(all, c) {
			all = append(all, c)
		}
	}
	return all
}

func (s *survey) auth() (all []Component) {
	env, _ := s.access.Environments.Get(project.RehearsalEnvironment)
	for name, elsewhere := range s.access.Auth.All() {
		c := Component{name, Real, "senders get their credentials as they do elsewhere"}
		if here, _ := env.Auth.Get(name); here.Issuer != nil {
			c.Status, c.Detail = StandIn, "a mock of "+here.Issuer.Host+" mints the senders' tokens"
		} else if here.Kind != elsewhere.Kind {
			c.Status, c.Detail = StandIn, "the rehearsal environment gives it another kind"
		}
		all = append(all, c)
	}
	return all
}

func (s *survey) runtime() (all []Component) {
	if !s.env.Runtime.Images {
		return []Component{{s.env.Runtime.Kind, StandIn, "the services run on this machine's own system and toolchains, not in production's image"}}
	}
	for name, service := range s.access.Services.All() {
		c := Component{name, Real, "it runs in its own image"}
		if service.Dockerfile == "" && service.ReadsCheckout() {
			c.Status, c.Detail = StandIn, "it runs the checkout in a toolchain's image, not in one of its own"
		}
		all = append(all, c)
	}
	return all
}
