package gateway

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func totals(traffic *runtime.Traffic) (all, noCredential int64) {
	for _, tally := range traffic.Tallies {
		if all += tally.Count; tally.Reason == runtime.NoCredential {
			noCredential += tally.Count
		}
	}
	return all, noCredential
}

func TestTalliesStayExactInABoundedLog(t *testing.T) {
	const count = 6000
	dir := t.TempDir()
	j := must(openJournal(dir))
	for i := range count {
		d := runtime.Decision{Host: fmt.Sprintf("h%d.test", i), Path: strings.Repeat("p", 9000), Mode: runtime.Block, Status: i}
		if i >= count/2 && i%10 == 0 {
			d.Reason = runtime.NoCredential
		}
		if err := j.add(d, 1); err != nil {
			t.Fatal(err)
		}
		if i == count-100 {
			// As after a SIGKILL in the middle of a line.
			fmt.Fprint(j.file, `{"Host":"cut`)
			if all, _ := totals(must(ReadTraffic(dir, 0))); all != int64(i+1) {
				t.Fatalf("counted %d of %d", all, i+1)
			}
			j.file.Close()
			j = must(openJournal(dir))
		}
	}
	defer j.close()
	got := must(ReadTraffic(dir, 2))
	if all, noCredential := totals(got); all != count || noCredential != count/20 || len(got.Tallies) > maxTallies+spareTallies+2 {
		t.Errorf("counted %d and %d, in %d tallies", all, noCredential, len(got.Tallies))
	}
	if !slices.ContainsFunc(got.Tallies, func(tally runtime.Tally) bool { return tally.Reason == runtime.NoCredential && tally.Host != "" }) {
		t.Error("a flood hid every host that had no credential")
	}
	if len(got.Recent) != 2 || got.Recent[1].Status != count-1 || !slices.Equal(got.Tallies, j.summary.tallies) {
		t.Errorf("the last are %+v", got.Recent)
	}
	if size := must(os.Stat(j.path)).Size(); size > 2*maxEntryBytes || len(must(os.ReadDir(dir))) != 1 {
		t.Errorf("the log has %d bytes", size)
	}
}

func TestWhatLeavesIsLoggedFirstAndCountedOnce(t *testing.T) {
	arrived, release := make(chan http.Header), make(chan struct{})
	hold := func(header http.Header) {
		arrived <- header
		<-release
	}
	r := newRig(t, outside(t, "pay.test", runtime.Allow, func(_ http.ResponseWriter, r *http.Request) { hold(r.Header) }),
		runtime.Rule{Host: "db.test", Mode: runtime.Allow, Upstream: serveEach(listen(t), func(net.Conn) { hold(nil) })})
	for _, c := range []struct {
		send          func()
		before, after string
	}{
		{func() { r.get("https://pay.test/", "Max-Forwards: 0") }, "https pay.test:443 GET / allow #1 0", "https pay.test:443 GET / allow #1 200"},
		{func() { line(r.dialTLS("db.test:465", "db.test")) }, "smtp db.test:465 allow #2 0", "smtp db.test:465 block #2 unreachable 0"},
	} {
		var client sync.WaitGroup
		client.Go(c.send)
		if header := <-arrived; header.Get("Max-Forwards") != "" {
			t.Error("a request could be addressed to a proxy on its way")
		}
		r.logged(c.before)
		r.log.mu.Lock()
		r.log.written = 2 * maxEntryBytes // so the outcome goes to a new file
		r.log.mu.Unlock()
		release <- struct{}{}
		client.Wait()
		r.logged(c.after)
	}
	got := must(ReadTraffic(r.dir, 10))
	if all, _ := totals(got); all != 2 || len(got.Tallies) != 2 || len(got.Recent) != 2 {
		t.Errorf("the log has %+v", got)
	}
}

func TestALogThatCannotBeWrittenStopsTrafficAndIsAnError(t *testing.T) {
	for name, spoil := range map[string]func(*journal){
		"write":   func(j *journal) { j.file.Close() },
		"compact": func(j *journal) { j.written, _ = 2*maxEntryBytes, os.Mkdir(j.path+".new", 0o700) },
	} {
		r := newRig(t, outside(t, "allowed.test", runtime.Allow, func(http.ResponseWriter, *http.Request) { t.Error("a request got out") }))
		r.log.mu.Lock()
		spoil(r.log)
		r.log.mu.Unlock()
		if got := r.get("https://allowed.test/"); got.status != http.StatusServiceUnavailable {
			t.Errorf("%s: %+v", name, got)
		}
		if _, err := ReadTraffic(r.dir, 1); err == nil || !strings.Contains(err.Error(), "could not be written") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestALogThatCannotBeReadIsAnError(t *testing.T) {
	if _, err := ReadTraffic(t.TempDir(), 1); err == nil {
		t.Error("an absent log was read")
	}
	for _, text := range []string{"", "\n", "{}", "text\n", "{}\n\x00\x00\n{}\n"} {
		dir := t.TempDir()
		_ = os.WriteFile(filepath.Join(dir, journalName), []byte(text), 0o600)
		if _, err := ReadTraffic(dir, 1); err == nil {
			t.Errorf("%q was read", text)
		}
	}
}

func FuzzSummary(f *testing.F) {
	f.Add([]byte(`{"Tallies":[{"Host":"a","Count":2}]}` + "\n" + `{"Host":"a","Count":1}` + "\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := parseSummary(data); err == nil && len(s.traffic(1).Recent) > 1 {
			t.Error("the tail is too long")
		}
	})
}
