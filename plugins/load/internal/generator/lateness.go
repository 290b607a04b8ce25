package generator

import (
	"runtime/metrics"
	"time"
)

const (
	// Workers are the bottleneck if some wait for the processor at busyLooks of looks looks.
	looks     = 20
	busyLooks = 16
	// maxGroups bounds the work of one look, however many arrivals have come due since the last.
	maxGroups = 64
)

// lateness finds how late the generator itself is for each arrival. That has two parts: how late it
// read the clock, and how much of the backlog grew while answers waited for the generator to read them.
type lateness struct {
	*run

	// noted counts the arrivals that have been given their lag, and planned is when the clock was to be read.
	noted   int64
	planned time.Duration

	// swamped says that some worker could go on, if it had the processor.
	swamped      func() bool
	looked, busy int
	// backlog is the oldest waiting arrival's age at the last reckoning, and own is the generator's part of it.
	backlog, own time.Duration
}

func newLateness(r *run) *lateness {
	runnable := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
	return &lateness{run: r, swamped: func() bool {
		metrics.Read(runnable)
		return runnable[0].Value.Uint64() > 0
	}}
}

func (l *lateness) expect(next time.Duration) { l.planned = next }

func (l *lateness) note(now time.Duration) {
	l.weighBacklog(now)
	due := l.dueBefore(min(now+1, l.end()))
	for size := (due-l.noted)/maxGroups + 1; l.noted < due; {
		n := min(size, due-l.noted)
		l.book.AddLag(max(now-max(l.dueAt(l.noted), l.planned), l.own), n)
		l.noted += n
	}
}

func (l *lateness) weighBacklog(now time.Duration) {
	oldest := l.taken.Load()
	if oldest >= l.noted { // all that was due at the last look has been taken
		l.looked, l.busy, l.backlog, l.own = 0, 0, 0, 0
		return
	}
	if l.swamped() {
		l.busy++
	}
	if l.looked++; l.looked < looks {
		return
	}
	backlog := now - l.dueAt(oldest)
	if l.busy >= busyLooks {
		l.own += max(backlog-l.backlog, 0)
	}
	l.looked, l.busy, l.backlog, l.own = 0, 0, backlog, min(l.own, backlog)
}
