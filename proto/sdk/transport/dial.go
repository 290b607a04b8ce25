package transport

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/proxy"

	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// maxTunnelReply bounds a proxy's answer to CONNECT.
const maxTunnelReply = 64 << 10

// A Conn is a connection that Dial made.
type Conn struct {
	net.Conn

	// CertificateAsked says that the server asked for a client certificate. In TLS 1.3
	// it refuses one only after the handshake, by breaking off.
	CertificateAsked bool
}

// Dial connects to the origin of an http or https URL through the Connection's proxy, for a
// protocol that net/http cannot drive. For https it shakes hands, offering the alpn
// protocols. Only ctx bounds it. An error is an *sdk.Error.
func (c *Client) Dial(ctx context.Context, connection protocol.Connection, target *url.URL, alpn ...string) (*Conn, error) {
	way, err := c.wayTo(connection, target)
	if err != nil {
		return nil, err
	}
	config, err := TLSConfig(connection)
	if err != nil {
		return nil, err
	}
	w := &watch{}
	conn, err := dialVia(ctx, way.proxy, cmp.Or(way.address, addressOf(target)), config)
	if err == nil && target.Scheme == "https" {
		config.ServerName, config.NextProtos = cmp.Or(config.ServerName, target.Hostname()), alpn
		conn, err = shakeHands(context.WithValue(ctx, watchKey{}, w), conn, config)
	}
	if err != nil {
		t := trip{connection: connection}
		return nil, t.explain(failure{err: err, ended: ctx.Err(), url: target, proxy: way.proxy, watch: w})
	}
	return &Conn{Conn: conn, CertificateAsked: w.certificateAsked.Load()}, nil
}

func addressOf(u *url.URL) string {
	ports := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), ports[u.Scheme]))
}

func shakeHands(ctx context.Context, conn net.Conn, config *tls.Config) (net.Conn, error) {
	secure := tls.Client(conn, config)
	if err := secure.HandshakeContext(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	return secure, nil
}

func dialVia(ctx context.Context, via *url.URL, address string, config *tls.Config) (net.Conn, error) {
	dialer := &net.Dialer{}
	switch {
	case via == nil:
		return dialer.DialContext(ctx, "tcp", address)
	case strings.HasPrefix(via.Scheme, "socks"):
		socks, err := proxy.FromURL(via, dialer)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", address)
	}
	conn, err := dialer.DialContext(ctx, "tcp", addressOf(via))
	if err == nil && via.Scheme == "https" {
		conn, err = shakeHands(ctx, conn, &tls.Config{RootCAs: config.RootCAs, ServerName: via.Hostname()})
	}
	if err == nil {
		conn, err = openTunnel(ctx, conn, via, address)
	}
	if err != nil {
		return nil, &net.OpError{Op: "proxyconnect", Net: "tcp", Err: err}
	}
	return conn, nil
}

func openTunnel(ctx context.Context, conn net.Conn, via *url.URL, address string) (_ net.Conn, err error) {
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	defer func() {
		if stop(); err != nil {
			conn.Close()
		}
	}()
	req := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user := via.User; user != nil {
		password, _ := user.Password()
		req.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := req.Write(conn); err != nil {
		return nil, err
	}
	reply := bufio.NewReader(io.LimitReader(conn, maxTunnelReply))
	resp, err := http.ReadResponse(reply, req) //nolint:bodyclose // its body is the tunnel
	if err != nil {
		return nil, err
	}
	if err := checkTunnel(ctx, via, req, resp); err != nil {
		return nil, err
	}
	return tunnelConn{conn, io.MultiReader(io.LimitReader(reply, int64(reply.Buffered())), conn)}, nil
}

// A tunnelConn first gives what a server that speaks first sent along with the proxy's reply.
type tunnelConn struct {
	net.Conn

	from io.Reader
}

func (c tunnelConn) Read(p []byte) (int, error) { return c.from.Read(p) }
