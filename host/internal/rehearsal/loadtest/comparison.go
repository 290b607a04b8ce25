package loadtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/traffic"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// A comparison holds a trial to the base, or saves it as the base's.
type comparison struct {
	*Test

	change *sender
	trial  *trial
	// base is nil where there is no baseline, and release until the base has been started.
	base    *baseline
	release *sender
}

func (c *comparison) shelf() shelf {
	return shelf(filepath.Join(c.change.Access.State.Repository, "load"))
}

// pathOf is by commit: against an older one, a change would answer for what others have merged since.
func (c *comparison) pathOf(commit string) string {
	s := c.change
	return c.shelf().path(s.Access.Name, commit, s.Env.Golden, s.Env.Runtime.Kind, string(s.full(s.Access.Load).profile))
}

func (c *comparison) check(ctx context.Context, m *verdict.Measurements) error {
	defer func() {
		if c.release != nil {
			c.release.Env.Discard(ctx, m)
		}
	}()
	if c.Base == nil || c.Committed != c.Base.Fork.Commit {
		if err := c.compare(ctx, m); err != nil {
			return err
		}
	} else {
		m.Say("This is %s itself, so there is no change to compare with it.", c.Base.Name)
	}
	return c.save(ctx, m)
}

func (c *comparison) compare(ctx context.Context, m *verdict.Measurements) error {
	s, allowed := c.change, c.change.Access.Load.Thresholds.P95Increase
	if c.Base != nil {
		c.base = read(c.pathOf(c.Base.Fork.Commit))
	}
	timed := func() bool { return c.base.timedLike(digest(s.plan), s.rate(), s.concurrency) }
	why := "no baseline fits this run. One is saved by a full run on the base branch with a clean tree, and `greenroom load --baseline` and `rehearse_change` measure their own"
	if c.MeasuresBase && c.Base != nil && (allowed != nil && !timed() || len(c.trial.costs) > 0 && (c.base == nil || len(c.base.Costs) == 0)) {
		switch err := c.measureBase(ctx, m); {
		case fault.NoRelease.Is(err):
			why = fault.From(err).Detail
		case err != nil:
			return err
		}
	}
	counted := len(c.trial.costs) > 0 && c.base != nil && len(c.base.Costs) > 0
	if counted {
		c.trial.judgeCosts(m, c.base)
		m.Say("Its queries were compared with those of %s.", c.Base.Name)
	}
	switch {
	case allowed != nil && timed():
		return c.judgeLatency(ctx, m, *allowed)
	case allowed != nil:
		m.Gaps = append(m.Gaps, "p95_increase is in force, and was not judged: "+why)
	case len(c.trial.costs) > 0 && !counted:
		m.Say("Its queries were not compared with the base's: %s.", why)
	}
	if c.base != nil && !timed() {
		c.base.Routes = nil // so that the report does not show them beside this run's
	}
	return nil
}

// measureBase times the base only where p95_increase asks for that. Where the base is at fault, the error is a NoRelease.
func (c *comparison) measureBase(ctx context.Context, m *verdict.Measurements) (err error) {
	ctx = as(ctx, "measuring the base")
	sdk.Report(ctx, sdk.Progress{})
	b := c.baselineOf(&trial{})
	if c.release == nil {
		if err = c.startBase(ctx, m); err != nil {
			return err
		}
		if _, err = c.release.warmUp(ctx); err == nil {
			b.Costs, err = c.release.costs(ctx)
		}
	} else {
		b.Costs = c.base.Costs
	}
	if err == nil && c.change.Access.Load.Thresholds.P95Increase != nil {
		seen, failure := c.release.sendFor(ctx, c.release.duration, c.Seed)
		if err = failure; err == nil {
			b.Routes = spreadsOf(seen)
		}
	}
	if errors.Is(err, errUnanswered) {
		return fault.NoRelease.New("the previous release, on %s, stopped answering under this load", c.Base.Name)
	}
	if err == nil {
		c.base = b
	}
	return err
}

func (c *comparison) startBase(ctx context.Context, m *verdict.Measurements) error {
	s := c.change
	like, err := s.Env.Database(ctx, s.Access)
	if err != nil {
		return err
	}
	e, err := environment.Release(ctx, s.Access, m, c.Base, like)
	if err != nil {
		return err
	}
	release, err := newSender(ctx, traffic.Subject{Access: s.Access, Pipeline: s.Pipeline, Env: e}, s.pace, c.Seed)
	if err != nil || len(release.plan.Journeys) == 0 {
		e.Discard(ctx, m)
		return cmp.Or[error](ctx.Err(), fault.NoRelease.New("no request could be compiled for the previous release, on %s", c.Base.Name))
	}
	c.release = release
	return nil
}

// judgeLatency believes an increase only once it has been measured again, and the base too where that may be started.
func (c *comparison) judgeLatency(ctx context.Context, m *verdict.Measurements, allowed float64) error {
	s := c.change
	suspected, judged, rare := increases(c.base.Routes, c.trial.seen, allowed)
	switch {
	case judged == 0 && s.profile != Smoke:
		m.Gaps = append(m.Gaps, fmt.Sprintf("p95_increase was not judged, since that takes %d answered requests here and on the base; raise load.duration", fewestSamples))
	case len(rare) > 0:
		m.Say("Too few requests, here or on %s, to compare their own p95: %s.", c.Base.Name, some(rare))
	default:
		m.Say("Each p95 was compared with that of %s.", c.Base.Name)
	}
	if len(suspected) == 0 {
		return nil
	}
	if c.MeasuresBase {
		if err := c.measureBase(ctx, m); err != nil && !fault.NoRelease.Is(err) {
			return err
		}
	}
	again, err := s.sendFor(as(ctx, "measuring again"), s.duration, c.Seed)
	if err != nil && !errors.Is(err, errUnanswered) {
		return err
	}
	if serves, err := s.judgeServices(ctx, m, err != nil); !serves {
		return err
	}
	found, _, _ := increases(c.base.Routes, again, allowed)
	if found = confirmed(suspected, found); len(found) == 0 {
		m.Say("A higher p95 did not recur in a second run, and was taken for noise.")
	}
	for _, one := range found {
		m.Find(policy.SlowerRoute, routeName(one.route), 1,
			fmt.Sprintf("Its p95 is %s or more in two runs, and is %s on %s. It may rise by %s", Millis(one.after), Millis(one.before), c.Base.Name, percent(allowed)),
			"Look at its queries, and at what else the change has it do for each request.")
	}
	return nil
}

func (c *comparison) baselineOf(t *trial) *baseline {
	b := &baseline{Mix: digest(c.change.plan), Rate: c.change.rate(), Concurrency: c.change.concurrency, Costs: t.costs}
	if t.seen != nil {
		b.Routes = spreadsOf(t.seen)
	}
	return b
}

// save keeps a run of the base at the manifest's own pace, if the generator kept up and the tree is still clean.
func (c *comparison) save(ctx context.Context, m *verdict.Measurements) error {
	s, p := c.change, c.change.pace
	full := p.full(s.Access.Load)
	if p.duration = min(p.duration, full.duration); !c.OnBase || c.Committed == "" || p != full || c.trial.seen.Total.Count == 0 || fellBehind(c.trial.seen) {
		return nil
	}
	if head, err := git.ReadHead(ctx, s.Access.Dir); err != nil || head.Dirty || head.Commit != c.Committed {
		return err
	}
	if err := c.shelf().write(c.pathOf(c.Committed), c.baselineOf(c.trial)); err != nil {
		return err
	}
	m.Say("It was saved as the baseline for changes that start from this commit.")
	return nil
}
