package change

import (
	"context"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/compare"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/compare/diff"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
)

// comparison comes after the run's own environment has gone, since it starts three more.
var comparison = check{
	name: "compare", tool: "compare_with_previous_release", follows: environmentCheck, edited: runsOtherwise, run: (*Rehearsal).compare,
	lacks: func(c *Change) string {
		return unless(c.Project.Oracle.Declared && lacksServices(c) == "", "the manifest has no oracle")
	},
}

// offer tells a project that the comparison is there to be had, where it would have looked at this change.
func (c *Change) offer() string {
	hasSpec := slices.ContainsFunc(c.Project.Providers, func(p schema.Entry[project.Provider]) bool { return p.Value.Service != "" && !p.Value.Source.IsZero() })
	if c.Project.Oracle.Declared || !hasSpec || !c.selected(comparison) {
		return ""
	}
	return "To compare it with the previous release too, add `oracle: {}` to the manifest, or run `greenroom compare`."
}

func (r *Rehearsal) compare(ctx context.Context, m *verdict.Measurements) error {
	switch {
	case len(r.fork.Services) == 0:
		return idle("the base has no services to compare with")
	case !r.serves:
		return idle("the services did not all come up")
	}
	c := &compare.Comparison{Access: r.access, Pipeline: r.pipeline, Base: r.Base}
	if r.Project.Database != nil {
		shelf, err := r.goldens(ctx, m)
		if err != nil {
			return err
		}
		if c.Like, err = shelf.Newest(ctx); err != nil {
			return err
		}
	}
	return c.Check(ctx, m)
}

func guardOracle(c *Change) {
	o := &c.Project.Oracle
	if o.Declared = settle(c.weighing, key{"oracle"}, func(e *edition) bool { return e.Oracle.Declared }, func(_, to bool) bool { return !to }); !c.tip.Oracle.Declared {
		return // whatever the change sets is more than none
	}
	if !c.own.Oracle.Declared {
		o.Probes, o.FailOn = c.tip.Oracle.Probes, c.tip.Oracle.FailOn
		return
	}
	o.FailOn = settle(c.weighing, key{"oracle", "fail_on"}, func(e *edition) project.Severity { return e.Oracle.FailOn },
		func(from, to project.Severity) bool { return diff.Rank(to) > diff.Rank(from) })
	// A first probe takes the place of every GET endpoint.
	o.Probes = settle(c.weighing, key{"oracle", "probes"}, func(e *edition) []string { return e.Oracle.Probes }, func(from, to []string) bool {
		return len(from) == 0 && len(to) > 0 || slices.ContainsFunc(from, func(name string) bool {
			return !slices.ContainsFunc(to, func(other string) bool { return strings.EqualFold(name, other) })
		})
	})
}
