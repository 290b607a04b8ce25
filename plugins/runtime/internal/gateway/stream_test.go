package gateway

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/smtp"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/capture"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func TestOtherProtocolsAreSplicedUnderAWholeAllow(t *testing.T) {
	ca := must(newAuthority())
	greeter := serveEach(listen(t), func(conn net.Conn) {
		fmt.Fprintln(conn, "hello")
		echo(conn)
	})
	never := serveEach(listen(t), func(net.Conn) { t.Error("a blocked connection got out") })
	r := newRig(t,
		runtime.Rule{Host: "db.test", Mode: runtime.Allow, Upstream: greeter},
		runtime.Rule{Host: "cache.test", Mode: runtime.Allow, Upstream: serveEach(listen(t), echo)},
		runtime.Rule{Host: "queue.test", Mode: runtime.Allow, Upstream: serveEach(tls.NewListener(listen(t), ca.config("")), echo), CA: ca.pem},
		runtime.Rule{Host: "api.test", Mode: runtime.Allow, Upstream: never, Paths: []string{"/**"}})

	for _, port := range []string{"3306", "4000"} {
		if got := line(r.dial("db.test:" + port)); got != "hello\n" {
			t.Errorf("port %s greeted with %q", port, got)
		}
		r.logged("tcp db.test:" + port + " allow #1 0")
	}
	for want, conn := range map[string]net.Conn{
		"tcp cache.test:8080 allow #2 0": r.dial("cache.test:8080"),
		"tls queue.test:443 allow #3 0":  r.dialTLS("queue.test:443", "queue.test", "mqtt"),
	} {
		fmt.Fprint(conn, "*1\r\n")
		_ = closeWrite(conn)
		if got := string(must(io.ReadAll(conn))); got != "*1\r\n" {
			t.Errorf("%s: echoed %q", want, got)
		}
		r.logged(want)
	}
	for address, want := range map[string]string{
		"api.test:6379": "tcp api.test:6379 block #4 not_http 0", "other.test:25": "smtp other.test:25 block #0 default 0", "192.0.2.7:22": "tcp 192.0.2.7:22 block #0 raw_address 0",
	} {
		conn := r.dial(address)
		if strings.HasPrefix(address, "api") {
			fmt.Fprint(conn, "PING\r\n")
		}
		line(conn)
		r.logged(want)
	}
	r.dial("api.test:443").Close()
	eventually(t, "the unused connection", func() bool { return r.last() == "tcp api.test:443 allow #4 0" })
}

func TestKeepingQuietFirstDoesNotHideARequest(t *testing.T) {
	connected := make(chan bool, 1)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s got out", r.Host) }))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connected <- true
		}
	}
	server.Start()
	defer server.Close()
	r := newRig(t, runtime.Rule{Host: "allowed.test", Mode: runtime.Allow, Upstream: server.URL})
	conn := r.dial("allowed.test:3306")
	<-connected
	raw(conn, "GET / HTTP/1.1\r\nHost: evil.test\r\n\r\n")
	r.logged("http evil.test:3306 GET / block #0 default 403")
	if got := describe(must(ReadTraffic(r.dir, 2)).Recent[0]); got != "tcp allowed.test:3306 allow #1 0" {
		t.Errorf("the idle connection was logged as %q", got)
	}
}

func TestMailIsCapturedHoweverItIsSent(t *testing.T) {
	r := newRig(t, runtime.Rule{Host: "mail.test", Mode: runtime.Capture})
	for i, port := range []string{"25", "587", "465", "1025"} {
		var conn net.Conn
		if port == "465" {
			conn = r.dialTLS("mail.test:465", "mail.test")
		} else {
			conn = r.dial("mail.test:" + port)
		}
		client := must(smtp.NewClient(conn, "mail.test"))
		if port == "587" {
			if err := client.StartTLS(&tls.Config{ServerName: "mail.test", RootCAs: r.trust}); err != nil {
				t.Fatal(err)
			}
		}
		_, _ = client.Mail("a@shop.test"), client.Rcpt("b@shop.test")
		text := must(client.Data())
		fmt.Fprintf(text, "Subject: %s\r\n\r\nHello", port)
		text.Close()
		r.logged("smtp mail.test:" + port + " capture #1 0")
		if got := must(capture.Read(t.Context(), r.dir, &runtime.MessagesRequest{Limit: 1})); got.Total != i+1 || got.Messages[0].Subject != port {
			t.Errorf("port %s: %+v", port, got)
		}
	}
}

func TestConnectionsPastTheLimitAreRefusedAndLogged(t *testing.T) {
	r := newRig(t)
	r.connections = make(slots, 1)
	first := r.dial("a.test:443")
	line(r.dial("b.test:443"))
	r.logged("tcp b.test:443 block #0 too_many 0")
	first.Close()
	eventually(t, "the place given back", func() bool { return len(r.connections) == 0 })
}

type panicking struct{ net.Conn }

func (panicking) Read([]byte) (int, error) { panic("provoked") }

func TestAPanicEndsOneConnection(t *testing.T) {
	r := newRig(t)
	client, server := net.Pipe()
	r.Accept(panicking{server}, netip.MustParseAddrPort("192.0.2.7:80"))
	line(client)
	r.logged("tcp 192.0.2.7:80 block #0 not_http 0")
	if got := r.get("http://a.test/"); got.status != http.StatusForbidden {
		t.Errorf("afterwards: %+v", got)
	}
}

func FuzzClassify(f *testing.F) {
	for start, want := range map[string]traffic{
		"GET / HTTP/1.1\r\n": webTraffic, "\r\nget\t/\thttp/1.1": webTraffic, "PRI * HTTP/2.0": webTraffic,
		"GE": unclear, "GET /\r\n": webTraffic, "GET ht": unclear, "\x16": unclear, "\x16\x03\x01": tlsTraffic, "\x15\x03\x03": tlsTraffic,
		"SSH-2.0-OpenSSH_9 Debian\r\n": otherTraffic, "\x00\x00\x00\x08": otherTraffic, "*1\r\n": otherTraffic, "AMQP\x00": otherTraffic,
	} {
		if got := classify([]byte(start)); got != want {
			f.Errorf("%q is %d, want %d", start, got, want)
		}
		f.Add(start)
	}
	f.Fuzz(func(t *testing.T, start string) {
		if _, err := http.ReadRequest(bufio.NewReader(strings.NewReader(start + "\r\n\r\n"))); err != nil || strings.Contains(start, "\x00") {
			return
		}
		for n := range len(start) + 1 {
			if classify([]byte(start[:n])) == otherTraffic {
				t.Fatalf("%q would be spliced", start[:n])
			}
		}
	})
}
