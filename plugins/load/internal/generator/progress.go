package generator

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// report tells the run's progress now and each second, until its result is called.
func (r *run) report(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var reporting sync.WaitGroup
	reporting.Go(func() {
		sdk.Report(ctx, r.progress("sending"))
		var before int64
		var then time.Duration
		for tick := time.Tick(time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
			requests, errors, p95 := r.book.SoFar()
			now := r.now()
			sdk.Report(ctx, r.progress(phase(float64(requests-before)/(now-then).Seconds(), p95, requests, errors)))
			before, then = requests, now
		}
	})
	return func() {
		cancel()
		reporting.Wait()
	}
}

// progress counts arrivals.
func (r *run) progress(phase string) sdk.Progress {
	if r.Count > 0 {
		return sdk.Progress{Phase: phase, Done: r.taken.Load(), Total: int64(r.Count) * int64(len(r.journeys))}
	}
	return sdk.Progress{Phase: phase, Done: r.dueBefore(min(r.now(), r.end())), Total: r.dueBefore(r.Duration)}
}

func phase(rate float64, p95 time.Duration, requests, errors int64) string {
	if requests == 0 {
		return "waiting for the first answer"
	}
	noun := "errors"
	if errors == 1 {
		noun = "error"
	}
	return fmt.Sprintf("%.0f requests/s, p95 %.1f ms, %d %s", rate, p95.Seconds()*1000, errors, noun)
}
