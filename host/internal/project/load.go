package project

import (
	"cmp"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/schema"
)

// A LoadTest describes production's traffic, and what the application must do under it.
type LoadTest struct {
	Routes     schema.Ordered[float64] `json:"routes,omitzero" doc:"By route, as in GET /orders/{id}, its weight in the mix."`
	Traffic    string                  `json:"traffic,omitempty" doc:"An access log, a HAR file or an OpenTelemetry export to learn the mix from, instead of routes."`
	Rate       float64                 `json:"rate,omitzero" min:"0" max:"100000" doc:"Production's requests a second. Default: that of the traffic file."`
	SafeRoutes []string                `json:"safe_routes,omitempty" doc:"The routes that may be sent, with * for a method or a segment and ** for the rest. Scenarios obey these too."`
	Values     schema.Ordered[string]  `json:"values,omitzero" doc:"By route or parameter, a SELECT whose columns fill the path. Default: told from the tables' names and keys."`
	Senders    []string                `json:"senders,omitempty" doc:"Who sends the mix, in turn. Default: each endpoint's own sender."`
	Scenarios  []string                `json:"scenarios,omitempty" doc:"The chains that the scenarios profile runs."`

	Duration    Duration   `json:"duration,omitzero" doc:"How long a run lasts, up to 10m. Default: 60s."`
	Scale       float64    `json:"scale,omitzero" min:"0.01" max:"10" doc:"What rate is multiplied by. Default: 1."`
	Concurrency int        `json:"concurrency,omitzero" min:"1" max:"200" doc:"The most requests that are under way at once. Default: 64."`
	Timeout     Duration   `json:"timeout,omitzero" doc:"How long after it was due a request has failed. Default: 10s."`
	Thresholds  Thresholds `json:"thresholds,omitzero" doc:"What fails a run."`
}

// Thresholds hold for each route.
type Thresholds struct {
	P95         Duration `json:"p95,omitzero" doc:"The longest that a route's 95th percentile may be. Default: no limit."`
	ErrorRate   *float64 `json:"error_rate,omitzero" min:"0" max:"1" doc:"The share of a route's requests that may fail. Default: 0.01."`
	P95Increase *float64 `json:"p95_increase,omitzero" min:"0" doc:"By what share a route's p95 may exceed the base branch's. Default: no limit."`
}

// LongestLoad is the most that one run lasts.
const LongestLoad = 10 * time.Minute

// DefaultLoad returns what an empty block would come to.
func DefaultLoad() *LoadTest {
	l := &LoadTest{}
	l.fillDefaults()
	return l
}

// HasMix is false for no block too.
func (l *LoadTest) HasMix() bool { return l != nil && (len(l.Routes) > 0 || l.Traffic != "") }

func (l *LoadTest) fillDefaults() {
	if l != nil {
		l.Duration, l.Timeout = cmp.Or(l.Duration, Duration(time.Minute)), cmp.Or(l.Timeout, Duration(10*time.Second))
		l.Scale, l.Concurrency = cmp.Or(l.Scale, 1), cmp.Or(l.Concurrency, 64)
		l.Thresholds.ErrorRate = cmp.Or(l.Thresholds.ErrorRate, new(0.01))
	}
}
