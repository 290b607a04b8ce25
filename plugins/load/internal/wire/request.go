// Package wire speaks HTTP/1.1 to loopback targets, over connections that it keeps.
package wire

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// A Request is encoded once, and may be sent any number of times.
type Request struct {
	bytes []byte
	// reads says that sending it twice does no harm.
	reads bool
	// head says that its answer has no body, and last that it asks to close the connection.
	head, last bool
}

// Encode refuses what would not go as one request. Its errors quote nothing.
func Encode(r *load.Request) (*Request, error) {
	method := cmp.Or(r.Method, http.MethodGet)
	if !httpguts.ValidHeaderFieldName(method) || method == http.MethodConnect {
		return nil, errors.New("its method cannot be sent")
	}
	if !strings.HasPrefix(r.Path, "/") || strings.ContainsFunc(r.Path, func(c rune) bool { return c <= ' ' || c == 0x7f }) {
		return nil, errors.New("its path must begin with / and have no space or control character")
	}
	encoded := &Request{head: method == http.MethodHead, reads: slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, method)}
	b := append(make([]byte, 0, 256+len(r.Body)), method+" "+r.Path+" HTTP/1.1\r\n"...)
	hasHost := false
	for _, h := range r.Headers {
		switch {
		case !httpguts.ValidHeaderFieldName(h.Name) || !httpguts.ValidHeaderFieldValue(h.Value):
			return nil, errors.New("a header has a character that none may")
		case strings.EqualFold(h.Name, "Content-Length") || strings.EqualFold(h.Name, "Transfer-Encoding"):
			continue
		case strings.EqualFold(h.Name, "Host"):
			hasHost = true
		case strings.EqualFold(h.Name, "Connection"):
			encoded.last = httpguts.HeaderValuesContainsToken([]string{h.Value}, "close")
		}
		b = append(b, h.Name+": "+h.Value+"\r\n"...)
	}
	if !hasHost {
		b = append(b, "Host: localhost\r\n"...)
	}
	if len(r.Body) > 0 || !encoded.reads && method != http.MethodDelete {
		b = append(b, "Content-Length: "+strconv.Itoa(len(r.Body))+"\r\n"...)
	}
	encoded.bytes = append(append(b, "\r\n"...), r.Body...)
	return encoded, nil
}
