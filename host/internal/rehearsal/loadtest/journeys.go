package loadtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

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
