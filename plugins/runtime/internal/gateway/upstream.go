package gateway

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// An upstream is how one rule's traffic leaves. Rules share no connection, since they differ in whom they trust.
type upstream struct {
	network *network
	// guarded keeps names that the user did not spell out away from private addresses.
	guarded bool
	// instead is the rule's Upstream, if it has one, and scheme is set if that is a URL.
	instead *target
	scheme  string
	roots   func() *x509.CertPool

	mu         sync.Mutex
	transports map[route]*http.Transport
}

// A route is a way to send requests.
type route int

const (
	overTLS route = iota
	// clearHTTP1 is for a request without TLS that needs no proxy.
	clearHTTP1
	// clearHTTP2 is HTTP/2 without TLS.
	clearHTTP2
	// clearProxy hands the user's proxy a request without TLS, for which few allow a tunnel.
	clearProxy
)

func newUpstream(n *network, r runtime.Rule) (*upstream, error) {
	u := &upstream{network: n, guarded: r.Upstream == "" && strings.Contains(r.Host, "*"), transports: map[route]*http.Transport{}}
	if len(r.CA) > 0 && !x509.NewCertPool().AppendCertsFromPEM(r.CA) {
		return nil, errors.New("its ca has no certificate in PEM")
	}
	u.roots = sync.OnceValue(func() *x509.CertPool {
		if len(r.CA) == 0 {
			return nil // the machine's
		}
		pool, err := x509.SystemCertPool()
		if err != nil {
			pool = x509.NewCertPool()
		}
		pool.AppendCertsFromPEM(r.CA)
		return pool
	})
	if r.Upstream == "" {
		return u, nil
	}
	return u, u.redirect(r.Upstream)
}

func (u *upstream) redirect(written string) error {
	if !strings.Contains(written, "://") {
		written = "//" + written
	}
	mistake := errors.New("its upstream must be a host and port, or an http or https URL with nothing more, as in localhost:12111")
	to, err := url.Parse(written)
	if err != nil || to.Hostname() == "" || to.User != nil || strings.Trim(to.Path, "/")+to.RawQuery != "" {
		return mistake
	}
	_, port := scheme(to.Scheme)
	if to.Port() != "" {
		port, _ = strconv.Atoi(to.Port())
	}
	if port < 1 || port > 65535 || to.Scheme != "" && to.Scheme != "http" && to.Scheme != "https" {
		return mistake
	}
	u.instead, u.scheme = new(newTarget(to.Hostname(), port)), to.Scheme
	return nil
}

// dial goes through the user's proxy, if there is one and mayTunnel is set.
func (u *upstream) dial(ctx context.Context, to target, mayTunnel bool) (net.Conn, error) {
	if u.instead != nil {
		to = *u.instead
	}
	if proxy := u.network.proxyFor(to.String(), true); proxy != nil && mayTunnel {
		return u.network.tunnel(ctx, proxy, to, u.guarded)
	}
	return u.network.direct(ctx, to.String(), u.guarded)
}

// stream connects what is not HTTP, with TLS if the client used it.
func (u *upstream) stream(ctx context.Context, to target, client *tls.ConnectionState) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := u.dial(ctx, to, true)
	if err != nil || client == nil || u.scheme == "http" {
		return conn, err
	}
	config := &tls.Config{ServerName: to.host, RootCAs: u.roots()}
	if u.scheme != "" {
		config.ServerName = u.instead.host
	}
	if client.NegotiatedProtocol != "" {
		config.NextProtos = []string{client.NegotiatedProtocol}
	}
	return handshake(ctx, conn, config)
}

// RoundTrip implements http.RoundTripper, for a request whose URL has a port.
func (u *upstream) RoundTrip(r *http.Request) (*http.Response, error) {
	clearly := r.URL.Scheme == "http"
	if u.scheme != "" {
		r = r.Clone(r.Context())
		r.URL.Scheme, r.URL.Host = u.scheme, u.instead.String()
		if _, err := netip.ParseAddr(u.instead.host); err != nil {
			_, usual := scheme(u.scheme)
			r.Host = strings.TrimSuffix(r.URL.Host, fmt.Sprint(":", usual))
		}
	}
	way := clearHTTP1
	switch {
	case r.URL.Scheme == "https":
		way = overTLS
	case r.ProtoMajor == 2 && (clearly || strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc")):
		way = clearHTTP2
	case (u.instead == nil || u.scheme != "") && u.network.proxyFor(r.URL.Host, false) != nil:
		way = clearProxy
		if err := u.network.vet(r.Context(), r.URL.Hostname(), u.guarded); err != nil {
			return nil, err
		}
	}
	return u.transport(way).RoundTrip(r)
}

func (u *upstream) transport(way route) *http.Transport {
	u.mu.Lock()
	defer u.mu.Unlock()
	if t := u.transports[way]; t != nil {
		return t
	}
	t := &http.Transport{
		Protocols:              new(http.Protocols),
		TLSClientConfig:        &tls.Config{RootCAs: u.roots()},
		TLSHandshakeTimeout:    dialTimeout,
		DisableCompression:     true,
		MaxIdleConns:           64,
		MaxIdleConnsPerHost:    32,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: 256 << 10,
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			if way == clearProxy {
				return u.network.direct(ctx, address, false)
			}
			host, port, _ := net.SplitHostPort(address)
			number, _ := strconv.Atoi(port)
			return u.dial(ctx, newTarget(host, number), way != clearHTTP1)
		},
	}
	t.Protocols.SetHTTP1(way != clearHTTP2)
	t.Protocols.SetHTTP2(way == overTLS)
	t.Protocols.SetUnencryptedHTTP2(way == clearHTTP2)
	if way == clearProxy {
		t.Proxy = func(r *http.Request) (*url.URL, error) { return u.network.proxyFor(r.URL.Host, false), nil }
	}
	u.transports[way] = t
	return t
}

func (u *upstream) closeIdle() {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, t := range u.transports {
		t.CloseIdleConnections()
	}
}
