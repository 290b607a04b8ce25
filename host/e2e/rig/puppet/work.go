package main

import (
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// A worker answers /work/ as work.txt said at its start: "slow", "stall", "die" or "hang".
// The last three begin part of the way through a run.
type worker struct {
	mood   string
	served atomic.Int64
	gate   sync.RWMutex
}

func listenForWork() {
	mood, _ := os.ReadFile("work.txt")
	http.Handle("/work/", &worker{mood: strings.TrimSpace(string(mood))})
}

func (w *worker) ServeHTTP(out http.ResponseWriter, _ *http.Request) {
	const pastWarmUp = 80
	switch due := w.served.Add(1) == pastWarmUp; {
	case w.mood == "slow":
		time.Sleep(1500 * time.Millisecond)
	case due && w.mood == "die":
		os.Exit(7)
	case due && w.mood == "hang":
		w.gate.Lock()
	case due && w.mood == "stall":
		w.gate.Lock()
		time.AfterFunc(3*time.Second, w.gate.Unlock)
	}
	w.gate.RLock()
	defer w.gate.RUnlock()
	out.Header().Set("X-Row", "an-answers-canary")
	_, _ = out.Write([]byte("an-answers-canary"))
}
