package generator

import (
	"context"
	"math"
	"math/rand/v2"
	"sort"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/load/internal/tally"
	"github.com/greenroom-dev/greenroom/plugins/load/internal/wire"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

const (
	maxRate        = 1_000_000
	maxConcurrency = 10_000
	maxDuration    = 24 * time.Hour
	maxTimeout     = 10 * time.Minute
)

// A plan is a request that has been checked, and made ready to send.
type plan struct {
	*load.RunRequest

	book     tally.Book
	targets  []*wire.Target
	journeys []*journey
	// bounds has the journeys' weights, summed up to each.
	bounds []float64
	offset uint64
	// cancelled ends a scenario's pauses.
	cancelled <-chan struct{}
}

func checkLimits(req *load.RunRequest) error {
	switch {
	case len(req.Journeys) == 0:
		return sdk.Invalidf("journeys", "the plan has nothing to send")
	case req.Timeout <= 0 || req.Timeout > maxTimeout:
		return sdk.Invalidf("timeout", "the timeout must be above 0 and at most 10 minutes")
	case req.Count < 0:
		return sdk.Invalidf("count", "the count cannot be negative")
	case req.Count > 0:
		return nil
	case !(req.Rate > 0 && req.Rate <= maxRate):
		return sdk.Invalidf("rate", "the rate must be above 0 and at most %d a second", maxRate)
	case req.Duration <= 0 || req.Duration > maxDuration:
		return sdk.Invalidf("duration", "the duration must be above 0 and at most 24 hours")
	case req.Concurrency < 1 || req.Concurrency > maxConcurrency:
		return sdk.Invalidf("concurrency", "the concurrency must be from 1 to %d", maxConcurrency)
	}
	return nil
}

func compile(ctx context.Context, req *load.RunRequest) (*plan, error) {
	if err := checkLimits(req); err != nil {
		return nil, err
	}
	p := &plan{RunRequest: req, cancelled: ctx.Done(), offset: rand.NewPCG(uint64(req.Seed), 0).Uint64()}
	for i, t := range req.Targets {
		target, err := wire.NewTarget(ctx, t)
		if err != nil {
			return nil, sdk.Invalidf("targets", "target %d: %v", i+1, err)
		}
		p.targets = append(p.targets, target)
	}
	sum := 0.0
	for i := range req.Journeys {
		j, err := p.compileJourney(&req.Journeys[i])
		if err != nil {
			return nil, sdk.Invalidf("journeys", "journey %d: %v", i+1, err)
		}
		if sum += j.Weight; j.Weight < 0 || math.IsNaN(sum) || math.IsInf(sum, 0) {
			return nil, sdk.Invalidf("journeys", "journey %d: its weight must be a number, and not negative", i+1)
		}
		p.journeys, p.bounds = append(p.journeys, j), append(p.bounds, sum)
	}
	if sum == 0 && req.Count == 0 {
		return nil, sdk.Invalidf("journeys", "no journey has a weight above 0")
	}
	return p, nil
}

// goldenStep is 2^64 over the golden ratio. Its multiples spread evenly, so that even a short run keeps to the weights.
const goldenStep = 0x9e3779b97f4a7c15

// journeyOf depends only on the seed and the arrival's number.
func (p *plan) journeyOf(arrival int64) *journey {
	if p.Count > 0 {
		return p.journeys[arrival%int64(len(p.journeys))]
	}
	last := len(p.bounds) - 1
	point := float64((p.offset+uint64(arrival)*goldenStep)>>11) / (1 << 53) * p.bounds[last]
	return p.journeys[sort.Search(last, func(i int) bool { return p.bounds[i] > point })]
}

// dueAt is when an arrival is due.
func (p *plan) dueAt(arrival int64) time.Duration {
	return time.Duration(min(float64(arrival)*float64(time.Second)/p.Rate, float64(maxDuration)))
}

// dueBefore counts the arrivals that are due before a time.
func (p *plan) dueBefore(t time.Duration) int64 {
	n := max(int64(t.Seconds()*p.Rate)-1, 0)
	for p.dueAt(n) < t {
		n++
	}
	return n
}
