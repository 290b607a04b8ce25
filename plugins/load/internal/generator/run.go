package generator

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// minSilence keeps a short timeout from ending a run at a stall that it should measure.
const minSilence = 5 * time.Second

// A run's times count from its start.
type run struct {
	*plan

	started time.Time
	// ends is the time from which nothing comes due. Whoever moves it signals stopped.
	ends    atomic.Int64
	stopped chan struct{}
	// taken counts the arrivals that have been begun or given up. All that waits is the gap between it and the clock.
	taken, begun atomic.Int64
	// silentSince is when the first request since the last answer failed, or 0.
	silentSince atomic.Int64
	abandoned   atomic.Bool
}

func newRun(p *plan) *run {
	r := &run{plan: p, started: time.Now(), stopped: make(chan struct{}, 1)}
	if r.ends.Store(int64(p.Duration)); p.Count > 0 {
		r.ends.Store(math.MaxInt64)
	}
	return r
}

func (r *run) now() time.Duration { return time.Since(r.started) }
func (r *run) end() time.Duration { return time.Duration(r.ends.Load()) }

// stop says whether it cut the schedule short.
func (r *run) stop() bool {
	end, now := r.end(), r.now()
	if now >= end || !r.ends.CompareAndSwap(int64(end), int64(now)) {
		return false
	}
	select {
	case r.stopped <- struct{}{}:
	default:
	}
	return true
}

// heard abandons the run once requests have long ended with no answer.
func (r *run) heard(answered bool, now time.Duration) {
	if answered {
		r.silentSince.Store(0)
	} else if since := time.Duration(r.silentSince.Load()); since == 0 {
		r.silentSince.Store(int64(now))
	} else if now-since >= max(r.Timeout, minSilence) && r.stop() {
		r.abandoned.Store(true)
	}
}

// oneByOne makes the journeys in turn, each as soon as the last has ended.
func (r *run) oneByOne(ctx context.Context) {
	w := r.newWorker()
	for arrival := range int64(r.Count) * int64(len(r.journeys)) {
		now := r.now()
		if ctx.Err() != nil || now >= r.end() {
			break
		}
		r.taken.Add(1)
		w.arrive(arrival, now)
	}
	r.stop()
}

func (r *run) measurements() *load.Measurements {
	m := r.book.Measurements()
	m.Started, m.Took, m.Due, m.Begun, m.Abandoned = r.started, r.end(), r.taken.Load(), r.begun.Load(), r.abandoned.Load()
	return m
}
