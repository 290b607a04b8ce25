package send

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/api/jq"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// Wait asks for a request to be repeated until its answer meets a condition.
type Wait struct {
	Until        string `json:"waitUntil,omitempty" doc:"jq condition; a read is resent until it holds"`
	TimeoutSecs  int    `json:"timeoutSecs,omitzero" min:"1" max:"300" doc:"Of waitUntil"`
	IntervalSecs int    `json:"intervalSecs,omitzero" min:"1" max:"60"`
}

// A Poller is a Wait whose condition compiles.
type Poller struct {
	until             *jq.Filter
	timeout, interval time.Duration
}

// Compile returns nil where there is no condition.
func (w Wait) Compile() (*Poller, error) {
	if w.Until == "" {
		return nil, nil
	}
	until, err := CompileFilter(w.Until, "waitUntil")
	return &Poller{until, time.Duration(cmp.Or(w.TimeoutSecs, 60)) * time.Second, time.Duration(cmp.Or(w.IntervalSecs, 2)) * time.Second}, err
}

// A Poll says how the waiting went.
type Poll struct {
	Attempts  int   `json:"attempts"`
	Satisfied bool  `json:"satisfied"`
	ElapsedMs int64 `json:"elapsedMs"`
	// Error says why the last attempt could not be judged, or could not be made.
	Error string `json:"error,omitempty"`
}

// Describe says, for an approval, how a request would be repeated. It refuses one that could change something.
func (poller *Poller) Describe(p *Prepared) (string, error) {
	if p.Writes {
		return "", fault.InvalidArgument.New("waitUntil resends the request, and this one could change something").
			At("waitUntil").Then("Send it once, then wait on a request that only reads.")
	}
	return fmt.Sprintf("every %s, for up to %s, until %s", poller.interval, poller.timeout, text.Line(poller.until.String(), 200)), nil
}

// Poll sends an approved request until the condition holds or the time is up, and returns the
// last answer. A server that is not up yet is waited for too. run has the condition's $vars.
func (t *Trip) Poll(ctx context.Context, p *Prepared, poller *Poller, run func() jsontext.Value) (*Outcome, *Poll, error) {
	if _, err := poller.Describe(p); err != nil {
		return nil, nil, err
	}
	var last *Outcome
	poll, start := &Poll{}, time.Now()
	for {
		outcome, err := t.Exchange(ctx, p)
		again := fault.Unreachable.Is(err) || fault.TimedOut.Is(err)
		if err == nil || again {
			poll.Attempts++
		}
		if err == nil {
			last = outcome
			poll.Satisfied, err = t.holds(ctx, poller.until.With(outcome.Variables(run)), outcome)
			again = !poll.Satisfied && !errors.Is(err, jq.ErrStopped)
		}
		if !again || time.Since(start)+poller.interval > poller.timeout {
			return t.finish(last, poll, start, err)
		}
		t.Caller.Report("attempt %d did not meet waitUntil", poll.Attempts)
		if err := t.Pause(ctx, poller.interval); err != nil {
			return nil, nil, err
		}
	}
}

func (t *Trip) finish(last *Outcome, poll *Poll, start time.Time, err error) (*Outcome, *Poll, error) {
	if last == nil {
		return nil, nil, err
	}
	if poll.ElapsedMs = time.Since(start).Milliseconds(); err != nil {
		poll.Error = t.Host.Redactor.String(t.Explain(err).Error())
	}
	return last, poll, nil
}

func (t *Trip) holds(ctx context.Context, condition *jq.Filter, outcome *Outcome) (bool, error) {
	if err := outcome.Body.JSONError(); err != nil && !strings.Contains(condition.String(), "$") {
		return false, err
	}
	return t.pipeline.JQ.Holds(ctx, condition, outcome.JSON())
}
