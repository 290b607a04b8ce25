package tunnel

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"
)

const (
	maxChunk   = 32<<10 - 2
	maxMessage = 16 << 20
)

// A Conn is one stream. yamux has only one way to end a stream, and TCP has two, so the bytes
// go in chunks that start with their length: an empty one is a half-close, and yamux's end a close.
type Conn struct {
	*yamux.Stream

	closed atomic.Bool

	reading sync.Mutex
	header  [2]byte
	// got counts the bytes of header, which a deadline may cut in two, and left those that remain of a chunk.
	got, left int
	ended     bool

	writing sync.Mutex
}

func (c *Conn) Read(p []byte) (int, error) {
	c.reading.Lock()
	defer c.reading.Unlock()
	for c.left == 0 && !c.ended {
		n, err := c.read(c.header[c.got:])
		if c.got += n; err != nil {
			return 0, err
		}
		if c.got == len(c.header) {
			c.got, c.left = 0, int(binary.BigEndian.Uint16(c.header[:]))
			if c.ended = c.left == 0; c.ended {
				go c.awaitClose()
			}
		}
	}
	if c.ended {
		return 0, io.EOF
	}
	n, err := c.read(p[:min(len(p), c.left)])
	c.left -= n
	return n, err
}

func (c *Conn) read(p []byte) (int, error) {
	if c.closed.Load() {
		return 0, net.ErrClosed
	}
	n, err := c.Stream.Read(p)
	switch {
	case errors.Is(err, io.EOF):
		_ = c.Stream.Close() // so that writes fail, as nobody reads them
	case err != nil && c.closed.Load():
		err = net.ErrClosed
	case errors.Is(err, yamux.ErrTimeout): // as a net.Conn must say it
		err = os.ErrDeadlineExceeded
	}
	return n, err
}

// awaitClose notices a close that follows a half-close, after which nobody else reads.
func (c *Conn) awaitClose() {
	for {
		if _, err := c.read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
		_ = c.SetReadDeadline(time.Time{})
	}
}

func (c *Conn) Write(p []byte) (n int, err error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	for n < len(p) {
		chunk := p[n:min(len(p), n+maxChunk)]
		framed := binary.BigEndian.AppendUint16(make([]byte, 0, 2+len(chunk)), uint16(len(chunk)))
		if _, err := c.Stream.Write(append(framed, chunk...)); err != nil {
			_ = c.Stream.Close() // half a chunk may have gone
			return n, err
		}
		n += len(chunk)
	}
	return n, nil
}

// CloseWrite gives the other end an EOF, and leaves it free to answer.
func (c *Conn) CloseWrite() error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.Stream.Write([]byte{0, 0})
	return err
}

// Close ends both directions, and any Read or Write that waits.
func (c *Conn) Close() error {
	c.closed.Store(true)
	_ = c.SetReadDeadline(time.Unix(1, 0))
	return c.Stream.Close()
}

// Send writes a message, whole, whoever else is sending.
func (c *Conn) Send(message any) error {
	text, err := json.Marshal(message)
	if err == nil {
		_, err = c.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(text))), text...))
	}
	return err
}

// Receive reads one, and nothing past it.
func (c *Conn) Receive(message any) error {
	var size uint32
	if err := binary.Read(c, binary.BigEndian, &size); err != nil {
		return err
	}
	text, err := io.ReadAll(io.LimitReader(c, min(int64(size), maxMessage)))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, message)
}

// Join carries each connection's bytes to the other until both have ended, and closes them.
func Join(a, b net.Conn) {
	defer a.Close()
	defer b.Close()
	var back sync.WaitGroup
	back.Go(func() { pour(a, b) })
	pour(b, a)
	back.Wait()
}

// pour passes a clean end on as a half-close, and any other as a close.
func pour(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil {
		_ = half.CloseWrite()
	} else {
		_ = to.Close()
	}
}
