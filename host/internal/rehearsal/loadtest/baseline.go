package loadtest

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/queries"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

const (
	baselineFormat = 1
	mostBaselines  = 50
)

// A baseline is what the base measured.
type baseline struct {
	Format int `json:"format"`
	// Mix, Rate and Concurrency are what was sent. Costs do not depend on them.
	Mix         string                   `json:"mix"`
	Rate        float64                  `json:"rate"`
	Concurrency int                      `json:"concurrency"`
	Routes      map[string]spread        `json:"routes"`
	Costs       map[string]*queries.Cost `json:"costs"`
}

// A spread is one route's latencies.
type spread struct {
	Count int64 `json:"count"`
	// Percentiles has each from the first to the hundredth, in milliseconds.
	Percentiles []float64 `json:"percentiles"`
}

// allRoutes stands among a run's routes for all of them together.
const allRoutes = "all routes"

// spreadsOf leaves out a route that mostly fails, since failing is quick.
func spreadsOf(seen *load.Measurements) map[string]spread {
	spreads, total := map[string]spread{}, seen.Total
	total.Name = allRoutes
	for _, t := range append(slices.Clip(seen.Routes), total) {
		if s := (spread{Count: t.Count}); 2*t.Errors < t.Count {
			for _, latency := range t.Latency.Percentiles {
				s.Percentiles = append(s.Percentiles, ms(latency))
			}
			spreads[t.Name] = s
		}
	}
	return spreads
}

// ms rounds to the microsecond.
func ms(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// timedLike reports whether a run's latencies may be held to its. Those of a lighter one may.
func (b *baseline) timedLike(mix string, rate float64, concurrency int) bool {
	return b != nil && len(b.Routes) > 0 && b.Mix == mix && rate <= b.Rate*1.001 && b.Concurrency == concurrency
}

// A shelf is the folder of a repository's baselines.
type shelf string

// path is by all that another run must share to be compared at all.
func (s shelf) path(parts ...string) string {
	return filepath.Join(string(s), project.Digest(parts...)[:32]+".json")
}

// read returns nil for one that is absent, damaged or in another format: it can be measured again.
func read(path string) *baseline {
	b := &baseline{}
	data, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(data, b) != nil || b.Format != baselineFormat {
		return nil
	}
	return b
}

// write also removes the oldest.
func (s shelf) write(path string, b *baseline) error {
	b.Format = baselineFormat
	data, err := text.Marshal(b)
	if err == nil {
		err = store.WriteFile(path, data)
	}
	entries, _ := os.ReadDir(string(s)) // err says why there are none
	written := func(entry os.DirEntry) (at time.Time) {
		if info, err := entry.Info(); err == nil {
			at = info.ModTime()
		}
		return at
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return written(b).Compare(written(a)) })
	for _, old := range entries[min(len(entries), mostBaselines):] {
		_ = os.Remove(filepath.Join(string(s), old.Name())) // the next write tries again
	}
	return err
}
