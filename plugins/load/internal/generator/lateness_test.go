package generator

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

func TestABacklogIsLagOnlyIfTheGeneratorLetItGrow(t *testing.T) {
	const half = 5 * time.Second
	for name, c := range map[string]struct {
		// taken is how many arrivals, at one a millisecond, have been taken by then.
		taken   func(now time.Duration) time.Duration
		swamped func(now time.Duration) bool
		want    time.Duration
	}{
		"a slow generator":   {func(now time.Duration) time.Duration { return now / 2 }, func(time.Duration) bool { return true }, half},
		"a slow application": {func(now time.Duration) time.Duration { return now / 2 }, func(now time.Duration) bool { return now%(2*crowdedTick) == 0 }, 0},
		"catching up after a stall": {
			func(now time.Duration) time.Duration { return max(0, 2*(now-half)) }, func(now time.Duration) bool { return now > half }, 0,
		},
	} {
		r := newRun(&plan{RunRequest: &load.RunRequest{Rate: 1000, Duration: 2 * half}})
		var now time.Duration
		l := &lateness{run: r, swamped: func() bool { return c.swamped(now) }}
		for ; now <= r.Duration; now += crowdedTick {
			r.taken.Store(c.taken(now).Milliseconds())
			l.expect(now)
			l.note(now)
		}
		if got := r.book.Measurements().Lag.Max; (got - c.want).Abs() > looks*crowdedTick {
			t.Errorf("%s: the lag is %v, want about %v", name, got, c.want)
		}
	}
}

func TestDueBeforeAgreesWithDueAt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		p := &plan{RunRequest: &load.RunRequest{Rate: maxRate / float64(1+random.Int64N(1<<random.IntN(50)))}}
		at := time.Duration(1 + random.Int64N(int64(maxDuration)>>random.IntN(40)))
		if n := p.dueBefore(at); p.dueAt(n) < at || p.dueAt(n-1) >= at {
			t.Fatalf("at %v a second, %d are due before %v", p.Rate, n, at)
		}
	}
}
