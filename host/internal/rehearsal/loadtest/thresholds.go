package loadtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// The generator has not kept up once it is this late for half of its arrivals, or for a twentieth of them.
const (
	usualLag = 50 * time.Millisecond
	worstLag = time.Second
)

func fellBehind(seen *load.Measurements) bool {
	return seen.Lag.P50 > usualLag || seen.Lag.P95 > worstLag
}

// fewestForP95 is the count below which a p95 is just the slowest request.
const fewestForP95 = 20

// holdToThresholds finds the routes and scenarios that are too slow, or fail too often.
// What the generator's own lateness could explain is a gap, and no finding.
func holdToThresholds(m *verdict.Measurements, seen *load.Measurements, l *project.LoadTest, p Profile) {
	if seen.Total.Count == 0 {
		m.Gaps = append(m.Gaps, "nothing was sent, since no request was due in so short a time at this rate")
		return
	}
	behind, limit := fellBehind(seen), time.Duration(l.Thresholds.P95)
	errorsOf := func(t load.Tally, name string) {
		counted := t.Errors
		if seen.Lag.Max > time.Duration(l.Timeout)/2 {
			counted -= failed(t, load.TimedOut)
		}
		switch most := *l.Thresholds.ErrorRate * float64(t.Count); {
		case float64(counted) > most:
			m.Find(policy.RouteErrors, name, t.Errors, fmt.Sprintf("%s of %d failed, and %s may: %s", percent(share(t.Errors, t.Count)), t.Count, percent(*l.Thresholds.ErrorRate), causes(t)),
				"Call `read_service_logs` for the cause.")
		case float64(t.Errors) > most:
			behind = true
		}
	}
	for _, t := range seen.Routes {
		errorsOf(t, routeName(t.Name))
		switch {
		case limit == 0 || t.Latency.P95 <= limit:
		case t.Latency.P95-seen.Lag.P95 <= limit:
			behind = true
		default:
			m.Findings = append(m.Findings, verdict.Finding{
				Rule: policy.SlowRoute, Where: routeName(t.Name), Count: 1, Mild: t.Count < fewestForP95 && t.Latency.P50 <= limit,
				Title: fmt.Sprintf("Its p95 is %s over %s, and may be %s", Millis(ms(t.Latency.P95)), text.Count(int(t.Count), "request"), l.Thresholds.P95),
				Fix:   "Look at the queries that took the most time, and at what the route waits for.",
			})
		}
	}
	if p == Scenarios {
		for _, t := range seen.Journeys {
			errorsOf(t, scenarioPrefix+verdict.Name(t.Name))
		}
	}
	if behind {
		m.Gaps = append(m.Gaps, fmt.Sprintf("the generator could not keep up: it was itself %s late at p95, so try again when this machine is less busy", Millis(ms(seen.Lag.P95))))
	}
}

// causes names the commonest, in words from a closed set.
func causes(t load.Tally) string {
	const most = 4
	var said []string
	for _, f := range slices.SortedStableFunc(slices.Values(t.Failures), func(a, b load.Failure) int { return cmp.Compare(b.Count, a.Count) }) {
		what := cmp.Or(map[load.Cause]string{
			load.BadStatus: fmt.Sprint("answered ", f.Status), load.TimedOut: "timed out", load.NoAnswer: "got no answer", load.Unmet: "failed an assertion",
		}[f.Cause], "failed")
		if f.Where != "" {
			what += " at " + text.Line(f.Where, 80)
		}
		said = append(said, fmt.Sprint(f.Count, " ", what))
	}
	return strings.Join(said[:min(len(said), most)], ", ")
}

func routeName(name string) string { return text.Line(name, 150) }

func share(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

func percent(share float64) string { return fmt.Sprintf("%.3g%%", 100*share) }

// Millis writes a latency in about three digits.
func Millis(ms float64) string {
	switch {
	case ms >= 999.5:
		return fmt.Sprintf("%.2fs", ms/1000)
	case ms >= 99.95:
		return fmt.Sprintf("%.0fms", ms)
	}
	return fmt.Sprintf("%.1fms", ms)
}
