// Package load is the SDK for plugins of kind load, which learn a mix from recorded traffic, and send a
// flat plan of HTTP requests on a schedule. Such a plugin only measures: the host judges.
package load

import (
	"context"
	"time"
)

// Kind is this plugin kind's name in a descriptor.
const Kind = "load"

// A Plugin is called concurrently. An application that fails, dies or hangs is no error, but a measurement.
// Nothing that it returns may quote a request, an answer or a recorded path.
type Plugin interface {
	// Learn counts the routes in a file of recorded traffic.
	Learn(context.Context, *LearnRequest) (*Traffic, error)
	// Run sends a plan, and reports its progress each second. It connects to the plan's targets alone, and follows no redirect.
	Run(context.Context, *RunRequest) (*Measurements, error)
	// Stop ends a Run's schedule, once it has reported progress. The Run returns when all that was due has ended.
	Stop(context.Context, *StopRequest) (*Done, error)
}

// Done is the result of a call that has none.
type Done struct{}

// A RunRequest is a plan.
type RunRequest struct {
	// ID is for Stop.
	ID       string
	Targets  []Target
	Journeys []Journey
	// Rate is how many journeys are due each second, whether or not the earlier ones have ended.
	Rate     float64
	Duration time.Duration
	// Count, if set, stands for Rate and Duration: each journey is made that many times, one request at a time.
	Count int
	// Concurrency is the most journeys that are under way at once. Those that are due meanwhile wait, and that time counts.
	Concurrency int
	// Timeout is how long after it was due a request has failed.
	Timeout time.Duration
	// Seed settles which journey and which request each arrival is.
	Seed int64
}

// A Target is a service.
type Target struct {
	// Address is a loopback host and port.
	Address string
	// Direct is as in a runtime's Status, and is used where it is set.
	Direct string
}

// A StopRequest names a Run. One that has ended is no error.
type StopRequest struct {
	ID string
}
