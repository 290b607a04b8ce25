// Package figure has what a run measured in a shape that can be drawn. It is times, counts and checked
// names: no value from a database, and no statement's text.
package figure

import (
	"math"
)

// A Set is all the figures of a run.
type Set struct {
	Locks   []Timeline    `json:"locks,omitempty"`
	Traffic []Traffic     `json:"traffic,omitempty"`
	Egress  []Destination `json:"egress,omitempty"`
}

// Add takes in those of a part of the run.
func (s *Set) Add(part Set) {
	s.Locks, s.Traffic, s.Egress = append(s.Locks, part.Locks...), append(s.Traffic, part.Traffic...), append(s.Egress, part.Egress...)
}

// Nanos is a time.Duration, which has no form in JSON.
type Nanos int64

// A Span is a stretch of a Timeline.
type Span struct {
	Start  Nanos `json:"start"`
	Length Nanos `json:"length"`
}

// End is when it is over.
func (s Span) End() Nanos { return s.Start + s.Length }

// A Timeline is one pass through the pending migrations.
type Timeline struct {
	Statements []Statement `json:"statements"`
	// Locks has each table's together. More counts those that block, and are left out as too short.
	Locks []Lock `json:"locks"`
	More  int    `json:"more,omitzero"`
	// Warn and Fail are how long the policy lets a lock block.
	Warn Nanos `json:"warn"`
	Fail Nanos `json:"fail"`
}

// A Statement is one that was begun. Number counts from 1.
type Statement struct {
	Span
	Number int    `json:"number"`
	Where  string `json:"where"`
	Did    string `json:"did"`
	Failed bool   `json:"failed,omitzero"`
}

// A Lock is one on a table or an index.
type Lock struct {
	Span
	On   string `json:"on"`
	Mode string `json:"mode"`
	// Strength runs from 0, for one that blocks nothing, to 3. Blocks says the same in words.
	Strength int    `json:"strength"`
	Blocks   string `json:"blocks"`
	// Statement is the Number of the one that took it.
	Statement int `json:"statement"`
	// Estimate is how long it would be held in production. It is Scaled to Rows, or else as it was measured.
	Estimate Nanos `json:"estimate"`
	Scaled   bool  `json:"scaled,omitzero"`
	Rows     int64 `json:"rows,omitzero"`
	// Doubted says that production may take longer, by how much is not known.
	Doubted bool `json:"doubted,omitzero"`
}

// Traffic is one stretch of load. Its times are in milliseconds, but for Seconds, which is its length.
type Traffic struct {
	Title    string  `json:"title"`
	Routes   []Route `json:"routes"`
	Timeline []Slice `json:"timeline"`
	Seconds  float64 `json:"seconds"`
	Limit    float64 `json:"p95_limit_ms,omitzero"`
}

// Requests are some, and how they were answered.
type Requests struct {
	Count  int64   `json:"requests"`
	Errors int64   `json:"errors"`
	P50    float64 `json:"p50_ms"`
	P95    float64 `json:"p95_ms"`
	P99    float64 `json:"p99_ms"`
}

// A Route has only what was measured.
type Route struct {
	Name string `json:"name"`
	Requests
	BaseP95  *float64 `json:"base_p95_ms,omitzero"`
	Cost     *Cost    `json:"per_request,omitzero"`
	BaseCost *Cost    `json:"base_per_request,omitzero"`
}

// A Cost is what a request asks of the database.
type Cost struct {
	Queries float64 `json:"queries"`
	Blocks  float64 `json:"blocks"`
}

// A Slice is a part of some Traffic.
type Slice struct {
	Start float64 `json:"start_ms"`
	Requests
}

// A Destination is one that the application called, and what the gateway did about that.
type Destination struct {
	Address string `json:"address"`
	Mode    string `json:"mode"`
	Reason  string `json:"reason,omitempty"`
	Count   int64  `json:"count"`
}

// RoundUp returns the next figure that is round, and whose half is too.
func RoundUp(n float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(n)))
	for _, step := range []float64{1, 1.2, 1.6, 2, 3, 4, 5, 6, 8} {
		if step*power >= n {
			return step * power
		}
	}
	return 10 * power
}
