package loadtest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/figure"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/queries"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

const mostQueries = 5

// A Report is a run in full, for the command line. Times are in milliseconds.
type Report struct {
	// Routes has the worst first. A scenario is among them as a whole, and so is each route that it sends.
	Routes   []figure.Route `json:"routes,omitempty"`
	Timeline []figure.Slice `json:"timeline,omitempty"`
	Queries  []Query        `json:"queries,omitempty"`
	// Seconds is how long the Timeline is, and Limit is thresholds.p95.
	Seconds float64 `json:"seconds,omitzero"`
	Limit   float64 `json:"p95_limit_ms,omitzero"`
}

func figuresOf(count, errors int64, l load.Latency) figure.Requests {
	return figure.Requests{Count: count, Errors: errors, P50: ms(l.P50), P95: ms(l.P95), P99: ms(l.P99)}
}

func costOf(c *queries.Cost) *figure.Cost {
	if c == nil {
		return nil
	}
	return &figure.Cost{Queries: rounded(c.Queries), Blocks: rounded(c.Blocks)}
}

// A Query is one of those that took the most time. Its Text is only for a person.
type Query struct {
	ID    string  `json:"id"`
	Name  string  `json:"name"`
	Text  string  `json:"text,omitempty"`
	Calls int64   `json:"calls"`
	Time  float64 `json:"ms"`
}

// A trial is all that was measured of the change.
type trial struct {
	seen  *load.Measurements
	ran   []database.StatementTotal
	costs map[string]*queries.Cost
}

// ReportOf is for traffic that another check has sent.
func ReportOf(seen *load.Measurements) *Report {
	return (&trial{seen: seen}).report(nil, project.DefaultLoad(), Mix, false)
}

func (t *trial) report(base *baseline, l *project.LoadTest, p Profile, withText bool) *Report {
	r, tallies := &Report{Seconds: t.seen.Took.Seconds(), Limit: ms(time.Duration(l.Thresholds.P95))}, slices.Clone(t.seen.Routes)
	if p == Scenarios {
		for _, journey := range t.seen.Journeys {
			journey.Name = scenarioPrefix + journey.Name
			tallies = append(tallies, journey)
		}
	}
	base = cmp.Or(base, &baseline{})
	for _, tally := range slices.DeleteFunc(tallies, func(t load.Tally) bool { return t.Count == 0 }) {
		route := figure.Route{Name: routeName(tally.Name), Requests: figuresOf(tally.Count, tally.Errors, tally.Latency), Cost: costOf(t.costs[tally.Name]), BaseCost: costOf(base.Costs[tally.Name])}
		if before := base.Routes[tally.Name]; before.enough() {
			route.BaseP95 = new(before.p95())
		}
		r.Routes = append(r.Routes, route)
	}
	slices.SortStableFunc(r.Routes, func(a, b figure.Route) int {
		return cmp.Or(cmp.Compare(share(b.Errors, b.Count), share(a.Errors, a.Count)), cmp.Compare(b.P95, a.P95))
	})
	for _, slice := range t.seen.Timeline {
		r.Timeline = append(r.Timeline, figure.Slice{Start: ms(slice.Start), Requests: figuresOf(slice.Count, slice.Errors, slice.Latency)})
	}
	for _, s := range t.ran[:min(len(t.ran), mostQueries)] {
		query := Query{ID: strconv.FormatInt(s.ID, 10), Name: queries.Name(s), Calls: s.Calls, Time: ms(s.Time)}
		if withText {
			query.Text = text.Line(s.Text, 2000)
		}
		r.Queries = append(r.Queries, query)
	}
	return r
}

// Figure returns what a page draws of it, which has no query's text.
func (r *Report) Figure(title string) figure.Traffic {
	return figure.Traffic{Title: title, Routes: r.Routes, Timeline: r.Timeline, Seconds: r.Seconds, Limit: r.Limit}
}

