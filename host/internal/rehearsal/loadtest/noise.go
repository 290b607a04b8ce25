package loadtest

import (
	"maps"
	"math"
	"slices"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

const (
	// fewestSamples is the least of which a p95 says anything: five of them lie above it.
	fewestSamples = 100
	// floorMs is the least increase that counts, however large a share it is.
	floorMs = 5
	// sigmas is how far the true p95's rank is allowed to be from 95, in standard errors.
	sigmas = 3
)

func (s spread) enough() bool { return s.Count >= fewestSamples && len(s.Percentiles) == 100 }

func (s spread) p95() float64 { return s.Percentiles[94] }

func (s spread) median() float64 { return s.Percentiles[49] }

// bounds returns the latencies between which the true p95 lies, for all that this many samples can tell.
// How many of them fall below it is binomial, whatever the shape of their distribution.
func (s spread) bounds() (low, high float64) {
	ranks := int(math.Ceil(sigmas * 100 * math.Sqrt(0.95*0.05/float64(s.Count))))
	return s.Percentiles[94-ranks], s.Percentiles[min(94+ranks, 99)]
}

// An increase is a route whose p95 is higher than noise explains.
type increase struct {
	route         string
	before, after float64
	// late says that the generator's own lateness would explain it.
	late bool
}

// increases compares the least that each p95 may be with the most that the base's may have been.
// Routes that are too rare to judge alone are judged in the total.
func increases(base map[string]spread, seen *load.Measurements, allowed float64) (found []increase, judged int, rare []string) {
	now := spreadsOf(seen)
	judge := func(route string) bool {
		before, after := base[route], now[route]
		if !before.enough() || !after.enough() {
			return false
		}
		_, most := before.bounds()
		least, _ := after.bounds()
		exceeds := func(now, was float64) bool { return now > was*(1+allowed) && now-was > floorMs }
		// A base with a long tail has a high bound, under which every request could become slow unseen.
		rose := func(lag float64) bool { return exceeds(least-lag, most) || exceeds(after.median()-lag, before.p95()) }
		if rose(0) {
			found = append(found, increase{route, before.p95(), after.p95(), !rose(ms(seen.Lag.P99))})
		}
		judged++
		return true
	}
	for _, route := range slices.Sorted(maps.Keys(now)) {
		if route != allRoutes && !judge(route) {
			rare = append(rare, route)
		}
	}
	if len(rare) > 0 && len(found) == 0 {
		judge(allRoutes)
	}
	return found, judged, rare
}

// confirmed keeps those that a second run found too, each with the smaller of its two figures.
func confirmed(first, second []increase) (both []increase) {
	for _, one := range first {
		if i := slices.IndexFunc(second, func(other increase) bool { return other.route == one.route }); i >= 0 {
			late := one.late || second[i].late
			if second[i].after < one.after {
				one = second[i]
			}
			one.late = late
			both = append(both, one)
		}
	}
	return both
}
