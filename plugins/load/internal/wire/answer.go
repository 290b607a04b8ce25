package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"

	"github.com/valyala/fasthttp"
)

const (
	maxHeader = 32 << 10
	// maxBody ends an answer that pours out without end, which would otherwise take all the generator's time.
	maxBody = 256 << 20
)

var errUnreadable = errors.New("the answer is not HTTP, or is too long")

// An Answer is filled in by each exchange anew.
type Answer struct {
	// Keep is how many bytes of the body go in Body. The rest are read and dropped.
	Keep int

	Status int
	Header fasthttp.ResponseHeader
	Body   []byte
	// Size is the whole body's.
	Size int

	chunk [4 << 10]byte
}

// read says whether the connection can take another request.
func (a *Answer) read(from *bufio.Reader, req *Request) (reusable bool, err error) {
	for a.Status < http.StatusOK {
		// fasthttp takes any word for the protocol.
		if start, _ := from.Peek(len("HTTP/")); string(start) != "HTTP/" {
			return false, errUnreadable
		}
		if err := a.Header.Read(from); err != nil {
			return false, err
		}
		status := a.Header.StatusCode()
		if status < 100 || status > 999 {
			return false, errUnreadable
		}
		if a.Status = status; status == http.StatusSwitchingProtocols {
			return false, nil
		}
	}
	reusable = !req.last && !a.Header.ConnectionClose() && !bytes.EqualFold(a.Header.Peek("Connection"), []byte("close"))
	switch length := a.Header.ContentLength(); {
	case req.head || a.Status == http.StatusNoContent || a.Status == http.StatusNotModified:
	case length > maxBody:
		err = errUnreadable
	case length >= 0:
		err = a.readLength(from, length)
	case length == -1: // fasthttp's mark for chunks
		if _, err = io.CopyBuffer(body{a}, httputil.NewChunkedReader(from), a.chunk[:]); err == nil {
			err = skipTrailer(from)
		}
	default:
		reusable = false
		_, err = from.WriteTo(body{a})
	}
	return reusable && err == nil && from.Buffered() == 0, err
}

func (a *Answer) readLength(from *bufio.Reader, length int) error {
	for a.Size < length {
		part, err := from.Peek(min(length-a.Size, from.Size()))
		if err != nil {
			return err
		}
		_, _ = body{a}.Write(part)
		_, _ = from.Discard(len(part))
	}
	return nil
}

func skipTrailer(from *bufio.Reader) error {
	for {
		if line, err := from.ReadSlice('\n'); err != nil || len(line) <= len("\r\n") {
			return err
		}
	}
}

type body struct{ *Answer }

func (b body) Write(part []byte) (int, error) {
	if b.Size += len(part); b.Size > maxBody {
		return 0, errUnreadable
	}
	b.Body = append(b.Body, part[:min(len(part), b.Keep-len(b.Body))]...)
	return len(part), nil
}
