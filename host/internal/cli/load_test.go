package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/figure"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/loadtest"
)

func TestAStallShowsInAPlotOfAnyWidth(t *testing.T) {
	r := &loadtest.Report{Routes: make([]figure.Route, 1), Seconds: 24, Limit: 250}
	for i := range 240 {
		r.Timeline = append(r.Timeline, figure.Slice{Start: float64(100 * i), Requests: figure.Requests{Count: 5, P95: 20}})
	}
	r.Timeline[121].P95, r.Timeline[239].Errors = 990, 1
	const want = `p95 over time, ┄ is its limit
  1.00s ┤          █
        │          █
        │          █
        │          █
  500ms ┤          █
        │┄┄┄┄┄┄┄┄┄┄█┄┄┄┄┄┄┄┄┄
        │          █
        │▂▂▂▂▂▂▂▂▂▂█▂▂▂▂▂▂▂▂▂
      0 └────────────────────
 errors                     ×
         0s               24s

`
	if got := plot(r, 30, false); got != want {
		t.Errorf("got\n%s", got)
	}
	for width := 30; width < 200; width++ {
		drawn := plot(r, width, false)
		for line := range strings.Lines(drawn) {
			if len([]rune(line)) > width || !strings.Contains(drawn, "█") {
				t.Fatalf("at %d columns:\n%s", width, drawn)
			}
		}
	}
}

func TestANarrowTableKeepsWhatMattersMost(t *testing.T) {
	routes := []figure.Route{{
		Name: "GET /organisations/{org}/orders/{id}", Requests: figure.Requests{Count: 12000, P95: 12},
		Cost: &figure.Cost{Queries: 21, Blocks: 60}, BaseCost: &figure.Cost{Queries: 1, Blocks: 60},
	}}
	for width, want := range map[int]string{
		120: "ROUTE SENT ERRORS P50 P95 P99 QUERIES BLOCKS|GET /organisations/{org}/orders/{id} 12000 0 0.0ms 12.0ms 0.0ms 1 → 21 60",
		60:  "ROUTE SENT ERRORS P95 QUERIES|GET /organisations/{org}/or… 12000 0 12.0ms 1 → 21",
		30:  "ROUTE ERRORS P95|GET /organisa… 0 12.0ms",
	} {
		rows := routeRows(routes, width)
		if got := strings.Join(rows[0], " ") + "|" + strings.Join(rows[1], " "); got != want {
			t.Errorf("at %d columns: %s", width, got)
		}
	}
}

func TestALogGetsEachPhaseAndNotEachSecond(t *testing.T) {
	var lines []string
	report := thinned(func(line string) { lines = append(lines, line) }, time.Hour)
	for _, message := range []string{"starting", "warming up 1%", "warming up 50%", "sending 1%", "sending 2%", "done"} {
		report(message)
	}
	if got := strings.Join(lines, ", "); got != "starting, warming up 1%, sending 1%, done" {
		t.Errorf("got %q", got)
	}
}
