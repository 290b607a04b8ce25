package loadtest

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/traffic"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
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
	allowed := c.change.Access.Load.Thresholds.P95Increase
	if c.Base != nil {
		c.base = read(c.pathOf(c.Base.Fork.Commit))
	}
	why := "no baseline fits this run. One is saved by a full run on the base branch with a clean tree, and `greenroom load --baseline` and `rehearse_change` measure their own"
	if c.startsBase() && (allowed != nil && !c.timed() || c.lacksCosts()) {
		why = "the base gave nothing to compare"
		switch err := c.measureBase(ctx, m); {
		case fault.NoRelease.Is(err):
			why = fault.From(err).Detail
		case err != nil:
			return err
		}
	}
	c.judgeQueries(m, why)
	switch {
	case allowed != nil && c.timed():
		return c.judgeLatency(ctx, m, *allowed)
	case allowed != nil:
		m.Gaps = append(m.Gaps, "the threshold p95_increase is in force, and was not judged: "+why)
	}
	if c.base != nil && !c.timed() {
		c.base.Routes = nil // so that the report does not show them beside this run's
	}
	return nil
}

func (c *comparison) startsBase() bool { return c.MeasuresBase && c.Base != nil }

func (c *comparison) timed() bool {
	return c.base.timedLike(digest(c.change.plan), c.change.rate(), c.change.concurrency)
}

func (c *comparison) lacksCosts() bool {
	return len(c.trial.costs) > 0 && (c.base == nil || len(c.base.Costs) == 0)
}

// judgeQueries leaves a gap where the base was to be measured and could not be. why is for a base with no costs.
func (c *comparison) judgeQueries(m *verdict.Measurements, why string) {
	switch {
	case c.lacksCosts() && c.startsBase():
		m.Gaps = append(m.Gaps, "its queries were not compared with the base's: "+why)
	case c.lacksCosts():
		m.Say("Its queries were not compared with the base's: %s.", why)
	case len(c.trial.costs) > 0:
		judgeCosts(m, c.Base.Name, c.base.Costs, c.trial.costs)
	}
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
			return c.adopt(b, seen)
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

// adopt refuses latencies that are the generator's own, under which any increase would hide.
func (c *comparison) adopt(b *baseline, seen *load.Measurements) error {
	if !fellBehind(seen) {
		b.Routes, c.base = spreadsOf(seen), b
		return nil
	}
	if !c.timed() {
		c.base = b
	}
	return fault.NoRelease.New("the generator could not keep up while it measured %s", c.Base.Name)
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
	if verdict.Judge(s.Access.Policy, m, nil).Verdict == verdict.Fail {
		m.Say("A run that fails is not saved as a baseline.")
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
