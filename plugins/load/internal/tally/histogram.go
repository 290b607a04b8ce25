package tally

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

const longest = time.Hour

// A histogram holds times to within a hundredth, and never understates one. It takes 26 KB once it has any.
type histogram struct {
	micros *hdrhistogram.Histogram
	max    time.Duration
}

func (h *histogram) counts() *hdrhistogram.Histogram {
	if h.micros == nil {
		h.micros = hdrhistogram.New(1, longest.Microseconds(), 2)
	}
	return h.micros
}

func (h *histogram) add(d time.Duration, times int64) {
	h.max = max(h.max, d)
	_ = h.counts().RecordValues((min(max(d, 0), longest) + time.Microsecond - 1).Microseconds(), times) // it is in range
}

// drain moves another's times into it.
func (h *histogram) drain(from *histogram) {
	if from.micros != nil {
		h.counts().Merge(from.micros)
		h.max, from.max = max(h.max, from.max), 0
		from.micros.Reset()
	}
}

func (h *histogram) at(percentile float64) time.Duration {
	if h.micros == nil {
		return 0
	}
	return min(time.Duration(h.micros.ValueAtPercentile(percentile))*time.Microsecond, h.max)
}

func (h *histogram) brief() load.Latency {
	return load.Latency{P50: h.at(50), P95: h.at(95), P99: h.at(99), Max: h.max}
}

func (h *histogram) full() load.Latency {
	latency := h.brief()
	for p := 1.0; p <= 100 && h.micros != nil; p++ {
		latency.Percentiles = append(latency.Percentiles, h.at(p))
	}
	return latency
}
