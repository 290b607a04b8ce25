package loadtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/traffic"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

func heaviest(journeys []load.Journey, n int) []load.Journey {
	sorted := slices.SortedStableFunc(slices.Values(journeys), func(a, b load.Journey) int { return cmp.Compare(b.Weight, a.Weight) })
	return sorted[:min(len(sorted), n)]
}

const scenarioPrefix = "scenario "

func nameOf(journey load.Journey) string {
	if journey.Script == nil && len(journey.Steps) == 1 {
		return journey.Steps[0].Route
	}
	return scenarioPrefix + journey.Name
}

// digest stands for what a plan sends, and in which shares.
func digest(plan *traffic.Plan) string {
	var parts []string
	for _, journey := range plan.Journeys {
		parts = append(parts, fmt.Sprintf("%s %.4g %d", nameOf(journey), journey.Weight, len(journey.Steps)))
	}
	slices.Sort(parts)
	return project.Digest(parts...)
}

// stay is how long an arrival holds one of the generator's places, at the busier times. A scenario holds it through all its steps and waits.
func stay(plan *traffic.Plan, seen *load.Measurements) time.Duration {
	longest := seen.Total.Latency.P95
	for _, journey := range plan.Journeys {
		if i := slices.IndexFunc(seen.Journeys, func(t load.Tally) bool { return t.Name == journey.Name }); i >= 0 && journey.Script != nil {
			longest = max(longest, seen.Journeys[i].Latency.P95+traffic.Waits(journey.Script))
		}
	}
	return longest
}

func writes(plan *traffic.Plan) bool {
	for _, journey := range plan.Journeys {
		for _, step := range journey.Steps {
			if slices.ContainsFunc(step.Requests, func(r load.Request) bool { return r.Method != http.MethodGet && r.Method != http.MethodHead }) {
				return true
			}
		}
	}
	return false
}
