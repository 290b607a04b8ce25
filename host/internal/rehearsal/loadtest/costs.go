package loadtest

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/queries"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// Each journey's cost is the least of a few rounds. The requests are always the same ones, whatever the caller's seed.
const (
	costRounds   = 3
	costRequests = 10
	mostCosts    = 50
)

// costs sends each of the first journeys alone. The cost is nil for one that mostly fails, or could not be counted.
func (s *sender) costs(ctx context.Context) (costs map[string]*queries.Cost, err error) {
	plan := s.plan
	if s.meter.Unavailable != "" {
		return nil, nil
	}
	if s.seed != 0 {
		if plan, err = s.compile(ctx, 0); err != nil {
			return nil, err
		}
	}
	costs = map[string]*queries.Cost{}
	journeys, quiet := heaviest(plan.Journeys, mostCosts), sdk.WithProgress(ctx, func(sdk.Progress) {})
	for _, journey := range journeys {
		costs[nameOf(journey)] = nil
	}
	for i, journey := range journeys {
		sdk.Report(ctx, sdk.Progress{Phase: "counting queries", Done: int64(i), Total: int64(len(journeys))})
		req, fails := s.request(plan), errors.New("it fails")
		req.Journeys, req.Count = journeys[i:i+1], costRequests
		cost, err := s.meter.Cost(ctx, costRounds, costRequests, func() error {
			seen, err := s.Send(quiet, req)
			switch {
			case err != nil:
				return err
			case seen.Abandoned || failed(seen.Total, load.TimedOut) > 0:
				return errUnanswered
			case 2*seen.Total.Errors > seen.Total.Count:
				return fails
			}
			return nil
		})
		switch {
		case errors.Is(err, errUnanswered): // the timed run says whether that is of this route alone
			return costs, nil
		case err != nil && !errors.Is(err, fails):
			return nil, err
		}
		costs[nameOf(journey)] = cost
	}
	return costs, nil
}

// judgeCosts holds each route's queries to the base's. A route that the base could not answer may be new, so that is no gap.
func judgeCosts(m *verdict.Measurements, base string, before, after map[string]*queries.Cost) {
	var lost, unmatched []string
	for _, name := range slices.Sorted(maps.Keys(after)) {
		switch {
		case before[name] == nil:
			unmatched = append(unmatched, routeName(name))
		case after[name] == nil:
			lost = append(lost, routeName(name))
		default:
			queries.Judge(m, routeName(name), before[name], after[name])
		}
	}
	if len(lost)+len(unmatched) < len(after) {
		m.Say("Its queries were compared with those of %s.", base)
	}
	if len(unmatched) > 0 {
		m.Say("There is no count of queries on %s for: %s.", base, some(unmatched))
	}
	if len(lost) > 0 {
		m.Gaps = append(m.Gaps, "queries were counted on "+base+", and could not be here, for: "+some(lost))
	}
}
