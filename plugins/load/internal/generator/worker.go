package generator

import (
	"math/rand/v2"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/load/internal/tally"
	"github.com/greenroom-dev/greenroom/plugins/load/internal/wire"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// A worker makes one journey at a time.
type worker struct {
	*run

	// random is seeded anew for each arrival, so that it does not matter which worker takes it.
	random *rand.Rand
	source rand.PCG
	// answer is that of the last request sent, if that was answered.
	answer   wire.Answer
	answered bool
	// sent says that some of this arrival has gone out.
	sent bool
}

func (r *run) newWorker() *worker {
	w := &worker{run: r}
	w.random = rand.New(&w.source)
	return w
}

func (w *worker) arrive(arrival int64, due time.Duration) {
	w.source.Seed(w.offset, uint64(arrival)*goldenStep)
	w.sent = false
	j := w.journeyOf(arrival)
	w.book.AddJourney(j.line, w.travel(j, due))
}

// send fills in w.answer, unless the outcome is a failure.
func (w *worker) send(to *wire.Target, req *wire.Request, due time.Duration) tally.Outcome {
	if !w.sent {
		w.sent = true
		w.begun.Add(1)
	}
	// One that waited for its turn is still heard out, though it then counts as timed out. Hanging up
	// on it would free its place while the application works on, and so exceed the concurrency.
	now := w.now()
	deadline := max(due, min(now, w.end())) + w.Timeout
	err := to.Exchange(req, &w.answer, w.started.Add(now), w.started.Add(deadline))
	o := tally.Outcome{Due: due, Ended: w.now()}
	w.answered = err == nil
	w.heard(w.answered, o.Ended)
	if o.Ended-due >= w.Timeout {
		o.Failure.Cause = load.TimedOut
	} else if err != nil {
		o.Failure.Cause = load.NoAnswer
	}
	return o
}
