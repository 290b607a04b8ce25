//go:build acceptance

package main

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// processes returns the command lines, by pid, of those that name a folder. Each of a browser's names its profile.
func processes(folder string) map[int][]byte {
	found := map[int][]byte{}
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); bytes.Contains(line, []byte(folder+"/greenroom-browser-")) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			found[pid] = line
		}
	}
	return found
}

func TestNothingOfTheBrowserIsLeft(t *testing.T) {
	for name, end := range map[string]func(w *window, folder string){
		"after the plugin is killed": func(w *window, _ string) { _ = syscall.Kill(-w.process.PID(), syscall.SIGKILL) },
		"after the plugin exits":     func(w *window, _ string) { w.process.Stop() },
		"after crashes and Quit":     crashAndQuit,
	} {
		t.Run(name, func(t *testing.T) {
			folder, err := os.MkdirTemp("", "") //nolint:usetesting // t.TempDir is too long to hold a socket
			if err != nil {
				t.Fatal(err)
			}
			defer os.RemoveAll(folder)
			w := launch(t, "TMPDIR="+folder).open(t, site(t, map[string]string{"/": "Hello"}, nil))
			w.do(visit("/"), says("Hello"))
			if running := processes(folder); len(running) < 3 {
				t.Fatalf("the browser's processes were not found: %v", running)
			}
			end(w, folder)
			for deadline := time.Now().Add(time.Minute); leftIn(folder) > 0; time.Sleep(20 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("its files or these are left: %v", slices.Collect(maps.Keys(processes(folder))))
				}
			}
		})
	}
}

func leftIn(folder string) int {
	files, _ := os.ReadDir(folder)
	return len(files) + len(processes(folder))
}

func crashAndQuit(w *window, folder string) {
	for _, crash := range [][2]string{{"--type=renderer", "tab crashed"}, {"--no-startup-window", "browser crashed"}} {
		for pid, line := range processes(folder) {
			if bytes.Contains(line, []byte(crash[0])) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
		_, err := w.Do(w.t.Context(), &step{Session: w.session, Action: browser.ExpectText, Value: "Goodbye", Timeout: time.Minute})
		if crash[1] == "browser crashed" {
			_, err = w.Open(w.t.Context(), &browser.OpenRequest{Browser: w.id})
		}
		wantUnavailable(w.t, err, crash[1], "Run it again")
	}
	w.close(true)
	if _, err := w.Quit(w.t.Context(), &browser.QuitRequest{Browser: w.id}); err != nil || leftIn(folder) > 0 {
		w.t.Errorf("Quit gave %v, and left its files or %v", err, processes(folder))
	}
}
