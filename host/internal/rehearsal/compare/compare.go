// Package compare runs a change beside the previous release, and reports what it does differently.
//
// The previous release runs twice, and all is done to the first of those, then the change, and then the
// second. So a clock that reads the same in both of them read the same for the change.
package compare

import (
	"cmp"
	"context"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/golden"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/queries"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/stage"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// A Comparison is one run. Its Access asks nobody.
type Comparison struct {
	Access   *workspace.Access
	Pipeline *send.Pipeline
	Base     *git.Base
	// Like is on the golden to branch, and is nil where the project has no database.
	Like *golden.Branch
	// Reveal, if set, is given the differences with their values.
	Reveal func([]*Found)

	began                time.Time
	before, after, again side
	specs                []*catalog.State
	// former has the base's catalogues, by provider.
	former map[string]*catalog.Catalog
	ledger ledger
	// wrote says that some request could have changed something.
	wrote bool
}

// A side is one of the three environments.
type side struct {
	env    *environment.Environment
	trip   *send.Trip
	branch *golden.Branch
	meter  *queries.Meter
}

func (c *Comparison) sides() [3]*side { return [3]*side{&c.before, &c.after, &c.again} }

// Check leaves nothing running, however it ends.
func (c *Comparison) Check(ctx context.Context, m *verdict.Measurements) error {
	c.began, m.Base = time.Now(), c.Base.Name
	probes, err := c.chains()
	if err != nil {
		return err
	}
	defer c.release(ctx, m)
	if serves, err := c.start(ctx, m); !serves {
		return err
	}
	if err := c.readSpecs(ctx, m); err != nil {
		return err
	}
	if len(probes) == 0 {
		if probes, err = c.endpoints(ctx, m); err != nil {
			return err
		}
	}
	defer c.conclude(m)
	trials, err := c.send(ctx, m, probes)
	if err == nil {
		err = c.aftermath(ctx, m)
	}
	if err == nil {
		err = c.confirm(ctx, trials)
	}
	c.enter(m, trials)
	return cmp.Or(err, c.lastLook(ctx, m))
}

// start reports whether all three serve. Where the change does not, m says why.
func (c *Comparison) start(ctx context.Context, m *verdict.Measurements) (serves bool, err error) {
	sdk.Report(ctx, sdk.Progress{Phase: "starting the previous release"})
	if c.before.env, err = environment.Release(ctx, c.Access, m, c.Base, c.Like); err != nil {
		return false, err
	}
	sdk.Report(ctx, sdk.Progress{Phase: "starting the change"})
	seen := &verdict.Measurements{}
	c.after.env, err = environment.Beside(ctx, c.Access, seen, c.Like)
	if adopt(m, seen); err != nil {
		return false, err
	}
	if !c.after.env.Serves() {
		m.Gaps = append(m.Gaps, "the change did not come up, so nothing was compared")
		return false, nil
	}
	sdk.Report(ctx, sdk.Progress{Phase: "starting the previous release again, to learn its noise"})
	if c.again.env, err = environment.Release(ctx, c.Access, m, c.Base, c.Like); err != nil {
		return false, err
	}
	for _, s := range c.sides() {
		if s.trip, err = c.Pipeline.Rehearse(c.Access, stage.Of(c.Access, s.env)); err != nil {
			return false, err
		}
		if s.branch, err = s.env.Database(ctx, c.Access); err != nil {
			return false, err
		}
		if s.meter, err = queries.Open(ctx, s.branch); err != nil {
			return false, err
		}
	}
	return true, nil
}

// adopt takes what was seen of the change's environment, whose logs go with it.
func adopt(m, seen *verdict.Measurements) {
	for _, finding := range seen.Findings {
		if environment.LogOf(finding) != "" {
			finding.Fix = "Call `start_environment`, which keeps its logs."
		}
		m.Findings = append(m.Findings, finding)
	}
	m.Golden, m.Gaps = cmp.Or(m.Golden, seen.Golden), append(m.Gaps, seen.Gaps...)
}

// lastLook finds a service that died under the probes.
func (c *Comparison) lastLook(ctx context.Context, m *verdict.Measurements) error {
	seen := &verdict.Measurements{}
	if err := cmp.Or(c.before.env.Look(ctx), c.again.env.Look(ctx), c.after.env.Judge(ctx, seen)); err != nil {
		return err
	}
	if c.before.env.Serves() && c.again.env.Serves() {
		adopt(m, seen)
	} else {
		m.Gaps = append(m.Gaps, "a service of the previous release stopped under the probes")
	}
	return nil
}

func (c *Comparison) release(ctx context.Context, m *verdict.Measurements) {
	sdk.Report(ctx, sdk.Progress{Phase: "removing the environments"})
	for _, s := range c.sides() {
		if s.env != nil {
			s.env.Discard(ctx, m)
		}
	}
	for _, former := range c.former {
		former.Close()
	}
}
