package main

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest"
)

func application(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func route(weight float64, method string, paths ...string) load.Journey {
	step := load.Step{Route: method + " " + paths[0]}
	for _, path := range paths {
		step.Requests = append(step.Requests, load.Request{Method: method, Path: path})
	}
	return load.Journey{Name: step.Route, Weight: weight, Steps: []load.Step{step}}
}

// planFor has 200 arrivals, and a timeout that a busy machine does not reach.
func planFor(address string, journeys ...load.Journey) *load.RunRequest {
	if len(journeys) == 0 {
		journeys = []load.Journey{route(1, "GET", "/")}
	}
	return &load.RunRequest{ID: "test", Targets: []load.Target{{Address: address}}, Journeys: journeys, Rate: 1000, Duration: 200 * time.Millisecond, Concurrency: 8, Timeout: time.Minute}
}

// measure also checks that the counts add up, as they must whatever the application does.
func measure(ctx context.Context, t *testing.T, p load.Plugin, plan *load.RunRequest) *load.Measurements {
	t.Helper()
	m, err := p.Run(ctx, plan)
	if err != nil {
		t.Fatal(err)
	}
	var arrivals, routed, sliced, failed int64
	for _, j := range m.Journeys {
		arrivals += j.Count
	}
	for _, r := range m.Routes {
		routed += r.Count
	}
	for _, s := range m.Timeline {
		sliced += s.Count
	}
	for _, f := range m.Total.Failures {
		failed += f.Count
	}
	if arrivals != m.Due || routed != m.Total.Count || sliced != m.Total.Count || failed != m.Total.Errors || m.Begun > m.Due {
		t.Fatalf("%d due, %d begun and %d ended; %d requests, %d by route and %d by time; %d errors and %d by cause", m.Due, m.Begun, arrivals, m.Total.Count, routed, sliced, m.Total.Errors, failed)
	}
	return m
}

func measureAlone(t *testing.T, plan *load.RunRequest) *load.Measurements {
	t.Helper()
	return measure(t.Context(), t, plugintest.Start(t).Load(), plan)
}

func expectFailures(t *testing.T, tally load.Tally, want ...load.Failure) {
	t.Helper()
	if !slices.Equal(tally.Failures, want) {
		t.Errorf("the failures of %q are %+v, want %+v", tally.Name, tally.Failures, want)
	}
}

func TestTheSeedSettlesTheMixAndTheWeightsHold(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t).Load()
	sent := func(seed int64) map[string]int {
		var mu sync.Mutex
		seen := map[string]int{}
		plan := planFor(application(t, func(_ http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			seen[r.URL.Path]++
		}), route(3, "GET", "/a", "/b", "/c", "/d"), route(0, "GET", "/never"), route(1, "POST", "/e"))
		plan.Seed = seed
		m := measure(t.Context(), t, p, plan)
		mu.Lock()
		defer mu.Unlock()
		if writes := seen["/e"]; m.Begun != 200 || m.Total.Errors != 0 || len(seen) != 5 || writes < 48 || writes > 52 || m.Routes[2].Count != int64(writes) {
			t.Errorf("%d begun, %d errors, and the server saw %v", m.Begun, m.Total.Errors, seen)
		}
		return seen
	}
	if first, again, other := sent(1), sent(1), sent(2); !maps.Equal(first, again) || maps.Equal(first, other) {
		t.Errorf("one seed gave %v and %v, and another %v", first, again, other)
	}
}

// With one connection, only one request in each stall is slow from when it was sent.
func TestAStallOfOneTenthShowsInP95(t *testing.T) {
	t.Parallel()
	const period, stall = time.Second, 100 * time.Millisecond
	start := time.Now()
	plan := planFor(application(t, func(http.ResponseWriter, *http.Request) { time.Sleep(stall - time.Since(start)%period) }))
	plan.Rate, plan.Duration, plan.Concurrency = 500, 2*period, 1
	if m := measureAlone(t, plan); m.Begun != 1000 || m.Total.Latency.P95 < stall*4/10 {
		t.Errorf("p95 is %v over %d requests, want half the stall over 1000", m.Total.Latency.P95, m.Begun)
	}
}

