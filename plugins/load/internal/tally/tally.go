// Package tally counts a run's requests, in memory that does not grow with their number.
package tally

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// An Outcome is a request's or a journey's. Its times count from the run's start.
type Outcome struct {
	Due, Ended time.Duration
	// Failure has no Cause if it went well, and never a Count.
	Failure load.Failure
}

// Failed says that it did not go well.
func (o Outcome) Failed() bool { return o.Failure.Cause != "" }

type count struct {
	all, errors int64
	times       histogram
}

func (c *count) add(o Outcome) {
	c.times.add(o.Ended-o.Due, 1)
	if c.all++; o.Failed() {
		c.errors++
	}
}

// A Line is a route's or a journey's place in a Book.
type Line struct {
	count

	name     string
	failures map[load.Failure]int64
}

func (l *Line) add(o Outcome) {
	if l.count.add(o); o.Failed() {
		if l.failures == nil {
			l.failures = map[load.Failure]int64{}
		}
		l.failures[o.Failure]++
	}
}

func (l *Line) result() load.Tally {
	t := load.Tally{Name: l.name, Count: l.all, Errors: l.errors, Latency: l.times.full()}
	for failure, n := range l.failures {
		failure.Count = n
		t.Failures = append(t.Failures, failure)
	}
	slices.SortFunc(t.Failures, func(a, b load.Failure) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Status, b.Status), cmp.Compare(a.Where, b.Where))
	})
	return t
}

// A Book is one run's. Once its lines are made, it is safe for concurrent use.
type Book struct {
	routes, journeys []*Line

	mu       sync.Mutex
	total    Line
	lag      histogram
	timeline timeline
}

// Route returns the line of that name, which steps may share.
func (b *Book) Route(name string) *Line {
	if i := slices.IndexFunc(b.routes, func(l *Line) bool { return l.name == name }); i >= 0 {
		return b.routes[i]
	}
	b.routes = append(b.routes, &Line{name: name})
	return b.routes[len(b.routes)-1]
}

// Journey adds a line.
func (b *Book) Journey(name string) *Line {
	b.journeys = append(b.journeys, &Line{name: name})
	return b.journeys[len(b.journeys)-1]
}

// AddRequest counts one under its route, in the total and on the timeline.
func (b *Book) AddRequest(route *Line, o Outcome) {
	b.mu.Lock()
	defer b.mu.Unlock()
	route.add(o)
	b.total.add(o)
	b.timeline.at(o.Due).add(o)
}

// AddJourney counts an arrival that has ended.
func (b *Book) AddJourney(journey *Line, o Outcome) {
	b.mu.Lock()
	defer b.mu.Unlock()
	journey.add(o)
}

// AddLag counts arrivals for which the generator was that late.
func (b *Book) AddLag(lag time.Duration, arrivals int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lag.add(lag, arrivals)
}

// SoFar is of all the requests that have ended.
func (b *Book) SoFar() (requests, errors int64, p95 time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.total.all, b.total.errors, b.total.times.at(95)
}

// Measurements has the lines in the order in which they were made.
func (b *Book) Measurements() *load.Measurements {
	b.mu.Lock()
	defer b.mu.Unlock()
	m := &load.Measurements{Lag: b.lag.full(), Total: b.total.result(), Timeline: b.timeline.result(b.total.all)}
	for _, l := range b.routes {
		m.Routes = append(m.Routes, l.result())
	}
	for _, l := range b.journeys {
		m.Journeys = append(m.Journeys, l.result())
	}
	return m
}
