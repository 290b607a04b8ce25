package gateway

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

const (
	dialTimeout  = 20 * time.Second
	maxUpstreams = 2048
)

var (
	errPrivate = errors.New("the address is private")
	errTooMany = errors.New("too many connections are open")
)

// A network is the world outside. Every socket that the gateway opens comes from direct or from resolver.
type network struct {
	resolver *net.Resolver
	proxy    func(*url.URL) (*url.URL, error)
	open     slots
}

func newNetwork() *network {
	return &network{resolver: net.DefaultResolver, proxy: httpproxy.FromEnvironment().ProxyFunc(), open: make(slots, maxUpstreams)}
}

// direct checks the very address that it connects to, so a name cannot change its answer in between.
func (n *network) direct(ctx context.Context, address string, guarded bool) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout, Resolver: n.resolver, Control: func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); guarded && (err != nil || isPrivate(to.Addr())) {
			return errPrivate
		}
		return nil
	}}
	if !n.open.take() {
		return nil, errTooMany
	}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		n.open.give()
		return nil, err
	}
	return &outbound{conn, conn, sync.OnceFunc(n.open.give)}, nil
}

type outbound struct {
	net.Conn
	in      io.Reader
	release func()
}

func (c *outbound) Read(p []byte) (int, error) { return c.in.Read(p) }
func (c *outbound) CloseWrite() error          { return closeWrite(c.Conn) }

func (c *outbound) Close() error {
	c.release()
	return c.Conn.Close()
}

// proxyFor gives the user's proxy for a host and port, or nil.
func (n *network) proxyFor(address string, tunnel bool) *url.URL {
	to := &url.URL{Scheme: "http", Host: address}
	if tunnel {
		to.Scheme = "https"
	}
	via, _ := n.proxy(to) // it fails only under CGI
	return via
}

// vet is the guard for a name that a proxy will resolve. One that has no address here is left to the proxy.
func (n *network) vet(ctx context.Context, name string, guarded bool) error {
	if !guarded {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	found, _ := n.resolver.LookupNetIP(ctx, "ip", name)
	if isLocalhost(name) || slices.ContainsFunc(found, isPrivate) {
		return errPrivate
	}
	return nil
}

// tunnel connects through the user's proxy.
func (n *network) tunnel(ctx context.Context, via *url.URL, to target, guarded bool) (net.Conn, error) {
	if err := n.vet(ctx, to.host, guarded); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	port := cmp.Or(via.Port(), map[string]string{"http": "80", "https": "443"}[via.Scheme], "1080")
	conn, err := n.direct(ctx, net.JoinHostPort(via.Hostname(), port), false)
	if err == nil && via.Scheme == "https" {
		conn, err = handshake(ctx, conn, &tls.Config{ServerName: via.Hostname()})
	}
	if err != nil {
		return nil, fmt.Errorf("the proxy in HTTPS_PROXY: %w", err)
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	through, err := askProxy(conn, via, to.String())
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("the proxy in HTTPS_PROXY: %w", err)
	}
	return through, nil
}

func askProxy(conn net.Conn, via *url.URL, address string) (net.Conn, error) {
	if via.Scheme != "http" && via.Scheme != "https" {
		socks, err := proxy.FromURL(via, dialed{conn})
		if err != nil {
			return nil, err
		}
		return socks.Dial("tcp", address)
	}
	ask := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if via.User != nil {
		password, _ := via.User.Password()
		ask.Header.Set("Proxy-Authorization", basic(via.User.Username()+":"+password))
	}
	if err := ask.Write(conn); err != nil {
		return nil, err
	}
	in := bufio.NewReader(conn)
	res, err := http.ReadResponse(in, ask) //nolint:bodyclose // the body is the tunnel
	if err != nil {
		return nil, err
	}
	if res.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered %d", res.StatusCode)
	}
	return &outbound{conn, in, func() {}}, nil
}

// dialed is a proxy.Dialer whose connection is made already.
type dialed struct{ conn net.Conn }

func (d dialed) Dial(_, _ string) (net.Conn, error) { return d.conn, nil }

func handshake(ctx context.Context, conn net.Conn, config *tls.Config) (net.Conn, error) {
	secured := tls.Client(conn, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	return secured, nil
}
