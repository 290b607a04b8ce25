package gateway

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// splice joins a client that has spoken to its upstream.
func (g *Gateway) splice(f *flow, v verdict) {
	f.accounted.Store(true)
	if server, err := g.connect(f, v); err == nil {
		defer server.Close()
		g.join(f, v, server, server)
	}
}

// spliceIfGreeted connects a silent client's upstream, to see who speaks first. It returns false if
// the client does, whose bytes must then be judged: keeping quiet is no way past the rules for HTTP.
func (g *Gateway) spliceIfGreeted(f *flow, v verdict) bool {
	server, err := g.connect(f, v)
	if err != nil {
		return f.await(1, time.Now().Add(time.Second)) != nil
	}
	defer server.Close()
	greeting, greeted := bufio.NewReader(server), make(chan error, 1)
	_ = f.SetReadDeadline(time.Now().Add(idleTimeout))
	go func() {
		_, err := greeting.Peek(1)
		_ = f.SetReadDeadline(time.Unix(1, 0))
		greeted <- err
	}()
	_, err = f.in.Peek(1)
	_ = server.SetReadDeadline(time.Unix(1, 0))
	serverErr := <-greeted
	_, _ = f.SetReadDeadline(time.Time{}), server.SetReadDeadline(time.Time{})
	if errors.Is(err, os.ErrDeadlineExceeded) && serverErr == nil {
		g.join(f, v, server, greeting)
	}
	return err != nil
}

// connect logs a connection and then makes it, since even its lookup and its handshake tell the world a name.
func (g *Gateway) connect(f *flow, v verdict) (net.Conn, error) {
	n := note{log: g.log}
	if err := n.write(v.decision(f.to, f.protocol())); err != nil {
		return nil, err
	}
	server, err := v.rule.upstream.stream(g.ctx, f.to, f.tls)
	if err != nil {
		_ = n.write(v.blocked(reasonOf(err)).decision(f.to, f.protocol())) // see record
	}
	return server, err
}

// join copies both ways until both have ended, or either fails.
func (g *Gateway) join(f *flow, v verdict, server net.Conn, fromServer io.Reader) {
	ctx, cancel := g.while(g.ctx, v, func(p *policy) verdict { return p.stream(f.to) })
	defer cancel()
	context.AfterFunc(ctx, func() { _, _ = server.Close(), f.Close() })
	pass := func(to net.Conn, from io.Reader) {
		if _, err := io.Copy(to, from); err != nil || closeWrite(to) != nil {
			cancel()
		}
	}
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		pass(server, f)
	}()
	pass(f, fromServer)
	<-sent
}

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

func reasonOf(err error) runtime.Reason {
	switch {
	case errors.Is(err, errPrivate):
		return runtime.PrivateAddress
	case errors.Is(err, errTooMany):
		return runtime.TooMany
	}
	return runtime.Unreachable
}
