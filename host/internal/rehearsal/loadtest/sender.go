package loadtest

import (
	"context"
	"errors"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/queries"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/traffic"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// planLife is for how long after it was compiled a plan may be begun.
const planLife = 15 * time.Second

// errUnanswered ends the sending to an application that has died or hangs.
var errUnanswered = errors.New("the application stopped answering")

// A sender sends one profile to one environment: the change's, or the base's.
type sender struct {
	*traffic.Subject
	pace

	plan *traffic.Plan
	// planned is when the plan got its credentials.
	planned time.Time
	meter   *queries.Meter
	seed    int64
}

func newSender(ctx context.Context, subject traffic.Subject, p pace, seed int64) (*sender, error) {
	subject.Duration = p.duration + planLife
	s := &sender{Subject: &subject, pace: p, seed: seed}
	branch, err := s.Env.Database(ctx, s.Access)
	if err == nil {
		s.meter, err = queries.Open(ctx, branch)
	}
	if err == nil {
		err = s.renew(ctx)
	}
	return s, err
}

// renew compiles a plan whose credentials outlast a run that begins now.
func (s *sender) renew(ctx context.Context) error {
	if time.Since(s.planned) < planLife {
		return nil
	}
	plan, err := s.compile(ctx, s.seed)
	switch {
	case err != nil:
		return err
	case s.plan != nil && digest(plan) != digest(s.plan):
		return fault.NoLoad.New("what can be sent has changed during the run").Then("Run it again.")
	}
	s.plan, s.planned = plan, time.Now()
	return nil
}

func (s *sender) compile(ctx context.Context, seed int64) (*traffic.Plan, error) {
	if s.profile == Scenarios {
		return s.Scenarios(ctx, seed)
	}
	return s.Mix(ctx, seed)
}

func (s *sender) rate() float64 { return s.plan.Rate * s.scale }

func (s *sender) request(plan *traffic.Plan) *load.RunRequest {
	return &load.RunRequest{Targets: plan.Targets, Journeys: plan.Journeys, Concurrency: s.concurrency, Timeout: time.Duration(s.Access.Load.Timeout)}
}

// as reports the plugin's progress under another name.
func as(ctx context.Context, phase string) context.Context {
	return sdk.WithProgress(ctx, func(p sdk.Progress) { sdk.Report(ctx, sdk.Progress{Phase: phase, Done: p.Done, Total: p.Total}) })
}

// sendFor returns its measurements with errUnanswered too.
func (s *sender) sendFor(ctx context.Context, duration time.Duration, seed int64) (*load.Measurements, error) {
	if err := s.renew(ctx); err != nil {
		return nil, err
	}
	req := s.request(s.plan)
	req.Rate, req.Duration, req.Seed = s.rate(), duration, seed
	seen, err := s.Send(ctx, req)
	if err != nil {
		return nil, err
	}
	if seen.Abandoned {
		return seen, errUnanswered
	}
	return seen, s.stillAnswers(ctx, seen)
}

// stillAnswers asks once more where a run ended in silence, which may have begun too late to pass error_rate.
func (s *sender) stillAnswers(ctx context.Context, seen *load.Measurements) error {
	if unanswered(seen.Total) == 0 {
		return nil
	}
	req := s.request(s.plan)
	req.Journeys, req.Count = req.Journeys[:min(len(req.Journeys), 2)], 1
	last, err := s.Send(as(ctx, "checking that it still answers"), req)
	if err == nil && last.Total.Count > 0 && unanswered(last.Total) == last.Total.Count {
		return errUnanswered
	}
	return err
}

func unanswered(t load.Tally) int64 { return failed(t, load.TimedOut) + failed(t, load.NoAnswer) }

func failed(t load.Tally, cause load.Cause) (n int64) {
	for _, failure := range t.Failures {
		if failure.Cause == cause {
			n += failure.Count
		}
	}
	return n
}

// warmUp has another seed, so that it does not leave just the run's own answers in a cache.
func (s *sender) warmUp(ctx context.Context) (*load.Measurements, error) {
	return s.sendFor(as(ctx, "warming up"), s.pace.warmUp(), ^s.seed)
}

// timed makes the run that counts.
func (s *sender) timed(ctx context.Context) (seen *load.Measurements, ran []database.StatementTotal, err error) {
	ran, err = s.meter.During(ctx, func() (err error) {
		seen, err = s.sendFor(ctx, s.duration, s.seed)
		return err
	})
	return seen, ran, err
}
