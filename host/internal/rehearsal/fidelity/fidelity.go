// Package fidelity says how much of an environment is production's own thing, and how much stands in for it.
package fidelity

import (
	"context"
	"fmt"
	"slices"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

// A Status is that of a component, or of the worst of a dimension's.
type Status string

// The statuses, worst first.
const (
	Missing    Status = "missing"
	StandIn    Status = "stand_in"
	Unmeasured Status = "unmeasured"
	Real       Status = "real"
	// None is for a dimension in which the project has nothing.
	None Status = "not_applicable"
)

// A Component is one thing that production has.
type Component struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// A Dimension is one respect in which it may differ. Its score is absent where nothing of it was measured.
type Dimension struct {
	Name       project.Dimension `json:"name"`
	Status     Status            `json:"status"`
	Required   bool              `json:"required"`
	Score      *float64          `json:"score,omitzero"`
	Components []Component       `json:"components"`
}

// An Assessment has each dimension apart, since a change depends on only some.
type Assessment struct {
	Dimensions []Dimension `json:"dimensions"`
	Score      *float64    `json:"score,omitzero"`
	Definition string      `json:"score_definition"`
	// Unmeasured are the components that the score leaves out.
	Unmeasured []string `json:"unmeasured"`
}

// Assess looks at an environment, and judges it by fidelity.require.
func Assess(ctx context.Context, m *verdict.Measurements, access *workspace.Access, e *environment.Environment) (*Assessment, error) {
	if err := e.Look(ctx); err != nil {
		return nil, err
	}
	s := &survey{access, e}
	a := &Assessment{Definition: "The share of the measured components that are production's own thing, each counted once."}
	var all []Component
	for _, d := range []Dimension{
		{Name: "services", Components: s.services()},
		{Name: "database", Components: s.database(ctx)},
		{Name: "third_party", Components: s.thirdParties(ctx)},
		{Name: "auth", Components: s.auth()},
		{Name: "runtime", Components: s.runtime()},
		{Name: "traffic", Components: s.traffic(ctx)},
	} {
		d.Status, d.Score, d.Required = worst(d.Components), score(d.Components), slices.Contains(access.Fidelity.Require, d.Name)
		for _, component := range d.Components {
			if component.Status == Unmeasured {
				a.Unmeasured = append(a.Unmeasured, fmt.Sprintf("%s: %s", d.Name, component.Name))
			}
		}
		if d.Required {
			judge(m, d)
		}
		a.Dimensions, all = append(a.Dimensions, d), append(all, d.Components...)
	}
	m.Golden = e.Golden
	if a.Score = score(all); a.Score != nil {
		m.Say("%.0f%% of what was measured is production's own thing.", *a.Score*100)
		m.Measure("fidelity", *a.Score, "share")
	}
	if len(access.Fidelity.Require) == 0 {
		m.Say("Nothing is under fidelity.require, so this cannot fail, and a PASS says nothing of fidelity.")
	}
	if !e.Alive() {
		return a, e.NotAlive()
	}
	return a, nil
}

func judge(m *verdict.Measurements, d Dimension) {
	if d.Status == None {
		m.Gaps = append(m.Gaps, fmt.Sprintf("the manifest requires fidelity in %s, and has nothing of that", d.Name))
	}
	for _, c := range d.Components {
		switch c.Status {
		case Unmeasured:
			m.Gaps = append(m.Gaps, fmt.Sprintf("%s is required, and was not measured: %s", d.Name, c.Detail))
		case Missing, StandIn:
			m.Find(policy.LowFidelity, fmt.Sprintf("%s: %s", d.Name, c.Name), 1, text.Sentence(c.Detail), fmt.Sprintf("fidelity.require names %s, so make it production's own thing.", d.Name))
		}
	}
}

func worst(components []Component) Status {
	for _, status := range []Status{Missing, StandIn, Unmeasured, Real} {
		if slices.ContainsFunc(components, func(c Component) bool { return c.Status == status }) {
			return status
		}
	}
	return None
}

func score(components []Component) *float64 {
	count := map[Status]int{}
	for _, c := range components {
		count[c.Status]++
	}
	if measured := len(components) - count[Unmeasured]; measured > 0 {
		return new(float64(100*count[Real]/measured) / 100)
	}
	return nil
}
