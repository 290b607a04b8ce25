package gateway

import (
	"bytes"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const idleTimeout = 2 * time.Minute

type flowKey struct{}

// newServer makes the server of every flow that carries HTTP. TLS is opened before it, so HTTP/2 reaches it in the clear.
func (g *Gateway) newServer() *http.Server {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	protocols.SetUnencryptedHTTP2(true)
	return &http.Server{
		Handler:                      http.HandlerFunc(g.handle),
		Protocols:                    &protocols,
		HTTP2:                        &http.HTTP2Config{MaxConcurrentStreams: 128, MaxReadFrameSize: 16 << 10, MaxReceiveBufferPerConnection: 256 << 10},
		DisableGeneralOptionsHandler: true,
		ReadHeaderTimeout:            idleTimeout,
		IdleTimeout:                  idleTimeout,
		MaxHeaderBytes:               64 << 10,
		ErrorLog:                     quiet(),
		BaseContext:                  func(net.Listener) context.Context { return g.ctx },
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, flowKey{}, conn.(*webConn).flow)
		},
	}
}

// quiet drops net/http's complaints, which are unbounded and may quote a credential.
func quiet() *log.Logger { return log.New(io.Discard, "", 0) }

func (g *Gateway) serveHTTP(f *flow) {
	conn := &webConn{flow: f, gateway: g, closed: make(chan struct{})}
	_ = g.server.Serve(&once{conn: conn, address: f.LocalAddr()}) // it always ends with the listener's error
	<-conn.closed
	g.record(f, unused(g.policy.Load().stream(f.to)), f.protocol())
}

// A webConn is a flow in the server's hands.
type webConn struct {
	*flow
	gateway *Gateway
	closing sync.Once
	closed  chan struct{}
}

// Write logs a malformed request, which the server refuses without calling its handler.
func (c *webConn) Write(p []byte) (int, error) {
	if !c.accounted.Load() && bytes.HasPrefix(p, []byte("HTTP/1.")) {
		v := c.gateway.policy.Load().stream(c.to)
		if v.mode != runtime.Block {
			v = v.blocked(runtime.NotHTTP)
		}
		c.gateway.record(c.flow, v, c.protocol())
	}
	return c.flow.Write(p)
}

func (c *webConn) Close() error {
	defer c.closing.Do(func() { close(c.closed) })
	return c.flow.Close()
}

// once is a listener with a single connection.
type once struct {
	conn    net.Conn
	address net.Addr
}

func (l *once) Accept() (conn net.Conn, err error) {
	if conn, l.conn = l.conn, nil; conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (l *once) Close() error   { return nil }
func (l *once) Addr() net.Addr { return l.address }
