package generator

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/load/internal/tally"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// crowdedTick is how often the clock is read while no worker is free, as each then takes its next arrival by itself.
const crowdedTick = 5 * time.Millisecond

// A crew is a run's workers, of which there are only as many as have been needed at once.
type crew struct {
	*run

	hired int
	// handed leads to the workers that are idle.
	handed  chan int64
	idle    atomic.Int64
	working sync.WaitGroup
}

// keepSchedule returns when every arrival has ended. It never waits for a worker, so its own lateness is the generator's.
func (r *run) keepSchedule(ctx context.Context) {
	c := &crew{run: r, handed: make(chan int64, r.Concurrency)}
	defer c.working.Wait()
	defer close(c.handed)
	late, timer := newLateness(r), time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.stopped:
		case <-timer.C:
		}
		now := r.now()
		late.note(now)
		c.dispatch(ctx, now)
		next, end := r.dueAt(r.taken.Load()), r.end()
		if next >= end && now >= end {
			return
		}
		if next <= now {
			next = now + crowdedTick
		} else {
			next = min(next, end)
		}
		late.expect(next)
		timer.Reset(next - r.now())
	}
}

// dispatch gives out what is due, for as long as there are workers.
func (c *crew) dispatch(ctx context.Context, now time.Duration) {
	c.expire(now)
	for c.idle.Load() > 0 || c.hired < c.Concurrency {
		arrival, ok := c.take(now)
		if !ok {
			return
		}
		if c.idle.Load() > 0 {
			c.idle.Add(-1)
		} else {
			c.hired++
			c.working.Go(func() { c.work(ctx) })
		}
		c.handed <- arrival
	}
}

func (c *crew) work(ctx context.Context) {
	w := c.newWorker()
	for arrival := range c.handed {
		for ok := true; ok && ctx.Err() == nil; {
			w.arrive(arrival, c.dueAt(arrival))
			now := c.now()
			c.expire(now)
			arrival, ok = c.take(now)
		}
		c.idle.Add(1)
	}
}

// take claims the next arrival, if it was due by then.
func (r *run) take(by time.Duration) (arrival int64, ok bool) {
	for {
		arrival = r.taken.Load()
		if due := r.dueAt(arrival); due > by || due >= r.end() {
			return 0, false
		}
		if r.taken.CompareAndSwap(arrival, arrival+1) {
			return arrival, true
		}
	}
}

// expire counts the arrivals that have timed out unsent.
func (r *run) expire(now time.Duration) {
	for {
		arrival, ok := r.take(now - r.Timeout)
		if !ok {
			return
		}
		j, due := r.journeyOf(arrival), r.dueAt(arrival)
		o := tally.Outcome{Due: due, Ended: due + r.Timeout, Failure: load.Failure{Cause: load.TimedOut}}
		r.book.AddRequest(j.steps[0].line, o)
		r.book.AddJourney(j.line, o)
	}
}
