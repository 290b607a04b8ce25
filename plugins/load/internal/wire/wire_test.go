package wire

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

const (
	ok      = "HTTP/1.1 200 OK\r\n"
	chunked = ok + "Transfer-Encoding: chunked\r\n\r\n"
)

var answers = []struct {
	name, method, text string
	// status is 0 for what is no answer.
	status   int
	body     string
	reusable bool
}{
	{"a length", "GET", ok + "content-length: 2\r\n\r\nhi", 200, "hi", true},
	{"more than is kept", "GET", ok + "Content-Length: 100000\r\n\r\n" + strings.Repeat("x", 100000), 200, "xxxxxxxx", true},
	{"chunks and a trailer", "GET", chunked + "1;a=b\r\nh\r\n1\r\ni\r\n0\r\nSum: 1\r\n\r\n", 200, "hi", true},
	{"a body up to the close", "GET", ok + "\r\nhi", 200, "hi", false},
	{"HTTP/1.0", "GET", "HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nhi", 200, "hi", false},
	{"a close that is announced", "GET", ok + "Connection: close\r\nContent-Length: 0\r\n\r\n", 200, "", false},
	{"a close in capitals", "GET", ok + "Connection: Close\r\nContent-Length: 0\r\n\r\n", 200, "", false},
	{"HEAD", "HEAD", ok + "Content-Length: 2\r\n\r\n", 200, "", true},
	{"no content", "GET", "HTTP/1.1 204 No Content\r\n\r\n", 204, "", true},
	{"early hints", "GET", "HTTP/1.1 103 Early Hints\r\n\r\n" + ok + "Content-Length: 2\r\n\r\nhi", 200, "hi", true},
	{"an upgrade", "GET", "HTTP/1.1 101 Switching Protocols\r\n\r\n", 101, "", false},
	{"bytes after the body", "GET", ok + "Content-Length: 2\r\n\r\nhi there", 200, "hi", false},
	{name: "a body that is cut short", text: ok + "Content-Length: 3\r\n\r\nhi"},
	{name: "chunks that are cut short", text: chunked + "1\r\nh\r\n"},
	{name: "a terabyte", text: ok + "Content-Length: 1000000000000\r\n\r\n"},
	{name: "a huge header", text: ok + "A: " + strings.Repeat("x", maxHeader) + "\r\n\r\n"},
	{name: "another protocol", text: "220 mail ready\r\n\r\n"},
	{name: "another protocol with a number", text: "RTSP/1.0 200 OK\r\n\r\n"},
	{name: "no such status", text: "HTTP/1.1 123456 OK\r\n\r\n"},
}

func TestAnswersAreRead(t *testing.T) {
	for _, c := range answers {
		a := Answer{Keep: 8}
		reusable, err := a.read(bufio.NewReaderSize(strings.NewReader(c.text), maxHeader), &Request{head: c.method == http.MethodHead})
		if reusable != c.reusable || (err != nil) != (c.status == 0) || err == nil && (a.Status != c.status || string(a.Body) != c.body) {
			t.Errorf("%s: status %d, body %q, reusable %v, error %v", c.name, a.Status, a.Body, reusable, err)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	for _, c := range answers {
		f.Add(c.text[:min(len(c.text), 200)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		a := Answer{Keep: 8}
		_, err := a.read(bufio.NewReaderSize(strings.NewReader(text), maxHeader), &Request{})
		if len(a.Body) > a.Keep || a.Size > len(text) || err == nil && (a.Status < 101 || a.Status > 999) {
			t.Errorf("status %d, with %d bytes of %d kept", a.Status, len(a.Body), a.Size)
		}
	})
}

func connect(t *testing.T, server *httptest.Server) func(method string) error {
	t.Helper()
	t.Cleanup(server.Close)
	target, err := NewTarget(t.Context(), load.Target{Address: server.Listener.Addr().String()})
	if err != nil {
		t.Fatal(err)
	}
	// With the clock held at the start, no connection is ever too old to use.
	start := time.Now()
	return func(method string) error {
		req, err := Encode(&load.Request{Method: method, Path: "/"})
		if err != nil {
			t.Fatal(err)
		}
		return target.Exchange(req, &Answer{}, start, start.Add(time.Minute))
	}
}

func TestAConnectionIsKeptAndItsClosingWhileIdleIsNoError(t *testing.T) {
	for _, method := range []string{"GET", "POST"} {
		var requests, connections atomic.Int64
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
		server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
			if state == http.StateNew {
				connections.Add(1)
			}
		}
		server.Start()
		send := connect(t, server)
		for i := range 4 {
			if i == 3 {
				server.CloseClientConnections()
			}
			if err := send(method); err != nil {
				t.Errorf("%s %d: %v", method, i+1, err)
			}
		}
		if requests.Load() != 4 || connections.Load() != 2 {
			t.Errorf("%s: %d requests came on %d connections, want 4 on 2", method, requests.Load(), connections.Load())
		}
	}
}

func TestAWriteIsNeverSentAgain(t *testing.T) {
	for _, method := range []string{"POST", "PUT", "PATCH", "DELETE"} {
		var requests atomic.Int64
		send := connect(t, httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			if requests.Add(1) == 2 {
				panic(http.ErrAbortHandler)
			}
		})))
		if first, second := send(method), send(method); first != nil || second == nil || requests.Load() != 2 {
			t.Errorf("two of %s gave %v and %v, and the server saw %d", method, first, second, requests.Load())
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestABodyWithoutEndIsGivenUp(t *testing.T) {
	a := Answer{Keep: 8}
	_, err := a.read(bufio.NewReaderSize(io.MultiReader(strings.NewReader(ok+"\r\n"), endless{}), maxHeader), &Request{})
	if err == nil || len(a.Body) != 8 {
		t.Errorf("it gave %v, and kept %d bytes", err, len(a.Body))
	}
}
