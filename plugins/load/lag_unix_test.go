//go:build unix

package main

import (
	"net/http"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest"
)

func TestAGeneratorThatIsHeldUpOwnsTheDelay(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t)
	freeze := sync.OnceFunc(func() {
		_ = syscall.Kill(p.PID(), syscall.SIGSTOP)
		time.Sleep(time.Second)
		_ = syscall.Kill(p.PID(), syscall.SIGCONT)
	})
	plan := planFor(application(t, func(http.ResponseWriter, *http.Request) { freeze() }))
	plan.Rate, plan.Duration, plan.Concurrency = 200, 3*time.Second, 1
	if m := measure(t.Context(), t, p.Load(), plan); m.Lag.P95 < 700*time.Millisecond {
		t.Errorf("a second's freeze gave a lag of %v at p95", m.Lag.P95)
	}
}
