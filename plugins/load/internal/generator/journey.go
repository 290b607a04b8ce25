package generator

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/load/internal/scenario"
	"github.com/greenroom-dev/greenroom/plugins/load/internal/tally"
	"github.com/greenroom-dev/greenroom/plugins/load/internal/wire"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

type journey struct {
	*load.Journey

	line  *tally.Line
	steps []*step
	// script is nil unless it is a scenario.
	script *scenario.Script
}

type step struct {
	*load.Step

	line     *tally.Line
	target   *wire.Target
	requests []*wire.Request
}

func (p *plan) compileJourney(from *load.Journey) (*journey, error) {
	if len(from.Steps) == 0 {
		return nil, errors.New("it has no step")
	}
	j := &journey{Journey: from, line: p.book.Journey(from.Name)}
	for i := range from.Steps {
		s, err := p.compileStep(&from.Steps[i])
		if err != nil {
			return nil, fmt.Errorf("step %d: %w", i+1, err)
		}
		j.steps = append(j.steps, s)
	}
	var err error
	if from.Script != nil {
		j.script, err = scenario.Compile(from)
	}
	return j, err
}

func (p *plan) compileStep(from *load.Step) (*step, error) {
	if from.Target < 0 || from.Target >= len(p.targets) {
		return nil, errors.New("its target is not among the plan's")
	}
	if len(from.Requests) == 0 {
		return nil, errors.New("it has no request")
	}
	s := &step{Step: from, line: p.book.Route(from.Route), target: p.targets[from.Target]}
	for i := range from.Requests {
		encoded, err := wire.Encode(&from.Requests[i])
		if err != nil {
			return nil, fmt.Errorf("request %d: %w", i+1, err)
		}
		s.requests = append(s.requests, encoded)
	}
	return s, nil
}

// travel makes one arrival's journey. Each step but the first is due when the one before it has ended.
func (w *worker) travel(j *journey, due time.Duration) tally.Outcome {
	if j.script != nil {
		return w.play(j, due)
	}
	last := tally.Outcome{Ended: due}
	for _, s := range j.steps {
		if last = w.perform(s, last.Ended); last.Failed() {
			break
		}
	}
	last.Due = due
	return last
}

// perform builds a step's request, sends it, checks its answer and counts it.
func (w *worker) perform(s *step, due time.Duration) tally.Outcome {
	o := w.send(s.target, s.requests[w.random.IntN(len(s.requests))], due)
	if !o.Failed() && !s.allows(w.answer.Status) {
		o.Failure = load.Failure{Cause: load.BadStatus, Status: w.answer.Status}
	}
	w.book.AddRequest(s.line, o)
	return o
}

func (s *step) allows(status int) bool {
	if len(s.Statuses) == 0 {
		return status < http.StatusBadRequest
	}
	return slices.Contains(s.Statuses, status)
}
