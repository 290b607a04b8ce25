package wire

import (
	"bufio"
	"context"
	"errors"
	"net"
	"net/netip"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// maxIdle is less than the time for which any common server keeps an idle connection.
const maxIdle = time.Second

var errNotLoopback = errors.New("load goes only to a loopback address and a port, such as 127.0.0.1:8080")

// A Target is one service's connections, which last until its context ends.
type Target struct {
	load.Target

	ctx context.Context
	// hasty says that the server has closed a connection within maxIdle, unannounced. A write then gets a new one.
	hasty atomic.Bool

	mu sync.Mutex
	// idle has the last used on top, so that no more stay in use than the load needs.
	idle []*conn
}

type conn struct {
	net.Conn

	reader *bufio.Reader
	used   time.Time
	// detach parts it from the target's context.
	detach func() bool
}

func (c *conn) drop() {
	c.detach()
	_ = c.Close()
}

// NewTarget takes no name, as that could resolve to anything.
func NewTarget(ctx context.Context, t load.Target) (*Target, error) {
	if !isLoopback(t.Address) {
		return nil, errNotLoopback
	}
	if t.Direct != "" && !filepath.IsAbs(t.Direct) {
		return nil, errors.New("its direct way in must be the absolute path of a runtime's socket")
	}
	return &Target{Target: t, ctx: ctx}, nil
}

func isLoopback(address string) bool {
	parsed, err := netip.ParseAddrPort(address)
	return err == nil && parsed.Addr().IsLoopback() && parsed.Port() != 0
}

// Exchange sends a request and reads its answer. A read is sent again if a kept connection
// turns out to be closed. A write never is, so its connection is looked at first.
func (t *Target) Exchange(req *Request, answer *Answer, now, deadline time.Time) error {
	answer.Status, answer.Size, answer.Body = 0, 0, answer.Body[:0]
	if c := t.take(req, now); c != nil {
		heard, err := t.exchange(c, req, answer, deadline)
		if heard || !req.reads || !time.Now().Before(deadline) {
			return err
		}
	}
	c, err := t.dial(deadline)
	if err == nil {
		_, err = t.exchange(c, req, answer, deadline)
	}
	return err
}

func (t *Target) exchange(c *conn, req *Request, answer *Answer, deadline time.Time) (heard bool, err error) {
	_ = c.SetDeadline(deadline) // the write fails too
	// A server may refuse a long body before it has all of it, and that is an answer.
	_, unsent := c.Write(req.bytes)
	reusable := false
	if _, err = c.reader.Peek(1); err == nil {
		heard = true
		reusable, err = answer.read(c.reader, req)
	}
	if !reusable || unsent != nil {
		c.drop()
		return heard, err
	}
	c.used = time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.idle = append(t.idle, c)
	return true, nil
}

// take returns a kept connection that is fit for the request, or nil.
func (t *Target) take(req *Request, now time.Time) *conn {
	for c := t.pop(); c != nil; c = t.pop() {
		switch {
		case now.Sub(c.used) > maxIdle:
		case req.reads:
			return c
		case t.hasty.Load():
			c.drop() // the new one takes its place
			return nil
		case quiet(c.Conn):
			return c
		default:
			t.hasty.Store(true)
		}
		c.drop()
	}
	return nil
}

func (t *Target) pop() (c *conn) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n := len(t.idle); n > 0 {
		c, t.idle = t.idle[n-1], t.idle[:n-1]
	}
	return c
}

func (t *Target) dial(deadline time.Time) (*conn, error) {
	ctx, cancel := context.WithDeadline(t.ctx, deadline)
	defer cancel()
	var c net.Conn
	var err error
	if t.Direct != "" {
		c, err = runtime.DialDirect(ctx, t.Direct)
	} else {
		c, err = new(net.Dialer).DialContext(ctx, "tcp", t.Address)
	}
	if err != nil {
		return nil, err
	}
	// A socket that was reset has no peer any more.
	if peer := c.RemoteAddr(); peer == nil || !isLoopback(peer.String()) {
		_ = c.Close()
		return nil, errNotLoopback
	}
	return &conn{Conn: c, reader: bufio.NewReaderSize(c, maxHeader), detach: context.AfterFunc(t.ctx, func() { _ = c.Close() })}, nil
}
