package main

import (
	"errors"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest"
)

func TestAnApplicationThatAnswersNothingIsAbandoned(t *testing.T) {
	t.Parallel()
	// Each takes five seconds, so they do not wait for their turns as parallel tests would.
	done := make(chan struct{})
	cases := map[string]http.HandlerFunc{
		"it hangs":             func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"it drops connections": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"it streams events": func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				_, _ = w.Write([]byte("data: tick\n\n"))
				w.(http.Flusher).Flush()
				time.Sleep(10 * time.Millisecond)
			}
		},
	}
	for name, handler := range cases {
		go func() {
			defer func() { done <- struct{}{} }()
			t.Run(name, func(t *testing.T) {
				plan := planFor(application(t, handler))
				plan.Rate, plan.Duration, plan.Concurrency, plan.Timeout = 100, time.Hour, 2, 200*time.Millisecond
				m := measureAlone(t, plan)
				if !m.Abandoned || m.Total.Errors != m.Due || m.Due < 500 {
					t.Errorf("%d of %d failed in %v; abandoned: %v", m.Total.Errors, m.Due, m.Took, m.Abandoned)
				}
				if name == "it drops connections" {
					return
				}
				expectFailures(t, m.Total, load.Failure{Cause: load.TimedOut, Count: m.Due})
				if m.Begun > m.Due/2 || m.Total.Latency.P50 < plan.Timeout {
					t.Errorf("%d of %d were begun, with a median of %v", m.Begun, m.Due, m.Total.Latency.P50)
				}
			})
		}()
	}
	for range cases {
		<-done
	}
}

func TestAnApplicationThatDiesIsMeasured(t *testing.T) {
	t.Parallel()
	var served atomic.Int64
	server := httptest.NewUnstartedServer(nil)
	server.Config.Handler = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if n := served.Add(1); n > 50 {
			_ = server.Listener.Close()
			panic(http.ErrAbortHandler)
		}
	})
	server.Start()
	defer server.Close()
	expectFailures(t, measureAlone(t, planFor(server.Listener.Addr().String())).Total, load.Failure{Cause: load.NoAnswer, Count: 150})
}

func TestABadPlanIsRefusedBeforeAnythingIsSent(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t).Load()
	address := application(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	_, port, _ := strings.Cut(address, ":")
	request := func(plan *load.RunRequest) *load.Request { return &plan.Journeys[0].Steps[0].Requests[0] }
	for name, spoil := range map[string]func(*load.RunRequest){
		"a host's name":         func(r *load.RunRequest) { r.Targets[0].Address = "localhost:" + port },
		"no loopback address":   func(r *load.RunRequest) { r.Targets[0].Address = "0.0.0.0:" + port },
		"a relative socket":     func(r *load.RunRequest) { r.Targets[0].Direct = "direct.sock" },
		"no target":             func(r *load.RunRequest) { r.Targets = nil },
		"no journey":            func(r *load.RunRequest) { r.Journeys = nil },
		"no step":               func(r *load.RunRequest) { r.Journeys[0].Steps = nil },
		"no request":            func(r *load.RunRequest) { r.Journeys[0].Steps[0].Requests = nil },
		"no weight":             func(r *load.RunRequest) { r.Journeys[0].Weight = 0 },
		"an endless weight":     func(r *load.RunRequest) { r.Journeys[0].Weight = math.Inf(1) },
		"a rate of no number":   func(r *load.RunRequest) { r.Rate = math.NaN() },
		"no duration":           func(r *load.RunRequest) { r.Duration = 0 },
		"no timeout":            func(r *load.RunRequest) { r.Timeout = 0 },
		"no concurrency":        func(r *load.RunRequest) { r.Concurrency = 0 },
		"a URL for a path":      func(r *load.RunRequest) { request(r).Path = "http://" + address + "/secret" },
		"a line in the path":    func(r *load.RunRequest) { request(r).Path = "/secret\r\n" },
		"a line in a header":    func(r *load.RunRequest) { request(r).Headers = []load.Header{{Name: "A", Value: "secret\r\nB: c"}} },
		"a space in the method": func(r *load.RunRequest) { request(r).Method = "GET /secret" },
	} {
		plan := planFor(address)
		spoil(plan)
		_, err := p.Run(t.Context(), plan)
		if refusal, ok := errors.AsType[*sdk.Error](err); !ok || refusal.Reason != sdk.Invalid || strings.Contains(refusal.Message, "secret") {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
