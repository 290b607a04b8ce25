package scenario

import (
	"bytes"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
	"github.com/greenroom-dev/greenroom/proto/sdk/transport"
)

// maxAnswer is the longest body that filters run on. Every arrival that is under way may hold one, decoded.
const maxAnswer = 1 << 20

// An Answer is valid only while it is being judged.
type Answer struct {
	Status int
	// Header is asked only where the headers matter.
	Header      func() http.Header
	SetsCookies bool
	// Body is as it came, and Plain says that it is JSON by its type, in UTF-8 and not compressed.
	Body  []byte
	Plain bool
}

// A reading decodes an answer as far as its filters need.
type reading struct {
	*Answer

	json    []byte
	decoded any
}

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// body returns the JSON that filters run on, or nil where it is too long. What is not JSON is a string.
func (r *reading) body() []byte {
	if r.json != nil || len(r.Body) > maxAnswer {
		return r.json
	}
	if r.Plain && jsontext.Value(r.Body).IsValid(lenient...) {
		r.json = r.Body
		return r.json
	}
	read := transport.Read(&http.Response{
		StatusCode: r.Status, Header: r.Header(), Body: io.NopCloser(bytes.NewReader(r.Body)), ContentLength: int64(len(r.Body)), Request: &http.Request{},
	}, maxAnswer)
	switch {
	case read.Cut == protocol.CutSize:
	case jsontext.Value(read.Body).IsValid(lenient...):
		r.json = read.Body
	default:
		r.json = quote(string(read.Body))
	}
	return r.json
}

func (a *arrival) evaluate(from *load.Filter, r *reading) ([][]byte, error) {
	f, body := a.filters[from], r.body()
	if body == nil {
		return nil, errTooLong
	}
	if value, ok := f.follow(gjson.ParseBytes(body)); ok {
		return [][]byte{value}, nil
	}
	if r.decoded == nil {
		r.decoded = decode(body)
	}
	headers := map[string]any{}
	if strings.Contains(from.Source, "$headers") {
		for name, values := range r.Header() {
			headers[strings.ToLower(name)] = strings.Join(values, ", ")
		}
	}
	return f.run(r.decoded, r.Status, headers, a.scope(from))
}
