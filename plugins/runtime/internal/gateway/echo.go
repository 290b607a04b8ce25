package gateway

import (
	"cmp"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// askPlainly asks for an answer in which an echo of the credential can be found: whole, and not compressed.
func askPlainly(r *http.Request) {
	for name := range r.Header {
		switch lowered := strings.ToLower(name); {
		case lowered == "content-range":
		case strings.HasSuffix(lowered, "range"), strings.HasSuffix(lowered, "accept-encoding"),
			lowered == "accept-charset", lowered == "sec-websocket-extensions":
			delete(r.Header, name)
		}
	}
	r.Header.Set("Accept-Encoding", "identity")
}

// response masks an answer's headers, body and trailers, or refuses one that it cannot read.
func (m *mask) response(res *http.Response) error {
	body, err := decoded(res)
	if err != nil {
		return err
	}
	res.Status = ""
	m.header(res.Header)
	m.header(res.Trailer)
	masked := &maskedBody{&maskedReader{mask: m, from: body}, res.Body, res}
	if socket, ok := res.Body.(io.Writer); ok {
		res.Body = struct {
			io.ReadCloser
			io.Writer
		}{masked, socket}
	} else {
		res.Body = masked
	}
	return nil
}

// decoded undoes the compression of a server that used it unasked.
func decoded(res *http.Response) (body io.Reader, err error) {
	if other := cmp.Or(res.Header.Get("Grpc-Encoding"), res.Header.Get("Sec-Websocket-Extensions"), "identity"); other != "identity" {
		return nil, unreadable(other)
	}
	encoding := strings.ToLower(strings.Join(res.Header.Values("Content-Encoding"), ","))
	switch {
	case encoding == "", encoding == "identity", res.ContentLength == 0, res.Request.Method == http.MethodHead:
		return res.Body, nil
	case encoding == "gzip", encoding == "x-gzip":
		body, err = gzip.NewReader(res.Body)
	case encoding == "deflate":
		body, err = zlib.NewReader(res.Body)
	default:
		return nil, unreadable(encoding)
	}
	res.Header.Del("Content-Encoding")
	res.Header.Del("Content-Length")
	res.ContentLength = -1
	return body, err
}

func unreadable(encoding string) error {
	return fmt.Errorf("the answer is compressed as %q, in which the sandbox credential cannot be masked", encoding)
}

func (m *mask) header(header http.Header) {
	for name, values := range header {
		if m.text(name) != name {
			delete(header, name)
		}
		for i, value := range values {
			values[i] = m.text(value)
		}
	}
}

type maskedBody struct {
	*maskedReader
	body io.Closer
	res  *http.Response
}

// Close masks the trailers, which have come by now and are passed on next.
func (b *maskedBody) Close() error {
	err := b.body.Close()
	if b.res.StatusCode != http.StatusSwitchingProtocols && b.err != nil {
		b.mask.header(b.res.Trailer)
	}
	return err
}
