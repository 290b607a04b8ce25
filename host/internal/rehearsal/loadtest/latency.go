package loadtest

import (
	"context"
	"errors"
	"fmt"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
)

// judgeLatency believes an increase only once it has been measured again, and the base too where that may be started.
func (c *comparison) judgeLatency(ctx context.Context, m *verdict.Measurements, allowed float64) error {
	s := c.change
	suspected, judged, rare := increases(c.base.Routes, c.trial.seen, allowed)
	switch {
	case judged == 0 && s.profile != Smoke:
		m.Gaps = append(m.Gaps, fmt.Sprintf("the threshold p95_increase was not judged, since that takes %d answered requests here and on the base; raise load.duration", fewestSamples))
	case judged == 0:
		m.Say("It has too few requests for p95_increase.")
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
	tellIncreases(m, confirmed(suspected, found), c.Base.Name, allowed)
	return nil
}

func tellIncreases(m *verdict.Measurements, found []increase, base string, allowed float64) {
	if len(found) == 0 {
		m.Say("A higher p95 did not recur in a second run, and was taken for noise.")
	}
	var doubted []string
	for _, one := range found {
		if one.late {
			doubted = append(doubted, routeName(one.route))
			continue
		}
		m.Find(policy.SlowerRoute, routeName(one.route), 1,
			fmt.Sprintf("Its p95 is %s or more in two runs, and is %s on %s. It may rise by %s", Millis(one.after), Millis(one.before), base, percent(allowed)),
			"Look at its queries, and at what else the change has it do for each request.")
	}
	if len(doubted) > 0 {
		m.Gaps = append(m.Gaps, "the generator could not keep up, which may be why p95 rose in two runs for "+some(doubted)+"; try again when this machine is less busy")
	}
}
