package rig

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A Process is one line of ps.
type Process struct {
	PID, Parent int
	// RSS is the resident memory in bytes.
	RSS     int
	Command string
}

func processes(tb testing.TB) []Process {
	tb.Helper()
	out, err := exec.CommandContext(tb.Context(), "ps", "-A", "-ww", "-o", "pid=,ppid=,rss=,state=,args=").Output()
	if err != nil {
		tb.Fatalf("ps: %v", err)
	}
	var all []Process
	for line := range strings.Lines(string(out)) {
		if fields := strings.Fields(line); len(fields) > 4 && fields[3][0] != 'Z' {
			number := func(i int) int { n, _ := strconv.Atoi(fields[i]); return n }
			all = append(all, Process{number(0), number(1), number(2) << 10, strings.Join(fields[4:], " ")})
		}
	}
	return all
}

// Children returns the live processes that this one started.
func Children(tb testing.TB, pid int) []Process {
	tb.Helper()
	var children []Process
	for _, process := range processes(tb) {
		if process.Parent == pid {
			children = append(children, process)
		}
	}
	return children
}

// Find returns a live process.
func Find(tb testing.TB, pid int) (Process, bool) {
	tb.Helper()
	for _, process := range processes(tb) {
		if process.PID == pid {
			return process, true
		}
	}
	return Process{}, false
}

// Mentioning returns the live processes whose command lines have some text.
func Mentioning(tb testing.TB, text string) []Process {
	tb.Helper()
	return slices.DeleteFunc(processes(tb), func(p Process) bool { return !strings.Contains(p.Command, text) })
}
