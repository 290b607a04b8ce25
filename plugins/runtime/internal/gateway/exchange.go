package gateway

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/capture"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const maxTunnels = 2

// An exchange is one HTTP request on its way.
type exchange struct {
	gateway *Gateway
	w       http.ResponseWriter
	r       *http.Request
	to      target
	secure  bool
	verdict
	note    note
	settled bool
}

func (g *Gateway) handle(w http.ResponseWriter, r *http.Request) {
	f := r.Context().Value(flowKey{}).(*flow)
	f.accounted.Store(true)
	x := g.newExchange(f, w, r)
	if r.Method == http.MethodConnect {
		x.tunnel(f)
		return
	}
	q := newQuestion(r)
	judge := func(p *policy) verdict { return p.request(x.to, x.secure, q) }
	x.verdict = judge(g.policy.Load())
	defer x.record(0) //nolint:errcheck // for a request that got no answer, so there is nothing to hold back
	if !g.requests.take() {
		x.refuse(runtime.TooMany, nil)
		return
	}
	defer g.requests.give()
	switch {
	case x.mode == runtime.Block:
		x.refuse(x.reason, nil)
	case r.URL.Opaque != "", r.URL.Scheme != "" && r.URL.Scheme != "http" && r.URL.Scheme != "https":
		x.refuse(runtime.NotHTTP, nil)
	case g.log.err() != nil:
		x.unlogged()
	case x.mode == runtime.Capture:
		x.standIn(func(w http.ResponseWriter, r *http.Request) bool { return g.box.Answer(x.rule.Provider, w, r) })
	case x.mode == runtime.Mocked:
		x.standIn(x.rule.mock.Answer)
	default:
		ctx, cancel := g.while(r.Context(), x.verdict, judge)
		defer cancel()
		x.forward(ctx)
	}
}

// newExchange settles where a request is bound. One that is written for a proxy has its own port and scheme.
func (g *Gateway) newExchange(f *flow, w http.ResponseWriter, r *http.Request) *exchange {
	asked, port, secure := &url.URL{Host: r.Host}, f.to.port, f.tls != nil
	if r.URL.Host != "" {
		secure = r.URL.Scheme == "https"
		_, port = scheme(r.URL.Scheme)
		if given, err := strconv.ParseUint(asked.Port(), 10, 16); err == nil {
			port = int(given)
		}
	}
	return &exchange{gateway: g, w: w, r: r, to: g.names.claimed(f.to, asked.Hostname(), port), secure: secure, note: note{log: g.log}}
}

func (x *exchange) scheme() string {
	if x.secure {
		return "https"
	}
	return "http"
}

// host is the Host header to pass on: the client's own where it names just what was judged, since a signature may cover it.
func (x *exchange) host() string {
	_, usual := scheme(x.scheme())
	switch {
	case strings.EqualFold(x.r.Host, x.to.String()), strings.EqualFold(x.r.Host, x.to.host):
		return strings.ToLower(x.r.Host)
	case x.to.port == usual:
		return x.to.host
	}
	return x.to.String()
}

// record logs the request's outcome, once. It comes before any of the answer is sent.
func (x *exchange) record(status int) error {
	if x.settled {
		return nil
	}
	x.settled = true
	return x.log(status)
}

// log writes the request down as it now stands.
func (x *exchange) log(status int) error {
	provider := ""
	if x.rule != nil {
		provider = x.rule.Provider
	}
	d := x.decision(x.to, x.scheme())
	d.Method, d.Path, d.Status = x.r.Method, capture.LoggedPath(provider, x.to.host, cmp.Or(x.r.URL.EscapedPath(), "/")), status
	return x.note.write(d)
}

// tunnel plays the proxy that a client believes it has. No proxy is contacted, and what
// goes through is judged as any other connection is.
func (x *exchange) tunnel(f *flow) {
	if !x.to.named && !x.to.shared {
		x.refuse(runtime.RawAddress, nil)
		return
	}
	if x.r.ProtoMajor != 1 || x.to.port == 0 || f.tunnels >= maxTunnels {
		x.refuse(runtime.NotHTTP, nil)
		return
	}
	conn, buffered, err := http.NewResponseController(x.w).Hijack()
	if err != nil {
		x.refuse(runtime.NotHTTP, nil)
		return
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n") // the flow's first read fails too
	inner := newFlow(conn, x.to, f.tunnels+1)
	inner.in = buffered.Reader
	x.gateway.serve(inner)
}

// standIn has a capture or a mock answer. Whether it knew the request is logged before the client hears.
func (x *exchange) standIn(answer func(http.ResponseWriter, *http.Request) (known bool)) {
	// A small body may unpack into a large one.
	if x.r.ContentLength < 0 || x.r.ContentLength > 256<<10 || x.r.Header.Get("Content-Encoding") != "" {
		select {
		case x.gateway.uploads <- struct{}{}:
			defer x.gateway.uploads.give()
		case <-x.r.Context().Done():
			return
		}
	}
	r := x.r.WithContext(x.r.Context())
	r.Host = x.host()
	if x.secure {
		r.TLS = &tls.ConnectionState{HandshakeComplete: true, ServerName: x.to.host}
	}
	held := &heldAnswer{header: http.Header{}}
	if !answer(held, r) {
		x.reason = runtime.NoAnswer
	}
	status := cmp.Or(held.status, http.StatusOK)
	if x.record(status) != nil {
		x.unlogged()
		return
	}
	x.drain()
	maps.Copy(x.w.Header(), held.header)
	x.w.WriteHeader(status)
	_, _ = held.WriteTo(x.w) // the client has gone
}

// drain gives the client a moment to finish sending. Answered early, some report a broken stream in place of the answer.
func (x *exchange) drain() {
	if control := http.NewResponseController(x.w); x.r.ContentLength != 0 && control.SetReadDeadline(time.Now().Add(3*time.Second)) == nil {
		if _, err := io.Copy(io.Discard, x.r.Body); err == nil {
			_ = control.SetReadDeadline(time.Time{})
		}
	}
}

type heldAnswer struct {
	bytes.Buffer
	header http.Header
	status int
}

func (h *heldAnswer) Header() http.Header    { return h.header }
func (h *heldAnswer) WriteHeader(status int) { h.status = cmp.Or(h.status, status) }
