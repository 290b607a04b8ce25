package tally

import (
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

const (
	maxSlices = 240
	// finest doubles to a second.
	finest = time.Second / 64
	// sparse is the mean count of a slice below which its percentiles say little.
	sparse = 10
)

// A timeline's slices double in width whenever the run outgrows them, so its length need not be known.
type timeline struct {
	folds  int
	used   int
	slices [maxSlices]count
}

func (t *timeline) width() time.Duration { return finest << t.folds }

func (t *timeline) at(due time.Duration) *count {
	for due/t.width() >= maxSlices {
		t.fold()
	}
	i := int(due / t.width())
	t.used = max(t.used, i+1)
	return &t.slices[i]
}

func (t *timeline) fold() {
	for i := 1; i < t.used; i++ {
		from, to := &t.slices[i], &t.slices[i/2]
		to.times.drain(&from.times)
		to.all, to.errors, from.all, from.errors = to.all+from.all, to.errors+from.errors, 0, 0
	}
	t.folds, t.used = t.folds+1, (t.used+1)/2
}

func (t *timeline) result(requests int64) (slices []load.Slice) {
	for t.width() < time.Second && requests < int64(sparse*t.used) {
		t.fold()
	}
	for i, s := range t.slices[:t.used] {
		slices = append(slices, load.Slice{Start: time.Duration(i) * t.width(), Count: s.all, Errors: s.errors, Latency: s.times.brief()})
	}
	return slices
}
