// Package loadtest sends production's traffic to a running environment, and holds
// what it measures to the manifest's thresholds and to what the base measured.
package loadtest

import (
	"context"
	"errors"

	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/traffic"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// Withheld is what a result lacks that a person's Report has.
const Withheld = "the text of queries; `greenroom load` shows it to a person"

// A Test is one run. Its caller keeps other measuring, and any start, away from the environment.
type Test struct {
	Subject traffic.Subject
	Options
	// Base is nil outside git. MeasuresBase has it started and measured, where no saved baseline fits.
	Base         *git.Base
	MeasuresBase bool
	// Committed is the commit that the environment runs, or "" where that has other changes too.
	// OnBase says that it is one of the base's, so that a full run is saved as its baseline.
	Committed string
	OnBase    bool
	// Reveal, if set, is given the Report, which has the text of queries only ForPerson.
	Reveal    func(*Report)
	ForPerson bool
}

// Check measures. An application that dies or hangs is a finding.
func (t *Test) Check(ctx context.Context, m *verdict.Measurements) error {
	l, e := t.Subject.Access.Load, t.Subject.Env
	m.Golden = e.Golden
	sdk.Report(ctx, sdk.Progress{Phase: "compiling requests"})
	s, err := newSender(ctx, t.Subject, t.pace(l), t.Seed)
	if err != nil {
		return err
	}
	if s.profile == Smoke {
		m.Say("This is only a smoke, at %s of production's rate. Whether it holds all of that is for the profile mix to say.", percent(s.scale))
	}
	if len(s.plan.Journeys) == 0 {
		m.Evidence = tellOmissions(m, s.plan, s.profile)
		return nil
	}
	before := &verdict.Measurements{}
	if err := s.askInvariants(ctx, before); err != nil {
		return err
	}
	tried, err := s.try(ctx)
	hangs := errors.Is(err, errUnanswered)
	if err != nil && !hangs {
		return err
	}
	// An environment that has expired meanwhile explains any errors, so this comes before they are judged.
	serves, err := s.judgeServices(ctx, m, hangs)
	if err != nil {
		return err
	}
	tellTotals(m, tried.seen, s.rate(), s.profile)
	omissions := tellOmissions(m, s.plan, s.profile)
	holdToThresholds(m, tried.seen, l, s.profile)
	eased := s.eased(l, s.rate()*stay(s.plan, tried.seen).Seconds())
	if len(eased) > 0 && s.profile != Smoke {
		m.Gaps = append(m.Gaps, "this run is easier than the manifest asks ("+text.List(eased)+"), so it can fail and cannot pass")
	}
	c := &comparison{Test: t, change: s, trial: tried}
	if serves {
		if err = s.judgeInvariants(ctx, m, before); err == nil {
			err = c.check(ctx, m)
		}
	}
	report := tried.report(c.base, l, s.profile, t.ForPerson)
	m.Figures.Traffic = append(m.Figures.Traffic, report.Figure("Latency under the "+string(s.profile)+" load"))
	if report.tell(m, l, omissions); len(report.Queries) > 0 {
		m.Withheld = append(m.Withheld, Withheld)
	}
	if why := s.meter.Unavailable; why != "" && s.Access.Database != nil {
		m.Say("Queries were not measured: %s", text.Sentence(why))
	}
	if t.Reveal != nil {
		t.Reveal(report)
	}
	return err
}

// try counts queries before the timed run, whose writes would change the tables. With errUnanswered it returns what was last seen.
func (s *sender) try(ctx context.Context) (t *trial, err error) {
	t = &trial{}
	if t.seen, err = s.warmUp(ctx); err != nil {
		return t, err
	}
	if t.costs, err = s.costs(ctx); err != nil {
		return t, err
	}
	t.seen, t.ran, err = s.timed(ctx)
	return t, err
}

// judgeServices reports whether the application has come through.
func (s *sender) judgeServices(ctx context.Context, m *verdict.Measurements, hangs bool) (bool, error) {
	now := &verdict.Measurements{}
	if err := s.Env.Judge(ctx, now); err != nil {
		return false, err
	}
	if hangs && len(now.Findings) == 0 {
		now.Find(policy.ServiceFailed, "services", 1, "The application still runs, and has stopped answering", "Call `read_service_logs` for the cause.")
	}
	m.Findings = append(m.Findings, now.Findings...)
	return len(now.Findings) == 0, nil
}