// tellTotals gives the figures of the whole run.
func tellTotals(m *verdict.Measurements, seen *load.Measurements, asked float64, p Profile) {
	total, reached, unit := seen.Total, float64(seen.Begun)/max(seen.Took.Seconds(), 0.001), "requests"
	if m.Measure("requests", float64(total.Count), "requests"); total.Count == 0 {
		return
	}
	if p == Scenarios {
		unit = "scenarios"
	}
	m.Say("Sent %s in %s, at %s of %s %s a second: p50 %s, p95 %s, p99 %s, %s.", text.Count(int(total.Count), "request"), project.Duration(seen.Took.Round(time.Second/10)),
		queries.Figure(reached), queries.Figure(asked), unit, Millis(ms(total.Latency.P50)), Millis(ms(total.Latency.P95)), Millis(ms(total.Latency.P99)), text.Count(int(total.Errors), "error"))
	m.Measure("rate_asked", rounded(asked), unit+"/s")
	m.Measure("rate_reached", rounded(reached), unit+"/s")
	m.Measure("p50", ms(total.Latency.P50), "ms")
	m.Measure("p95", ms(total.Latency.P95), "ms")
	m.Measure("p99", ms(total.Latency.P99), "ms")
	m.Measure("error_rate", rounded(share(total.Errors, total.Count)), "share")
	m.Measure("generator_lag_p95", ms(seen.Lag.P95), "ms")
}

// tell puts the worst routes, the queries and the omissions on the first page of evidence, and the other routes after them.
func (r *Report) tell(m *verdict.Measurements, l *project.LoadTest, omissions []verdict.Reference) {
	const first = 8
	var routes, slowest []verdict.Reference
	for i, route := range r.Routes {
		detail := fmt.Sprintf("%s, %s; p50 %s, p95 %s, p99 %s", text.Count(int(route.Count), "request"), text.Count(int(route.Errors), "error"), Millis(route.P50), Millis(route.P95), Millis(route.P99))
		if route.BaseP95 != nil {
			detail += "; the base's p95 " + Millis(*route.BaseP95)
		}
		if route.Cost != nil {
			detail += fmt.Sprintf("; %s queries and %s blocks each", queries.Figure(route.Cost.Queries), queries.Figure(route.Cost.Blocks))
		}
		routes = append(routes, verdict.Reference{Kind: "route", Name: route.Name, Detail: detail})
		if i < first {
			m.Metrics = append(m.Metrics, metricsOf(route, r.Limit, l.Thresholds.ErrorRate)...)
		}
	}
	for _, query := range r.Queries {
		slowest = append(slowest, verdict.Reference{Kind: "query", Name: query.Name, Detail: fmt.Sprintf("%s in %s; queryid %s", Millis(query.Time), text.Count(int(query.Calls), "call"), query.ID)})
	}
	split := min(len(routes), first)
	m.Evidence = slices.Concat(m.Evidence, routes[:split], slowest, omissions, routes[split:])
}

func metricsOf(r figure.Route, limit float64, errorRate *float64) []verdict.Metric {
	metrics := []verdict.Metric{
		{Name: "p95 " + r.Name, Value: r.P95, Unit: "ms"},
		{Name: "error_rate " + r.Name, Value: rounded(share(r.Errors, r.Count)), Unit: "share", Threshold: errorRate},
	}
	if limit > 0 && !strings.HasPrefix(r.Name, scenarioPrefix) {
		metrics[0].Threshold = &limit
	}
	if r.Cost != nil {
		metrics = append(metrics, verdict.Metric{Name: "queries " + r.Name, Value: r.Cost.Queries, Unit: "per request"})
	}
	return metrics
}

func rounded(n float64) float64 { return math.Round(n*1e4) / 1e4 }

// Changed writes a cost, after the base's where that differs.
func Changed(before, after float64) string {
	if was, is := queries.Figure(before), queries.Figure(after); was != is {
		return was + " → " + is
	}
	return queries.Figure(after)
}
