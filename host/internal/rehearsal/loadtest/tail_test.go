package loadtest

import (
	"slices"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

func TestALongTailOnTheBaseDoesNotHideThatEveryRequestIsSlower(t *testing.T) {
	run := func(usual time.Duration) *load.Measurements {
		latencies := slices.Concat(slices.Repeat([]time.Duration{usual}, 97), slices.Repeat([]time.Duration{usual + 200*time.Millisecond}, 3))
		return &load.Measurements{Routes: []load.Tally{{Name: "GET /", Count: 320, Latency: load.Latency{Percentiles: latencies}}}}
	}
	base := spreadsOf(run(10 * time.Millisecond))
	for usual, want := range map[time.Duration]int{11 * time.Millisecond: 0, 110 * time.Millisecond: 1} {
		if found, _, _ := increases(base, run(usual), 0.2); len(found) != want {
			t.Errorf("at %s it found %v", usual, found)
		}
	}
}