func TestWaitingForTheApplicationIsNoLag(t *testing.T) {
	t.Parallel()
	stall := sync.OnceFunc(func() { time.Sleep(4 * time.Second) })
	var under, most atomic.Int64
	plan := planFor(application(t, func(http.ResponseWriter, *http.Request) {
		if under.Add(1) > 8 {
			most.Add(1)
		}
		stall()
		under.Add(-1)
	}))
	plan.Rate, plan.Duration = 100, 3*time.Second
	m := measureAlone(t, plan)
	if m.Total.Latency.P50 < 2*time.Second || m.Lag.P50 > m.Total.Latency.P50/2 || most.Load() > 0 {
		t.Errorf("the median is %v, of which %v is lag; the concurrency was passed %d times", m.Total.Latency.P50, m.Lag.P50, most.Load())
	}
}

func TestCountMakesEachJourneyUntilAStepFails(t *testing.T) {
	t.Parallel()
	var strayed atomic.Bool
	elsewhere := application(t, func(http.ResponseWriter, *http.Request) { strayed.Store(true) })
	address := application(t, func(w http.ResponseWriter, r *http.Request) {
		switch body, _ := io.ReadAll(r.Body); {
		case r.URL.Path == "/away":
			http.Redirect(w, r, "http://"+elsewhere, http.StatusFound)
		case r.Host == "shop.test" && string(body) == "paid":
			w.WriteHeader(http.StatusConflict)
		default:
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	pay := load.Request{Method: "PUT", Path: "/pay", Headers: []load.Header{{Name: "Host", Value: "shop.test"}, {Name: "content-length", Value: "1"}}, Body: []byte("paid")}
	plan := planFor(address, route(0, "GET", "/away"), load.Journey{Name: "buy", Steps: []load.Step{
		{Route: "PUT /pay", Requests: []load.Request{pay}, Statuses: []int{409}},
		route(0, "GET", "/broken").Steps[0],
		route(0, "GET", "/away").Steps[0],
	}})
	plan.Count, plan.Rate, plan.Duration = 5, 0, 0
	m := measureAlone(t, plan)
	if m.Due != 10 || m.Total.Count != 15 || len(m.Routes) != 3 || m.Routes[0].Count != 5 || strayed.Load() {
		t.Errorf("%d arrivals made %d requests to %d routes; a redirect was followed: %v", m.Due, m.Total.Count, len(m.Routes), strayed.Load())
	}
	expectFailures(t, m.Total, load.Failure{Cause: load.BadStatus, Status: 502, Count: 5})
	expectFailures(t, m.Journeys[1], m.Routes[2].Failures...)
}

func TestStopEndsTheScheduleAfterProgress(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t).Load()
	plan := planFor(application(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotFound) }))
	plan.Rate, plan.Duration = 100, time.Hour
	stop := func() {
		if _, err := p.Stop(t.Context(), &load.StopRequest{ID: plan.ID}); err != nil {
			t.Error(err)
		}
	}
	var told sdk.Progress
	m := measure(sdk.WithProgress(t.Context(), func(now sdk.Progress) {
		if strings.Contains(now.Phase, "p95") {
			told = now
			stop()
		}
	}), t, p, plan)
	stop()
	if !regexp.MustCompile(`^\d+ requests/s, p95 [\d.]+ ms, [1-9]\d* errors?$`).MatchString(told.Phase) || told.Done < 100 || told.Total != 360_000 {
		t.Errorf("the progress was %+v", told)
	}
	if want := int64(m.Took.Seconds() * 100); m.Abandoned || m.Begun != m.Due || m.Due < want || m.Due > want+1 {
		t.Errorf("in %v, %d were due and %d begun; abandoned: %v", m.Took, m.Due, m.Begun, m.Abandoned)
	}
}

func TestCancellingHangsUp(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	hungUp := make(chan struct{}, 8)
	plan := planFor(application(t, func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
		hungUp <- struct{}{}
	}))
	plan.Timeout = 10 * time.Minute
	if _, err := plugintest.Start(t).Load().Run(ctx, plan); err == nil {
		t.Fatal("a cancelled run gave measurements")
	}
	<-hungUp
}
