package native

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/containers/divert"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/gateway"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const insideVariable = "DIVERT_TEST_INSIDE"

// inside reports whether this is a process of the test's own, in a new network namespace. If not, it runs one.
func inside(t *testing.T) bool {
	t.Helper()
	if os.Getenv(insideVariable) != "" {
		return true
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	cmd.Env = []string{insideVariable + "=1", "TMPDIR=" + t.TempDir()}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if out, err := cmd.CombinedOutput(); cmd.ProcessState == nil && os.Getenv("CI") == "" {
		t.Skipf("this machine gives no user namespace: %v", err)
	} else if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func dialer(dns string) *net.Dialer {
	return &net.Dialer{Resolver: &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, dns, divert.Resolver+":53")
	}}}
}

func get(network, dns, url string) (int, string) {
	client := &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
		return dialer(dns).DialContext(ctx, network, address)
	}}}
	res := must(client.Do(must(http.NewRequestWithContext(context.Background(), http.MethodGet, url, nil)))) //nolint:bodyclose // on the next line
	defer res.Body.Close()
	return res.StatusCode, string(must(io.ReadAll(res.Body)))
}

func awaitTallies(t *testing.T, dir string, done func([]runtime.Tally) bool) {
	t.Helper()
	for until := time.Now().Add(20 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		if tallies := must(gateway.ReadTraffic(dir, 0)).Tallies; done(tallies) {
			return
		} else if time.Now().After(until) {
			t.Fatalf("the log has %+v", tallies)
		}
	}
}

func TestAllTrafficReachesTheGateway(t *testing.T) {
	if !inside(t) {
		return
	}
	files, dir := must(divert.Open(gateway.Own())), t.TempDir()
	families := map[string]string{"4": "192.0.2.7"}
	if len(files) == 5 {
		families["6"] = "2001:db8::7"
	}
	local := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "for ", r.Host) }))
	defer local.Close()
	g := must(gateway.New(dir, runtime.Egress{Rules: []runtime.Rule{
		{Host: "allowed.test", Mode: runtime.Allow, Upstream: local.URL},
		{Host: "mail.test", Mode: runtime.Capture},
	}}))
	served := make(chan error)
	go func() { served <- divert.Serve(files, g) }()

	if status, _ := get("tcp", "udp", local.URL); status != http.StatusOK || len(must(gateway.ReadTraffic(dir, 1)).Recent) != 0 {
		t.Errorf("loopback was not left alone: %d", status)
	}
	for family, raw := range families {
		for _, dns := range []string{"udp", "tcp"} {
			if _, body := get("tcp"+family, dns, "http://allowed.test.:1234"); body != "for allowed.test:1234" {
				t.Errorf("IPv%s, DNS over %s: %s", family, dns, body)
			}
		}
		if status, _ := get("tcp"+family, "udp", "http://"+net.JoinHostPort(raw, "81")); status != http.StatusForbidden {
			t.Errorf("%s answered %d", raw, status)
		}
		mail := must(dialer("udp").Dial("tcp"+family, "mail.test.:587"))
		if greeting := must(bufio.NewReader(mail).ReadString('\n')); !strings.HasPrefix(greeting, "220 ") {
			t.Errorf("IPv%s: greeted with %q", family, greeting)
		}
		mail.Close()
		for _, host := range []string{raw, "stats" + family + ".test"} {
			if _, err := must(dialer("udp").Dial("udp"+family, net.JoinHostPort(host, "8125"))).Write([]byte("x")); !errors.Is(err, syscall.EPERM) {
				t.Errorf("a datagram to %s: %v", host, err)
			}
		}
		awaitTallies(t, dir, func(got []runtime.Tally) bool {
			return slices.Contains(got, runtime.Tally{Host: raw, Port: 81, Protocol: "http", Mode: runtime.Block, Reason: runtime.RawAddress, Count: 1}) &&
				slices.Contains(got, runtime.Tally{Host: raw, Port: 8125, Protocol: "udp", Mode: runtime.Block, Reason: runtime.UDP, Count: 1}) &&
				slices.ContainsFunc(got, func(tally runtime.Tally) bool { return tally.Host == "stats"+family+".test" })
		})
	}
	g.Close()
	if err := <-served; err != nil {
		t.Errorf("Serve ended with %v", err)
	}
}

func TestAFloodOfDatagramsIsCountedInFull(t *testing.T) {
	if !inside(t) {
		return
	}
	files, dir := must(divert.Open(gateway.Own())), t.TempDir()
	g := must(gateway.New(dir, runtime.Egress{}))
	defer g.Close()
	conn, sent := must(dialer("udp").Dial("udp4", "192.0.2.7:9")), int64(0)
	send := func() {
		_, _ = conn.Write([]byte("x"))
		sent++
	}
	for range 20000 { // more than the socket holds, since nothing reads it yet
		send()
	}
	go divert.Serve(files, g) //nolint:errcheck // the tallies show whether it ran
	var marked bool
	awaitTallies(t, dir, func(got []runtime.Tally) bool {
		var counted int64
		for _, tally := range got {
			counted += tally.Count
			marked = marked || tally.Host == ""
		}
		if !marked {
			send() // a gap shows with the next one that has room
		}
		return marked && counted == sent
	})
}

func TestServeReturnsWhenASocketFails(t *testing.T) {
	if !inside(t) {
		return
	}
	files := must(divert.Open(gateway.Own()))
	g := must(gateway.New(t.TempDir(), runtime.Egress{}))
	defer g.Close()
	if err := syscall.Shutdown(int(files[len(files)-1].Fd()), syscall.SHUT_RDWR); err != nil {
		t.Fatal(err)
	}
	if divert.Serve(files, g) == nil {
		t.Error("Serve gave no error")
	}
}
