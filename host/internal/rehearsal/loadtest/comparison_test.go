package loadtest

import (
	"strings"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/queries"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/traffic"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

func TestQueriesThatWereNotComparedAreNoPass(t *testing.T) {
	type costs = map[string]*queries.Cost
	one, many := &queries.Cost{Queries: 1}, &queries.Cost{Queries: 9}
	for name, c := range map[string]struct {
		measuresBase  bool
		before, after costs
		want, says    string
	}{
		"the base does not start": {true, nil, costs{"a": one}, "unverified", "it is down"},
		"no base was asked for":   {false, nil, costs{"a": one}, "pass", "it is down"},
		"no extension":            {true, nil, nil, "pass", ""},
		"a new route":             {true, costs{"a": one, "b": nil}, costs{"a": one, "b": many}, "pass", "no count of queries on main for: b"},
		"one that timed out":      {false, costs{"a": one, "b": one}, costs{"a": one, "b": nil}, "unverified", "could not be here, for: b"},
		"a scenario's loop":       {true, costs{"scenario a": one}, costs{"scenario a": many}, "fail queries_increased", "It makes 9 queries each time"},
	} {
		m, test := &verdict.Measurements{}, &Test{Base: &git.Base{Name: "main"}, MeasuresBase: c.measuresBase}
		(&comparison{Test: test, trial: &trial{costs: c.after}, base: &baseline{Costs: c.before}}).judgeQueries(m, "it is down")
		said := m.Summary + strings.Join(m.Gaps, " ")
		for _, finding := range m.Findings {
			said += finding.Title
		}
		if got := outcome(m); got != c.want || !strings.Contains(said, c.says) {
			t.Errorf("%s: got %q, saying %q", name, got, said)
		}
	}
}

func TestWithoutTheExtensionTheRunIsSentAndNothingIsCounted(t *testing.T) {
	s := &sender{meter: &queries.Meter{Unavailable: "Postgres lacks it"}, plan: &traffic.Plan{Journeys: []load.Journey{{Name: "a"}}}}
	if costs, err := s.costs(t.Context()); costs != nil || err != nil {
		t.Errorf("got %v, %v", costs, err)
	}
	sent := 0
	if ran, err := s.meter.During(t.Context(), func() error { sent++; return nil }); sent != 1 || ran != nil || err != nil {
		t.Errorf("it sent %d times, and gave %v, %v", sent, ran, err)
	}
}

func TestABaseThatWasMeasuredLateGivesOnlyItsCosts(t *testing.T) {
	c := &comparison{Test: &Test{Base: &git.Base{Name: "main"}}, change: &sender{plan: &traffic.Plan{}}}
	counted, seen := &trial{costs: map[string]*queries.Cost{"GET /": {}}}, sampled(100, func() float64 { return 900 })
	late := *seen
	late.Lag.P50 = 800 * milli
	if err := c.adopt(c.baselineOf(counted), &late); !fault.NoRelease.Is(err) || c.timed() || len(c.base.Costs) != 1 {
		t.Errorf("a late run gave %v, %+v", err, c.base)
	}
	if err := c.adopt(c.baselineOf(counted), seen); err != nil || !c.timed() {
		t.Errorf("a punctual one gave %v", err)
	}
	if err := c.adopt(c.baselineOf(counted), &late); err == nil || !c.timed() {
		t.Errorf("a late one after it gave %v, %+v", err, c.base)
	}
}

func TestAnIncreaseThatLatenessExplainsNeitherFailsNorPasses(t *testing.T) {
	for want, found := range map[string][]increase{"pass": nil, "unverified": {{"a", 10, 100, true}}, "fail p95_increased": {{"a", 10, 100, false}}} {
		m := &verdict.Measurements{}
		if tellIncreases(m, found, "main", 0.2); outcome(m) != want {
			t.Errorf("got %q, want %q", outcome(m), want)
		}
	}
}

func TestAScenarioHoldsItsPlaceThroughItsStepsAndWaits(t *testing.T) {
	plan := &traffic.Plan{Journeys: []load.Journey{{Name: "buy", Script: &load.Script{Actions: []load.Action{{Pause: time.Second}}}}}}
	seen := &load.Measurements{Total: load.Tally{Latency: load.Latency{P95: 100 * milli}}, Journeys: []load.Tally{{Name: "buy", Latency: load.Latency{P95: 500 * milli}}}}
	if got := stay(plan, seen); got != 1500*milli {
		t.Errorf("got %s", got)
	}
}

func TestARunAnswersOnlyForTheViolationsThatItAddsTo(t *testing.T) {
	violating := func(rows int64) *verdict.Measurements {
		m := &verdict.Measurements{}
		if rows > 0 {
			m.Find(policy.InvariantBroken, "no_orphans", rows, "It returned rows", "")
		}
		return m
	}
	for rows, want := range map[[2]int64]policy.Rule{{0, 1}: policy.InvariantBroken, {2, 3}: policy.InvariantBroken, {2, 2}: policy.AlreadyBroken} {
		m := &verdict.Measurements{}
		if blame(m, violating(rows[0]), violating(rows[1])); len(m.Findings) != 1 || m.Findings[0].Rule != want {
			t.Errorf("%v: got %+v", rows, m.Findings)
		}
	}
}
