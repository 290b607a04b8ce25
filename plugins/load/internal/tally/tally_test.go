package tally

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestPercentilesAreWithinAHundredthAndNeverLess(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var b Book
	line := b.Route("GET /")
	var times []time.Duration
	for range 10_000 {
		times = append(times, time.Millisecond+time.Duration(random.Int64N(int64(time.Minute)>>random.IntN(16))))
		b.AddRequest(line, Outcome{Ended: times[len(times)-1]})
	}
	slices.Sort(times)
	latency := b.Measurements().Routes[0].Latency
	for i := range 100 {
		if got, want := latency.Percentiles[i], times[100*(i+1)-1]; got < want || got > want+want/100 {
			t.Errorf("p%d is %v, want %v", i+1, got, want)
		}
	}
}

func TestTheTimelineKeepsAStallInPlaceHoweverLongTheRun(t *testing.T) {
	for _, length := range []time.Duration{time.Second, 10 * time.Second, 100 * time.Second, 24 * time.Hour} {
		var b Book
		line, stallAt := b.Route("GET /"), length/5000*1234
		for due := time.Duration(0); due < length; due += length / 5000 {
			o := Outcome{Due: due, Ended: due + time.Millisecond}
			if due == stallAt {
				o.Ended, o.Failure.Cause = due+time.Minute, "timeout"
			}
			b.AddRequest(line, o)
		}
		timeline := b.Measurements().Timeline
		var count int64
		for _, s := range timeline {
			count += s.Count
			if holds := s.Start <= stallAt && stallAt < s.Start+timeline[1].Start; holds != (s.Latency.Max == time.Minute) || holds != (s.Errors == 1) {
				t.Errorf("in %v with a stall at %v, a slice is %+v", length, stallAt, s)
			}
		}
		if count != 5000 || len(timeline) < 60 || len(timeline) > maxSlices {
			t.Errorf("%v has %d requests in %d slices", length, count, len(timeline))
		}
	}
}
