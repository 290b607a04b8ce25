package load

import "time"

// Measurements are what a Run saw.
type Measurements struct {
	Started time.Time
	// Took is how long arrivals were due for.
	Took time.Duration
	// Due counts the arrivals, and Begun those of which anything was sent.
	Due   int64
	Begun int64
	// Lag is how late the generator itself was for its arrivals, apart from any wait for the application.
	Lag Latency
	// Abandoned says that it ended early, because the application had long answered nothing.
	Abandoned bool
	// Total is of all Routes together.
	Total    Tally
	Routes   []Tally
	Journeys []Tally
	// Timeline divides the run by when requests were due. It has at most 240 slices.
	Timeline []Slice
}

// A Tally is of one route's requests, or one journey's arrivals. A request that failed counts in Latency too.
type Tally struct {
	Name    string
	Count   int64
	Errors  int64
	Latency Latency
	// Failures divide Errors.
	Failures []Failure
}

// A Latency counts from when a request was due to the end of its answer.
type Latency struct {
	P50 time.Duration
	P95 time.Duration
	P99 time.Duration
	Max time.Duration
	// Percentiles has each from the first to the hundredth, but not in a Slice.
	Percentiles []time.Duration
}

// A Cause is why a request failed.
type Cause string

// The causes.
const (
	BadStatus Cause = "status"
	TimedOut  Cause = "timeout"
	// NoAnswer is for a connection that was refused or broken, and for an answer that is not HTTP.
	NoAnswer Cause = "connection"
	// Unmet is for a scenario's assertion.
	Unmet Cause = "assertion"
)

// A Failure counts those of one kind.
type Failure struct {
	Cause Cause
	// Status is the answer's, if there was one.
	Status int
	// Where is, for a scenario, the name that the plan gave to the step or the assertion.
	Where string
	Count int64
}

// A Slice is a part of the run, which lasts until the next one's Start.
type Slice struct {
	Start   time.Duration
	Count   int64
	Errors  int64
	Latency Latency
}
