// Package rest answers as a catalogue's API would, and remembers what it is told to create.
package rest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/shape"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

const maxBody = 1 << 20

// An API may be used concurrently.
type API struct {
	mu      sync.Mutex
	schemas *shape.Set
	routes  routes
	started time.Time
	store   store
	replays replays
}

// New returns an API that remembers nothing yet.
func New(catalog *protocol.Catalog) *API {
	return &API{schemas: shape.NewSet(catalog.Definitions), routes: newRoutes(catalog), started: time.Now()}
}

// An answer is made under the lock and sent outside it, so that a slow client holds up no other.
type answer struct {
	status int
	header http.Header
	body   []byte
}

// Answer always writes an answer, and reports whether the catalogue has the request's method and path.
func (a *API) Answer(w http.ResponseWriter, r *http.Request) (known bool) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	if len(body) > maxBody {
		// Clients that are still sending would miss the answer.
		_, _ = io.Copy(io.Discard, io.LimitReader(r.Body, 64*maxBody))
	}
	reply, known := a.answer(r, body, err)
	maps.Copy(w.Header(), reply.header)
	w.WriteHeader(reply.status)
	_, _ = w.Write(reply.body)
	return known
}

func (a *API) answer(r *http.Request, body []byte, unread error) (reply answer, known bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	route, segments := a.routes.match(r.Method, r.URL.EscapedPath())
	c := &call{API: a, route: route, segments: segments, host: r.Host, url: r.URL, query: r.URL.Query()}
	if route == nil {
		c.endpoint = a.routes.typical
		return c.problem(http.StatusNotFound, "The document that Greenroom mocks this API from has no such path."), false
	}
	if c.endpoint = route.endpoint(r.Method); c.endpoint == nil {
		c.endpoint = a.routes.typical
		reply = c.problem(http.StatusMethodNotAllowed, "The document that Greenroom mocks this API from has no such method for this path.")
		reply.header.Set("Allow", route.allowed())
		return reply, false
	}
	if len(body) > maxBody {
		return c.problem(http.StatusRequestEntityTooLarge, "Greenroom's mock takes a body of at most 1 MB."), true
	}
	if unread == nil {
		unread = c.read(r.Header.Get("Content-Type"), body)
	}
	if unread != nil {
		return c.problem(http.StatusBadRequest, fmt.Sprintf("The request's body cannot be read: %v.", unread)), true
	}
	return c.once(r, body), true
}

// once repeats the answer to a write whose Idempotency-Key it has seen.
func (c *call) once(r *http.Request, body []byte) answer {
	key := r.Header.Get("Idempotency-Key")
	if key == "" || c.endpoint.Method == http.MethodGet {
		return c.serve()
	}
	// What was read stands for the body, since a form's boundary and the order of its fields may differ.
	if text, err := json.Marshal(c.body); err == nil && c.body != nil {
		body = text
	}
	id, request := sha256.Sum256([]byte(key)), sha256.Sum256(fmt.Appendf(nil, "%s %s %s", r.Method, r.URL.RequestURI(), body))
	earlier, seen := c.replays.byKey[id]
	switch {
	case !seen:
		reply := c.serve()
		if reply.status < http.StatusBadRequest {
			c.replays.add(id, replay{request, reply})
		}
		return reply
	case earlier.request != request:
		return c.problem(http.StatusBadRequest, "This Idempotency-Key was used for a different request.")
	}
	earlier.header = earlier.header.Clone()
	earlier.header.Set("Idempotent-Replayed", "true")
	return earlier.answer
}

func isJSON(mediaType string) bool {
	return strings.Contains(strings.ToLower(mediaType), "json") || strings.HasPrefix(mediaType, "*/*")
}
