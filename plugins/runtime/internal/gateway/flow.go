package gateway

import (
	"bufio"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// patience is how long a client may take over a handshake or the start of a request.
const patience = 10 * time.Second

// A flow is a client's connection, or one inside its TLS or its CONNECT tunnel.
type flow struct {
	net.Conn
	in *bufio.Reader
	to target
	// tls is set inside TLS.
	tls *tls.ConnectionState
	// tunnels counts the CONNECTs around it.
	tunnels int
	// accounted says that the log has it, or that something has taken on to put it there.
	accounted atomic.Bool
}

func newFlow(conn net.Conn, to target, tunnels int) *flow {
	return &flow{Conn: conn, in: bufio.NewReader(conn), to: to, tunnels: tunnels}
}

func (f *flow) Read(p []byte) (int, error) { return f.in.Read(p) }

func (f *flow) CloseWrite() error { return closeWrite(f.Conn) }

// protocol is the best guess for what is not HTTP.
func (f *flow) protocol() string {
	switch {
	case slices.Contains([]int{25, 465, 587, 2465, 2525, 2587}, f.to.port):
		return "smtp"
	case f.tls != nil:
		return "tls"
	}
	return "tcp"
}

// Accept takes over a connection that was bound for an address, and returns at once.
func (g *Gateway) Accept(conn net.Conn, to netip.AddrPort) {
	f := newFlow(conn, g.names.target(to), 0)
	if !g.spawn(conn, func() { g.serve(f) }) {
		g.record(f, verdict{}.blocked(runtime.TooMany), f.protocol())
		conn.Close()
	}
}

// record logs a flow once, and reports whether it may go on. A log that cannot be
// written tells its readers so by itself.
func (g *Gateway) record(f *flow, v verdict, protocol string) bool {
	return f.accounted.Swap(true) || g.log.add(v.decision(f.to, protocol), 1) == nil
}

// serve finds out what a flow carries, and hands it on.
func (g *Gateway) serve(f *flow) {
	v := g.policy.Load().stream(f.to)
	defer func() { g.record(f, v.blocked(runtime.NotHTTP), f.protocol()) }() // what a panic left out
	kind := f.sniff(silence(f, v))
	if kind == silent && v.mode == runtime.Allow {
		if g.spliceIfGreeted(f, v) {
			f.accounted.Store(true)
			return
		}
		kind = f.sniff(patience)
	}
	switch v = g.policy.Load().stream(f.to); {
	case kind == webTraffic:
		g.serveHTTP(f)
	case kind == tlsTraffic && f.tls == nil:
		g.serveTLS(f)
	case kind == hungUp:
		g.record(f, unused(v), f.protocol())
	case v.mode == runtime.Allow && kind == otherTraffic:
		g.splice(f, v)
	case v.mode == runtime.Capture && kind == silent:
		g.captureMail(f, v)
	case v.mode == runtime.Block:
		g.record(f, v, f.protocol())
	default:
		g.record(f, v.blocked(runtime.NotHTTP), f.protocol())
	}
}

// unused gives the verdict on a connection that carried nothing, and so nothing that its rule could not read.
func unused(v verdict) verdict {
	if v.reason == runtime.NotHTTP {
		return v.rule.verdict()
	}
	return v
}

// silence is how long a client must say nothing to be taken as waiting for the server to speak.
func silence(f *flow, v verdict) time.Duration {
	greets := []int{21, 22, 25, 110, 143, 587, 2525, 2587, 3306, 4222}
	if f.tls != nil {
		greets = []int{465, 993, 995, 2465}
	}
	mail := v.mode == runtime.Capture && v.rule.Provider == "smtp"
	web := slices.Contains([]int{80, 443, 8080, 8443}, f.to.port) || v.reason == runtime.NotHTTP
	switch {
	case slices.Contains(greets, f.to.port), mail && f.tls != nil:
		return 50 * time.Millisecond
	case web && !mail && f.to.named:
		return patience
	case v.mode == runtime.Allow:
		return 200 * time.Millisecond // a wrong guess costs one idle connection
	}
	return time.Second
}

// await waits for the client's next n bytes, and leaves them unread.
func (f *flow) await(n int, until time.Time) error {
	_ = f.SetReadDeadline(until)
	defer f.SetReadDeadline(time.Time{}) //nolint:errcheck // the next read says the same
	_, err := f.in.Peek(n)
	return err
}

func (f *flow) sniff(wait time.Duration) traffic {
	if f.tls != nil && isWebProtocol(f.tls.NegotiatedProtocol) {
		return webTraffic
	}
	if err := f.await(1, time.Now().Add(wait)); errors.Is(err, os.ErrDeadlineExceeded) {
		return silent
	} else if err != nil {
		return hungUp
	}
	for until := time.Now().Add(patience); ; {
		start, _ := f.in.Peek(f.in.Buffered())
		if kind := classify(start); kind != unclear {
			return kind
		}
		// What may yet become a request is never spliced.
		if err := f.await(len(start)+1, until); errors.Is(err, io.EOF) {
			return otherTraffic
		} else if err != nil {
			return webTraffic
		}
	}
}

func isWebProtocol(alpn string) bool { return alpn == "h2" || alpn == "http/1.1" || alpn == "http/1.0" }

// serveTLS opens the client's TLS, and serves what is inside.
func (g *Gateway) serveTLS(f *flow) {
	failure := runtime.NotHTTP
	conn := tls.Server(f, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		failure = runtime.Distrusted
		config := g.authority.config(f.to.host)
		config.NextProtos = append([]string{"h2", "http/1.1"}, hello.SupportedProtos...)
		f.to = g.names.claimed(f.to, hello.ServerName, f.to.port)
		return config, nil
	}})
	_ = f.SetDeadline(time.Now().Add(patience))
	if conn.HandshakeContext(g.ctx) != nil {
		v := g.policy.Load().stream(f.to)
		if f.to.named {
			v = v.blocked(failure)
		}
		g.record(f, v, "tls")
		return
	}
	_ = f.SetDeadline(time.Time{})
	defer conn.Close()
	inner := newFlow(conn, f.to, f.tunnels)
	inner.tls = new(conn.ConnectionState())
	f.accounted.Store(true)
	g.serve(inner)
}

func (g *Gateway) captureMail(f *flow, v verdict) {
	var startTLS *tls.Config
	if f.tls == nil {
		startTLS = g.authority.config(f.to.host)
	}
	if g.record(f, v, "smtp") {
		g.box.ServeSMTP(f, f.to.host, startTLS)
	}
}
