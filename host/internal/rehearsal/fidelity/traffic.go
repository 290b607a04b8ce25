package fidelity

import (
	"context"
	"fmt"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/traffic"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// traffic is about what a full load test would send. It sends nothing.
func (s *survey) traffic(ctx context.Context) []Component {
	l := s.access.Load
	if !l.HasMix() {
		return []Component{{"requests", Unmeasured, "nothing says what production's traffic is"}}
	}
	rate := Component{"rate", Real, "it is sent at production's rate or above"}
	if l.Scale < 1 {
		rate.Status, rate.Detail = StandIn, fmt.Sprintf("it is sent at %g of production's rate", l.Scale)
	}
	if l.Traffic == "" {
		return []Component{{"requests", StandIn, "the mix is written in the manifest, and not learned from a recording"}, rate}
	}
	learned, err := traffic.Call(ctx, s.access, load.Plugin.Learn, &load.LearnRequest{File: s.access.Path(l.Traffic)})
	if err != nil {
		return []Component{{"requests", Unmeasured, fault.From(err).Detail}, rate}
	}
	var safe int64
	for _, route := range learned.Routes {
		if method, path, _ := strings.Cut(route.Name, " "); l.IsSafe(method, path) {
			safe += route.Count
		}
	}
	// Every real log has some requests that nobody would send again.
	const enough = 95
	percent := 100 * safe / max(learned.Requests, 1)
	requests := Component{"requests", Real, fmt.Sprintf("the mix is learned from a recording, and load.safe_routes allows %d%% of it", percent)}
	if percent < enough {
		requests.Status = Missing
	}
	return []Component{requests, rate}
}
