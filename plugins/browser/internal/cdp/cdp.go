// Package cdp speaks the Chrome DevTools Protocol over a pair of pipes, on which a NUL ends each message.
//
// The published clients dial a WebSocket and bring the whole protocol's generated types, of which thirty calls are needed.
package cdp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
)

// maxMessage bounds what a page can make the plugin hold.
const maxMessage = 32 << 20

// ErrClosed says that the browser has ended.
var ErrClosed = errors.New("the browser has ended")

// Args are a call's parameters.
type Args map[string]any

// An Error is the browser's refusal of a call.
type Error struct {
	Message string
}

func (e *Error) Error() string { return e.Message }

// An Event is what the browser says unasked. Session is "" for the browser's own.
type Event struct {
	Session string `json:"sessionId"`
	Method  string
	Params  json.RawMessage
}

type message struct {
	Event

	ID     int
	Result json.RawMessage
	Error  *Error
}

// A Conn may be used concurrently.
type Conn struct {
	writing sync.Mutex
	out     io.Writer
	closed  chan struct{}

	mu      sync.Mutex
	last    int
	waiting map[int]*Reply
}

// New returns a connection that has no replies until Listen runs.
func New(out io.Writer) *Conn {
	return &Conn{out: out, closed: make(chan struct{}), waiting: map[int]*Reply{}}
}

// Listen reads until the browser ends. Events and replies keep their order, so handle must not wait for a reply.
func (c *Conn) Listen(in io.Reader, handle func(Event)) {
	defer close(c.closed)
	reader := bufio.NewReaderSize(in, 64<<10)
	var text []byte
	for {
		part, err := reader.ReadSlice(0)
		if len(text) <= maxMessage {
			text = append(text, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil {
			return
		}
		var m message
		if json.Unmarshal(text[:len(text)-1], &m) == nil {
			c.deliver(m, handle)
		}
		text = text[:0]
	}
}

func (c *Conn) deliver(m message, handle func(Event)) {
	if m.ID == 0 {
		handle(m.Event)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if reply := c.waiting[m.ID]; reply != nil {
		delete(c.waiting, m.ID)
		reply.arrived <- m
	}
}

// Abandon fails the calls of a session whose window has closed or crashed, which would have no reply.
func (c *Conn) Abandon(session string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, reply := range c.waiting {
		if reply.session == session {
			delete(c.waiting, id)
			reply.arrived <- message{Error: &Error{Message: "the window has gone"}}
		}
	}
}

// Closed is closed once the browser has ended.
func (c *Conn) Closed() <-chan struct{} { return c.closed }

// A Reply is one that may not have come yet.
type Reply struct {
	conn    *Conn
	session string
	arrived chan message
}

// Send makes a call. A session's calls are run in the order of sending.
func (c *Conn) Send(session, method string, args Args) *Reply {
	reply := &Reply{conn: c, session: session, arrived: make(chan message, 1)}
	c.mu.Lock()
	c.last++
	id := c.last
	c.waiting[id] = reply
	c.mu.Unlock()
	text, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  Args   `json:"params,omitempty"`
	}{id, session, method, args})
	if err != nil {
		c.deliver(message{ID: id, Error: &Error{Message: err.Error()}}, nil)
		return reply
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_, _ = c.out.Write(append(text, 0)) // Listen notices a browser that has ended
	return reply
}

// Wait decodes the reply into result, unless that is nil.
func (r *Reply) Wait(ctx context.Context, result any) error {
	select {
	case m := <-r.arrived:
		if m.Error != nil {
			return m.Error
		} else if result == nil {
			return nil
		}
		return json.Unmarshal(m.Result, result)
	case <-r.conn.closed:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// WaitAll waits for each reply, up to the first error.
func WaitAll(ctx context.Context, replies ...*Reply) error {
	for _, reply := range replies {
		if err := reply.Wait(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}
