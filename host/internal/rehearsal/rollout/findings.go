package rollout

import (
	"fmt"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/migration"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/traffic"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

const inTwoSteps = "Release code that does without it first, and change the schema in a later release."

// observed is all that the previous release was seen to do.
type observed struct {
	rate            float64
	unsafe, unswept []traffic.Omission
	// usual is the lead-in, and during the traffic that met the migrations.
	usual, during *load.Measurements
	applied       bool
	// before and after are the sweeps'. A route may be there twice.
	before, after []load.Tally
}

func (o *observed) measure(m *verdict.Measurements, p policy.Policy) {
	o.findStall(m, p)
	ailing, broken := faultsOf(slices.Concat(o.usual.Routes, o.before)), faultsOf(o.after)
	var failed int64
	for name, faults := range faultsOf(o.during.Routes).All() {
		if _, already := ailing.Get(name); already {
			continue
		}
		failed += faults.count
		if _, still := broken.Get(name); !still {
			m.Find(policy.FailedUnderLoad, name, faults.count, fmt.Sprintf("%s failed while the migrations ran, with %s", text.Count(int(faults.count), "request"), faults.how),
				"Shorten the locks. If a prepared statement's result changed its type, name the columns in place of *, or have the application try again.")
		}
	}
	m.Measure("requests_during_migration", float64(o.during.Total.Count), "requests")
	m.Measure("requests_failed_during_migration", float64(failed), "requests")
	m.Say("Under %.0f requests a second to the previous release, the longest stall was %s, and %d of %d failed.", o.rate, migration.Time(o.during.Total.Latency.Max), failed, o.during.Total.Count)
	if o.applied {
		o.findBreaks(m, ailing, broken)
	}
	for _, omission := range slices.Concat(o.unsafe, o.unswept) {
		m.Evidence = append(m.Evidence, verdict.Reference{Kind: "route_not_tried", Name: omission.Name, Detail: omission.Why})
	}
}

// findStall holds against the migrations only what is beyond the application's usual worst, and the generator's own.
func (o *observed) findStall(m *verdict.Measurements, p policy.Policy) {
	stall, warn, fail := o.during.Total.Latency.Max, time.Duration(p.LockWarn), time.Duration(p.LockFail)
	theirs := stall - max(o.usual.Total.Latency.Max, o.during.Lag.Max)
	m.Metrics = append(m.Metrics, verdict.Metric{Name: "longest_stall", Value: float64(stall.Milliseconds()), Unit: "ms", Threshold: new(float64(fail.Milliseconds()))})
	if stall > fail && theirs <= warn {
		m.Gaps = append(m.Gaps, "requests wait as long with no migration, or the generator fell behind, so the stall cannot be judged. Lower load.scale, or use a quieter machine")
	}
	if theirs <= warn {
		return
	}
	worst := slices.MaxFunc(o.during.Routes, func(a, b load.Tally) int { return int(a.Latency.Max - b.Latency.Max) })
	waited := migration.Time(stall)
	if slices.ContainsFunc(worst.Failures, func(f load.Failure) bool { return f.Cause == load.TimedOut }) {
		waited = "at least " + waited
	}
	m.Findings = append(m.Findings, verdict.Finding{
		Rule: policy.Stalled, Where: worst.Name, Count: 1, Mild: theirs <= fail, Title: "A request waited " + waited + " while the migrations ran",
		Fix: "Shorten the lock that blocks it, and set lock_timeout, so that a migration which waits for a lock does not hold up the requests behind it.",
	})
}

func (o *observed) findBreaks(m *verdict.Measurements, ailing, broken byRoute) {
	breaks, before, after := 0, succeeded(o.before), succeeded(o.after)
	for name, faults := range broken.All() {
		if _, already := ailing.Get(name); !already {
			breaks++
			m.Find(policy.OldCodeBreaks, name, faults.count, "On the new schema, the previous release gives "+faults.how, inTwoSteps)
		}
	}
	for name, faults := range ailing.All() {
		m.Evidence = append(m.Evidence, verdict.Reference{Kind: "route_not_tried", Name: name, Detail: "it gave " + faults.how + " before the migrations"})
	}
	worked := 0
	for _, name := range before {
		if slices.Contains(after, name) {
			worked++
		} else if _, found := broken.Get(name); !found {
			m.Findings = append(m.Findings, verdict.Finding{
				Rule: policy.OldCodeBreaks, Where: name, Count: tries, Mild: true, Title: "It succeeded before the migrations, and gives only a 4xx after them",
				Fix: "Unless the mix deleted its rows or its credential expired, look for an error of the database's that is answered as the caller's.",
			})
		}
	}
	switch {
	case breaks > 0:
		m.Say("On the new schema it fails on %s.", text.Count(breaks, "route"))
	case worked == 0:
		m.Gaps = append(m.Gaps, "no route of the previous release succeeded both before and after the migrations, so nothing shows that it survives them")
	default:
		m.Say("On the new schema it still answers %s.", text.Count(worked, "route"))
	}
}

func succeeded(routes []load.Tally) (names []string) {
	for _, route := range routes {
		if route.Errors < route.Count && !slices.Contains(names, route.Name) {
			names = append(names, route.Name)
		}
	}
	return names
}

// faults are the failures that are the application's. A 4xx is none, since the mix may have deleted a row that it asks for.
type faults struct {
	count int64
	how   string
}

type byRoute = schema.Ordered[faults]

func faultsOf(routes []load.Tally) (all byRoute) {
	for _, route := range routes {
		for _, failure := range route.Failures {
			how := map[load.Cause]string{load.TimedOut: "no answer in time", load.NoAnswer: "a broken connection"}[failure.Cause]
			if failure.Cause == load.BadStatus && failure.Status >= 500 {
				how = fmt.Sprint("a ", failure.Status)
			}
			if how == "" {
				continue
			}
			i := slices.IndexFunc(all, func(other schema.Entry[faults]) bool { return other.Name == route.Name })
			if i < 0 {
				i, all = len(all), append(all, schema.Entry[faults]{Name: route.Name, Value: faults{how: how}})
			}
			all[i].Value.count += failure.Count
		}
	}
	return all
}
