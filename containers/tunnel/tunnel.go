// Package tunnel carries many streams over a container's stdin and stdout, between Greenroom and its helper there.
// Nothing else crosses to the engine's machine, which may be a virtual or a distant one.
package tunnel

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/hashicorp/yamux"
)

// An Op is what a stream is for.
type Op string

// What the helper does for the outside.
const (
	OpPing   Op = "ping"
	OpDial   Op = "dial"
	OpListen Op = "listen"
	OpDivert Op = "divert"
	OpShare  Op = "share"
	OpRun    Op = "run"
	OpOutput Op = "output"
	OpProbe  Op = "probe"
	// opDNS is from the helper, for a connection to the resolver.
	opDNS Op = "dns"
)

// A Request starts each stream.
type Request struct {
	Op      Op     `json:",omitempty"`
	Network string `json:",omitempty"`
	Address string `json:",omitempty"`
	// For is set on a stream from the helper, to the id of the one that asked for such streams.
	For uint32 `json:",omitempty"`
}

// A Refusal is an error that the other end gave.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// A Tunnel is either end.
type Tunnel struct {
	session *yamux.Session

	// takers has a func(Request, *Conn) by the id of each stream that has asked for others.
	takers sync.Map
}

// config has no timers to speak of, since either machine may be suspended for days.
func config() *yamux.Config {
	c := yamux.DefaultConfig()
	c.EnableKeepAlive, c.StreamOpenTimeout, c.ConnectionWriteTimeout = false, 0, 1000*time.Hour
	c.LogOutput = io.Discard
	return c
}

// Outside returns the end that gives the orders.
func Outside(pipe io.ReadWriteCloser) *Tunnel {
	session, _ := yamux.Client(pipe, config()) // it fails only for a bad config
	t := &Tunnel{session: session}
	go t.Serve(func(req Request, conn *Conn) {
		if take, ok := t.takers.Load(req.For); ok {
			take.(func(Request, *Conn))(req, conn)
		} else {
			_ = conn.Close()
		}
	})
	return t
}

// Inside returns the helper's end.
func Inside(pipe io.ReadWriteCloser) *Tunnel {
	session, _ := yamux.Server(pipe, config())
	return &Tunnel{session: session}
}

// Serve hands over each stream that the other end opens, until the tunnel ends.
func (t *Tunnel) Serve(take func(Request, *Conn)) {
	for {
		stream, err := t.session.AcceptStream()
		if err != nil {
			return
		}
		go func() {
			var req Request
			if conn := (&Conn{Stream: stream}); conn.Receive(&req) == nil {
				take(req, conn)
			} else {
				_ = conn.Close()
			}
		}()
	}
}

// Open starts a stream, and waits for no answer.
func (t *Tunnel) Open(req Request) (*Conn, error) { return t.open(req, nil) }

func (t *Tunnel) open(req Request, take func(Request, *Conn)) (*Conn, error) {
	stream, err := t.session.OpenStream()
	if err != nil {
		return nil, err
	}
	if take != nil {
		t.takers.Store(stream.StreamID(), take)
	}
	conn := &Conn{Stream: stream}
	return conn, conn.Send(req)
}

// Ask starts a stream, sends its details, which may be nil, and waits for Answer.
func (t *Tunnel) Ask(ctx context.Context, req Request, details any) (*Conn, error) {
	return t.ask(ctx, req, details, nil)
}

func (t *Tunnel) ask(ctx context.Context, req Request, details any, take func(Request, *Conn)) (*Conn, error) {
	conn, err := t.open(req, take)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	if details != nil {
		err = conn.Send(details)
	}
	var refusal Refusal
	if err == nil {
		err = conn.Receive(&refusal)
	}
	if !stop() {
		err = ctx.Err()
	} else if refusal != "" {
		err = refusal
	}
	if err != nil {
		t.takers.Delete(conn.StreamID())
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// Answer tells Ask how it went, and says whether the stream goes on.
func (c *Conn) Answer(err error) bool {
	var refusal Refusal
	if err != nil {
		refusal = Refusal(err.Error())
	}
	return errors.Join(err, c.Send(refusal)) == nil
}

// Do is Ask for what needs no stream afterwards.
func (t *Tunnel) Do(ctx context.Context, op Op, details any) error {
	conn, err := t.Ask(ctx, Request{Op: op}, details)
	if err == nil {
		_ = conn.Close()
	}
	return err
}

// Done is closed when the tunnel has ended.
func (t *Tunnel) Done() <-chan struct{} { return t.session.CloseChan() }

// Close ends every stream, and the helper.
func (t *Tunnel) Close() error { return t.session.Close() }
