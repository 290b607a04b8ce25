package loadtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/queries"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/traffic"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

const milli = time.Millisecond

// outcome is the native verdict, and then each finding's rule.
func outcome(m *verdict.Measurements) string {
	r := verdict.Judge(policy.Policy{}, m, nil)
	words := []string{r.Native}
	for _, finding := range r.Findings.Items {
		words = append(words, string(finding.Rule))
	}
	return strings.Join(words, " ")
}

func TestArgumentsLeaveASmokeSmallAndAnEasierRunKnown(t *testing.T) {
	l := project.DefaultLoad()
	l.Scale = 2
	for _, c := range []struct {
		given       Options
		inFlight    float64
		pace, eased string
	}{
		{Options{}, 0, "{smoke 10s 0.1 64}", "10s instead of 1m, scale 0.1 instead of 2"},
		{Options{Seconds: 600, Scale: 10}, 0, "{smoke 10s 0.1 64}", "10s instead of 1m, scale 0.1 instead of 2"},
		{Options{Seconds: 2, Scale: 0.05}, 0, "{smoke 2s 0.05 64}", "2s instead of 1m, scale 0.05 instead of 2"},
		{Options{Profile: Mix}, 100, "{mix 1m0s 2 64}", ""},
		{Options{Profile: Mix, Seconds: 61, Scale: 3, Concurrency: 200}, 10, "{mix 1m1s 3 200}", ""},
		{Options{Profile: Mix, Concurrency: 200}, 65, "{mix 1m0s 2 200}", "concurrency 200 instead of 64"},
		{Options{Profile: Mix, Seconds: 59, Scale: 10}, 0, "{mix 59s 10 64}", "59s instead of 1m"},
		{Options{Profile: Scenarios, Scale: 1, Concurrency: 63}, 0, "{scenarios 1m0s 1 63}", "scale 1 instead of 2, concurrency 63 instead of 64"},
	} {
		p := c.given.pace(l)
		if got, eased := fmt.Sprintf("{%s %s %g %d}", p.profile, p.duration, p.scale, p.concurrency), strings.Join(p.eased(l, c.inFlight), ", "); got != c.pace || eased != c.eased {
			t.Errorf("%+v gives %s, eased by %q", c.given, got, eased)
		}
	}
}

