package diagnose

import (
	"cmp"
	"context"

	"github.com/greenroom-dev/greenroom/host/internal/api/chain"
	"github.com/greenroom-dev/greenroom/host/internal/api/collection"
	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/api/step"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

// checkSaved warns, since the rest works without a saved file. It lists only the first few mistakes.
func (v *visit) checkSaved(ctx context.Context, env *project.Environment) {
	const listed = 10
	mistakes := 0
	warn := func(name string, err error) {
		if err == nil {
			return
		}
		if mistakes++; mistakes <= listed {
			failure := fault.From(err)
			v.add(name, Warn, failure.Next, "%s", failure.Detail)
		}
	}
	trip := v.service.Survey(v.Access, env)
	plan, steps := chain.NewPlan(trip), step.NewSource(trip)
	build := func(spec step.Spec) error {
		built, err := steps.Build(ctx, spec)
		if err == nil && built.PrerunChain != "" {
			_, err = plan.Files().Find(built.PrerunChain)
		}
		return err
	}
	overlays, err := collection.LoadOverlays(v.Dir)
	if warn("overlays", err); err != nil {
		return // every request would say the same
	}
	for _, file := range steps.Library().Files {
		warn("collection "+file.Stem, file.Err)
		for _, entry := range file.Entries {
			warn("request "+entry.ID, build(step.Spec{Entry: entry}))
		}
	}
	for _, file := range plan.Files() {
		if warn("chain "+file.Name, file.Err); file.Err == nil {
			issues, err := plan.Validate(ctx, &file.Chain)
			warn("chain "+file.Name, cmp.Or(err, chain.Refusal(file.Name, issues)))
		}
	}
	for _, name := range v.Oracle.Probes {
		_, err := plan.Files().File(name)
		warn("oracle.probes", err)
	}
	for _, name := range cmp.Or(v.Load, project.DefaultLoad()).Scenarios {
		_, err := plan.Files().File(name)
		warn("load.scenarios", err)
	}
	for id := range overlays.All() {
		warn("overlay "+id, build(step.Spec{Request: send.Request{EndpointID: id}}))
	}
	switch requests := len(steps.Library().Entries()); {
	case mistakes > listed:
		v.add("saved tests", Warn, "Mend those, and check again.", "%d more have a mistake", mistakes-listed)
	case mistakes == 0 && requests+len(plan.Files())+len(overlays) > 0:
		v.add("saved tests", OK, "", "%s, %s and %s", text.Count(requests, "saved request"), text.Count(len(plan.Files()), "chain"), text.Count(len(overlays), "overlay"))
	}
}

// saved is what .greenroom holds, without its values.
type saved struct {
	Collections []savedCollection `json:"collections"`
	Chains      []string          `json:"chains"`
	// Overlays has, by endpoint, the names of what each sets.
	Overlays schema.Ordered[[]string] `json:"overlays"`
}

type savedCollection struct {
	File     string `json:"file"`
	Requests int    `json:"requests"`
}

func savedOf(call *tool.Call) *saved {
	out := &saved{}
	for _, file := range collection.Load(call.Dir).Files {
		out.Collections = append(out.Collections, savedCollection{file.Path, len(file.Entries)})
	}
	for _, file := range chain.Load(call.Dir) {
		out.Chains = append(out.Chains, file.Name)
	}
	overlays, _ := collection.LoadOverlays(call.Dir) // check_prerequisites reports a broken file
	for id, overlay := range overlays.All() {
		out.Overlays = append(out.Overlays, schema.Entry[[]string]{Name: id, Value: overlay.Keys()})
	}
	return out
}
