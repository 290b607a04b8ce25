package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/launch"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

const (
	connections = 64
	// pacedRate is one that every tool can keep.
	pacedRate = 5000
)

// An effort is what one run of a load generator took.
type effort struct {
	requests  float64
	cpu, wall time.Duration
	// peak is in MB.
	peak float64
}

func (e effort) cpuEach() float64  { return e.cpu.Seconds() * 1e6 / e.requests }
func (e effort) wallEach() float64 { return e.wall.Seconds() * 1e6 / e.requests }

func (b *bench) measureLoad(ctx context.Context) ([]row, error) {
	if runtime.GOOS != "linux" {
		fmt.Fprintln(os.Stderr, "Skipped the load generator, whose figures are read from Linux's /proc.")
		return nil, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	go serveTrivially(listener)
	target := load.Target{Address: listener.Addr().String()}
	rows, err := b.loadCost(ctx, target)
	if err != nil {
		return nil, err
	}
	short, errShort := b.generate(ctx, target, pacedRate, b.load)
	long, errLong := b.generate(ctx, target, pacedRate, 10*b.load)
	sealed, errSealed := b.loadSealed(ctx)
	return append(rows, row{
		name: fmt.Sprintf("load, peak memory in %.0f s", 10*b.load.Seconds()), unit: "MB", ours: long.peak, peer: short.peak,
		mode: fmt.Sprintf("in %.0f s", b.load.Seconds()), limit: 1.1 * short.peak, target: "a tenth more",
		note: fmt.Sprintf("At %d requests a second.", pacedRate),
	}, sealed), errors.Join(errShort, errLong, errSealed)
}

func (b *bench) loadCost(ctx context.Context, target load.Target) ([]row, error) {
	url := "http://" + target.Address + "/"
	tools := map[string]func() (effort, error){
		"ours":         func() (effort, error) { return b.flatOut(ctx, target) },
		"ours paced":   func() (effort, error) { return b.generate(ctx, target, pacedRate, b.load/2) },
		"vegeta":       func() (effort, error) { return b.runVegeta(ctx, url, 0) },
		"vegeta paced": func() (effort, error) { return b.runVegeta(ctx, url, pacedRate) },
		"wrk":          func() (effort, error) { return b.runWrk(ctx, url) },
	}
	if _, err := exec.LookPath("wrk"); err != nil {
		fmt.Fprintln(os.Stderr, "Skipped the load generator's row beside wrk, which is absent. `apt-get install wrk` installs it.")
		delete(tools, "wrk")
	}
	cost := samples{}
	for range b.rounds {
		for name, send := range tools {
			e, err := send()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			cost.add(name, e.cpuEach())
		}
	}
	beside := func(name, ours, peer string, share float64, target string) row {
		r := row{name: name, unit: "µs", ours: cost.median(ours), peer: cost.median(peer), mode: strings.Fields(peer)[0], target: target}
		r.limit, r.note = r.peer/share, fmt.Sprintf("%.0f requests for each CPU-second, against %.0f.", 1e6/r.ours, 1e6/r.peer)
		return r
	}
	rows := []row{
		beside("load flat out, CPU per request", "ours", "vegeta", 2, "half the peer's"),
		beside(fmt.Sprintf("load at %d/s, CPU per request", pacedRate), "ours paced", "vegeta paced", 2, "half the peer's"),
	}
	if tools["wrk"] != nil {
		rows = append(rows, beside("load flat out, CPU per request", "ours", "wrk", 0.6, "the peer's over 0.6"))
	}
	return rows, nil
}

// flatOut has all its requests come due in a moment, and waits for their answers.
func (b *bench) flatOut(ctx context.Context, target load.Target) (effort, error) {
	return b.generate(ctx, target, 1_000_000, b.load/25)
}

// generate starts the plugin anew, and counts its start in its cost, as a peer's is.
func (b *bench) generate(ctx context.Context, target load.Target, rate float64, duration time.Duration) (effort, error) {
	process, err := launch.Start(ctx, launch.Options{Path: filepath.Join(b.bin, "greenroom-plugin-load"), Output: os.Stderr})
	if err != nil {
		return effort{}, err
	}
	defer process.Stop()
	request := load.Request{Method: "GET", Path: "/", Headers: []load.Header{{Name: "Host", Value: target.Address}}}
	m, err := load.NewClient(process.Conn).Run(ctx, &load.RunRequest{
		Targets: []load.Target{target}, Rate: rate, Duration: duration, Concurrency: connections, Timeout: 10 * time.Minute,
		Journeys: []load.Journey{{Name: "root", Weight: 1, Steps: []load.Step{{Route: "GET /", Requests: []load.Request{request}}}}},
	})
	if err != nil {
		return effort{}, err
	} else if m.Total.Errors > 0 {
		return effort{}, fmt.Errorf("requests failed: %v", m.Total.Failures)
	}
	e := effort{requests: float64(m.Total.Count), wall: time.Since(m.Started)}
	e.cpu, e.peak, err = usage(process.PID())
	return e, err
}

// usage is a live process's CPU time, and the most MB that it has held.
func usage(pid int) (cpu time.Duration, peak float64, err error) {
	stat, errStat := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	status, errStatus := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err := errors.Join(errStat, errStatus); err != nil {
		return 0, 0, err
	}
	_, afterName, _ := strings.Cut(string(stat), ") ")
	_, mark, _ := strings.Cut(string(status), "\nVmHWM:")
	fields := strings.Fields(afterName)
	var user, system int64 // in hundredths of a second
	_, err = fmt.Sscanln(fields[11]+" "+fields[12]+" "+strings.Fields(mark)[0], &user, &system, &peak)
	return time.Duration(user+system) * 10 * time.Millisecond, peak * 1024 / 1e6, err
}