func TestTheGeneratorsLatenessNeitherFailsNorPasses(t *testing.T) {
	l := project.DefaultLoad()
	l.Thresholds.P95 = project.Duration(100 * milli)
	route := func(count, p50, p95 int64, failures ...load.Failure) load.Tally {
		tally := load.Tally{Name: "GET /", Count: count, Latency: load.Latency{P50: time.Duration(p50) * milli, P95: time.Duration(p95) * milli}, Failures: failures}
		for _, failure := range failures {
			tally.Errors += failure.Count
		}
		return tally
	}
	timeouts, refusals := load.Failure{Cause: load.TimedOut, Count: 9}, load.Failure{Cause: load.BadStatus, Status: 500, Count: 9}
	for name, c := range map[string]struct {
		route load.Tally
		lag   load.Latency
		want  string
	}{
		"at each limit":           {route(900, 1, 100, refusals), load.Latency{}, "pass"},
		"nothing":                 {route(0, 0, 0), load.Latency{}, "unverified"},
		"slow":                    {route(100, 1, 101), load.Latency{}, "fail p95_exceeded"},
		"one slow among few":      {route(5, 1, 500), load.Latency{}, "warn p95_exceeded"},
		"few, all slow":           {route(5, 400, 500), load.Latency{}, "fail p95_exceeded"},
		"errors":                  {route(899, 1, 1, refusals), load.Latency{}, "fail error_rate_exceeded"},
		"a hiccup, and fast":      {route(100, 1, 90), load.Latency{P95: 80 * milli}, "pass"},
		"slow by the lateness":    {route(100, 1, 150), load.Latency{P95: 80 * milli}, "unverified"},
		"slow beyond it":          {route(100, 1, 200), load.Latency{P95: 80 * milli}, "fail p95_exceeded"},
		"always late":             {route(100, 60, 70), load.Latency{P50: 60 * milli, P95: 60 * milli}, "unverified"},
		"timeouts":                {route(100, 1, 1, timeouts), load.Latency{}, "fail error_rate_exceeded"},
		"timeouts of its own":     {route(100, 1, 1, timeouts), load.Latency{Max: time.Minute}, "unverified"},
		"refusals, however late ": {route(100, 1, 1, refusals), load.Latency{P50: time.Minute, Max: time.Minute}, "fail error_rate_exceeded"},
	} {
		m := &verdict.Measurements{}
		holdToThresholds(m, &load.Measurements{Total: c.route, Routes: []load.Tally{c.route}, Lag: c.lag}, l, Mix)
		if got := outcome(m); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatIsNotSentIsSaid(t *testing.T) {
	some, omitted := []load.Journey{{}}, func(share float64) []traffic.Omission { return []traffic.Omission{{Name: "GET /x", Share: share}} }
	for _, c := range []struct {
		plan       traffic.Plan
		profile    Profile
		want, says string
	}{
		{traffic.Plan{Journeys: some, Unsafe: omitted(0.975)}, Mix, "pass", "Refused as unsafe, 97.5% of the traffic: GET /x."},
		{traffic.Plan{Unsafe: omitted(1)}, Mix, "unverified", "100%"},
		{traffic.Plan{Journeys: some, Unsendable: omitted(0.05)}, Mix, "warn route_not_sent", "Could not be compiled, 5%"},
		{traffic.Plan{Journeys: some, Unsendable: omitted(0.05), Unsafe: omitted(0.9)}, Mix, "unverified route_not_sent", "90%"},
		{traffic.Plan{Journeys: some, Unsafe: omitted(0.01)}, Scenarios, "unverified", "1%"},
		{traffic.Plan{Journeys: some, Learned: &load.Traffic{Unreadable: 2, FirstUnreadable: 7}}, Smoke, "pass", "2 lines of load.traffic could not be read, from line 7"},
	} {
		m := &verdict.Measurements{}
		tellOmissions(m, &c.plan, c.profile)
		if got := outcome(m); got != c.want || !strings.Contains(m.Summary, c.says) {
			t.Errorf("%+v: got %q, saying %q", c.plan, got, m.Summary)
		}
	}
}

// sampled is a run of one route, whose latencies in milliseconds are drawn by next.
func sampled(count int, next func() float64) *load.Measurements {
	all := make([]float64, count)
	for i := range all {
		all[i] = next()
	}
	slices.Sort(all)
	tally := load.Tally{Name: "GET /", Count: int64(count)}
	for p := 1; p <= 100; p++ {
		tally.Latency.Percentiles = append(tally.Latency.Percentiles, time.Duration(all[(p*count+99)/100-1]*float64(milli)))
	}
	return &load.Measurements{Total: tally, Routes: []load.Tally{tally}}
}

func TestNoiseIsNoIncreaseAndADoublingIs(t *testing.T) {
	random := rand.New(rand.NewPCG(10, 10))
	skewed := func(median, spread float64) func() float64 {
		return func() float64 { return median * math.Exp(spread*random.NormFloat64()) }
	}
	// Its p95 falls in one mode or the other by chance.
	bimodal := func() float64 { return []float64{10, 500}[min(1, int(random.Float64()/0.95))] }
	suspects := func(count int, before, after func() float64) int {
		found, _, _ := increases(spreadsOf(sampled(count, before)), sampled(count, after), 0.1)
		return len(found)
	}
	for round := range 200 {
		count := []int{100, 300, 2000}[round%3]
		if suspects(count, skewed(50, 1), skewed(50, 1))+suspects(count, bimodal, bimodal) > 0 {
			t.Fatalf("round %d: the same distribution is an increase, at %d samples", round, count)
		}
		if suspects(count, skewed(1, 0.2), skewed(3, 0.2)) > 0 {
			t.Fatalf("round %d: two milliseconds are an increase", round)
		}
		if suspects(2000, skewed(50, 0.3), skewed(100, 0.3)) != 1 {
			t.Fatalf("round %d: twice as slow is no increase", round)
		}
	}
}

func TestRareRoutesAreJudgedOnlyInTheTotal(t *testing.T) {
	flat := func(count int, ms float64) *load.Measurements { return sampled(count, func() float64 { return ms }) }
	before, after := flat(99, 10), flat(99, 100)
	if found, judged, rare := increases(spreadsOf(before), after, 0.2); found != nil || judged != 0 || len(rare) != 1 {
		t.Errorf("99 requests gave %v, %d, %v", found, judged, rare)
	}
	before.Total, after.Total = flat(500, 10).Total, flat(500, 100).Total
	found, _, _ := increases(spreadsOf(before), after, 0.2)
	if !slices.Equal(found, []increase{{allRoutes, 10, 100, false}}) {
		t.Errorf("the total gave %v", found)
	}
	after.Lag.P99 = 90 * milli
	if found, _, _ := increases(spreadsOf(before), after, 0.2); len(found) != 1 || !found[0].late {
		t.Errorf("a busy machine gave %v", found)
	}
	if got := confirmed([]increase{{"a", 1, 30, false}, {"b", 1, 30, true}}, []increase{{"b", 2, 20, false}, {"c", 1, 30, false}}); !slices.Equal(got, []increase{{"b", 2, 20, true}}) {
		t.Errorf("two runs confirm %v", got)
	}
}

func TestABaselineThatCannotBeTrustedIsAbsent(t *testing.T) {
	s := shelf(filepath.Join(t.TempDir(), "load"))
	saved := &baseline{Mix: "m", Rate: 100, Concurrency: 8, Routes: map[string]spread{"GET /": {}}, Costs: map[string]*queries.Cost{"GET /": {Queries: 2}}}
	for i := range mostBaselines + 3 {
		if err := s.write(s.path(fmt.Sprint(i)), saved); err != nil {
			t.Fatal(err)
		}
	}
	kept, _ := filepath.Glob(filepath.Join(string(s), "*"))
	b := read(kept[0])
	if len(kept) != mostBaselines || b.Costs["GET /"].Queries != 2 {
		t.Fatalf("%d are kept, and one is %+v", len(kept), b)
	}
	if !b.timedLike("m", 100, 8) || !b.timedLike("m", 10, 8) || b.timedLike("m", 101, 8) || b.timedLike("n", 100, 8) || b.timedLike("m", 100, 9) {
		t.Error("it fits the wrong runs")
	}
	for _, content := range []string{"", `{"format": 2}`, `{"format": 1, "routes": 3}`} {
		if err := os.WriteFile(kept[0], []byte(content), 0o600); err != nil || read(kept[0]) != nil {
			t.Errorf("%q was read: %v", content, err)
		}
	}
}

func TestTheWorstRouteComesFirstAndOnlyAPersonGetsAQuerysText(t *testing.T) {
	tried := &trial{seen: &load.Measurements{}, ran: []database.StatementTotal{{Text: "SELECT /* canary */ 1", Verb: "SELECT", Tables: []string{"orders"}, Calls: 1}}}
	for i := range 100 {
		tried.seen.Routes = append(tried.seen.Routes, load.Tally{Name: fmt.Sprint("GET /", i), Count: 10, Latency: load.Latency{P95: time.Duration(i) * milli}})
	}
	tried.seen.Routes[3].Errors = 1
	for _, person := range []bool{false, true} {
		m, report := &verdict.Measurements{}, tried.report(nil, project.DefaultLoad(), Mix, person)
		report.tell(m, project.DefaultLoad(), []verdict.Reference{{Kind: "unsafe"}})
		r := verdict.Judge(policy.Policy{}, m, nil)
		if err := r.Bound(""); err != nil {
			t.Fatal(err)
		}
		page := r.Evidence.Items
		if page[0].Name != "GET /3" || page[1].Name != "GET /99" || page[8].Name != "SELECT on orders" || page[9].Kind != "unsafe" || r.Evidence.Total != 102 {
			t.Errorf("the first page is %v", page)
		}
		if strings.Contains(fmt.Sprint(m), "canary") || strings.Contains(fmt.Sprint(report), "canary") != person {
			t.Errorf("for a person (%t): %v", person, report.Queries)
		}
	}
}
