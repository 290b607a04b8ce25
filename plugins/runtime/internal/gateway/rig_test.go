package gateway

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A rig is a gateway on real sockets, for which every name outside leads to loopback.
type rig struct {
	*Gateway
	t        *testing.T
	dir      string
	listener net.Listener
	trust    *x509.CertPool
}

func newRig(t *testing.T, rules ...runtime.Rule) *rig {
	t.Helper()
	r := &rig{t: t, dir: t.TempDir(), listener: listen(t), trust: x509.NewCertPool()}
	r.Gateway = must(New(r.dir, runtime.Egress{Rules: rules}))
	t.Cleanup(func() { r.Close() })
	r.trust.AppendCertsFromPEM(r.Authority())
	r.network.proxy = func(*url.URL) (*url.URL, error) { return nil, nil }
	r.network.resolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go answerLoopback(server)
		return client, nil
	}}
	return r
}

func answerLoopback(conn net.Conn) {
	defer conn.Close()
	query := make([]byte, 1500)
	n, _ := conn.Read(query)
	var m dnsmessage.Message
	if n < 2 || m.Unpack(query[2:n]) != nil {
		return
	}
	m.Response, m.Authoritative, m.Additionals = true, true, nil
	if q := m.Questions[0]; q.Type == dnsmessage.TypeA {
		m.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}}}}
	}
	answer := must(m.Pack())
	_, _ = conn.Write(append([]byte{0, byte(len(answer))}, answer...))
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	return listener
}

// dial connects as a client inside would. The address is only told to the gateway.
func (r *rig) dial(address string) net.Conn {
	host, port, _ := net.SplitHostPort(address)
	to, err := netip.ParseAddr(host)
	if err != nil {
		to, _ = r.addressesOf(host)
	}
	conn := must(new(net.Dialer).DialContext(r.t.Context(), "tcp", r.listener.Addr().String()))
	r.t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
	r.Accept(must(r.listener.Accept()), netip.AddrPortFrom(to, uint16(must(strconv.Atoi(port)))))
	return conn
}

func (r *rig) dialTLS(address, name string, protocols ...string) *tls.Conn {
	return tls.Client(r.dial(address), &tls.Config{ServerName: name, RootCAs: r.trust, NextProtos: protocols})
}

func (r *rig) transport(http2 bool) *http.Transport {
	return &http.Transport{
		ForceAttemptHTTP2: http2, DisableCompression: true, TLSClientConfig: &tls.Config{RootCAs: r.trust},
		DialContext: func(_ context.Context, _, address string) (net.Conn, error) { return r.dial(address), nil },
	}
}

type answer struct {
	status          int
	header, trailer http.Header
	body            string
}

func read(res *http.Response, err error) answer {
	defer must(res, err).Body.Close()
	body := must(io.ReadAll(res.Body))
	return answer{res.StatusCode, res.Header, res.Trailer, string(body)}
}

// request takes headers as "Name: value".
func request(method, url string, body io.Reader, headers ...string) *http.Request {
	req := must(http.NewRequestWithContext(context.Background(), method, url, body))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Add(name, value)
	}
	return req
}

func send(transport http.RoundTripper, req *http.Request) answer {
	return read(transport.RoundTrip(req))
}

func (r *rig) get(url string, headers ...string) answer {
	return send(r.transport(false), request(http.MethodGet, url, nil, headers...))
}

// raw sends a request just as it is written.
func raw(conn net.Conn, text string) answer {
	fmt.Fprint(conn, text)
	return read(http.ReadResponse(bufio.NewReader(conn), nil))
}

// logged checks the last decision, without waiting for it.
func (r *rig) logged(want string) {
	r.t.Helper()
	if got := r.last(); got != want {
		r.t.Errorf("logged %q, want %q", got, want)
	}
}

func (r *rig) last() string {
	for _, d := range must(ReadTraffic(r.dir, 1)).Recent {
		return describe(d)
	}
	return ""
}

func describe(d runtime.Decision) string {
	return strings.Join(strings.Fields(fmt.Sprintf("%s %s:%d %s %s %s #%d %s %d", d.Protocol, d.Host, d.Port, d.Method, d.Path, d.Mode, d.Rule, d.Reason, d.Status)), " ")
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for until := time.Now().Add(20 * time.Second); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(until) {
			t.Fatalf("never saw %s", what)
		}
	}
}

// outside starts a TLS server with a certificate for any name, and gives a rule that leads to it.
func outside(t *testing.T, host string, mode runtime.Mode, handler http.HandlerFunc) runtime.Rule {
	t.Helper()
	ca, server := must(newAuthority()), httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = quiet()
	config := ca.config("127.0.0.1")
	config.NextProtos = []string{"h2", "http/1.1"}
	server.Listener = tls.NewListener(server.Listener, config)
	server.Start()
	t.Cleanup(server.Close)
	return runtime.Rule{Host: host, Mode: mode, Upstream: server.Listener.Addr().String(), CA: ca.pem}
}

func tell(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Host, " ", r.RequestURI) }

// serveEach runs serve on each connection, and gives the address.
func serveEach(listener net.Listener, serve func(net.Conn)) string {
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func echo(conn net.Conn) { _, _ = io.Copy(conn, conn) }

func line(conn io.Reader) string {
	text, _ := bufio.NewReader(conn).ReadString('\n')
	return text
}
