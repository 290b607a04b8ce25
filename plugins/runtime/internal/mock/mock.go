// Package mock answers in a third party's place: from canned replies, from an
// API's catalogue, or as an identity provider.
package mock

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/oidc"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/rest"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/pattern"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// A Mock is one rule's. It may be used concurrently.
type Mock struct {
	replies  []runtime.Reply
	identity *oidc.Provider
	api      func() (*rest.API, error)
}

// New is cheap: the catalogue is read, and the key made, when first needed.
func New(host string, m runtime.Mock) (*Mock, error) {
	for i, reply := range m.Replies {
		if reply.Status != 0 && (reply.Status < 200 || reply.Status > 599) {
			return nil, fmt.Errorf("reply %d of the mock of %s: the status must be from 200 to 599", i+1, host)
		}
		if len(reply.Body) > 0 && !json.Valid(reply.Body) {
			return nil, fmt.Errorf("reply %d of the mock of %s: the body is not JSON", i+1, host)
		}
	}
	mock := &Mock{replies: m.Replies}
	if m.OIDC != nil {
		if m.OIDC.Issuer == "" && strings.Contains(host, "*") {
			return nil, errors.New("a host with * cannot be its tokens' issuer; spell the host out, or write mock: {oidc: {issuer: URL}}")
		}
		mock.identity = oidc.New(host, m.OIDC.Issuer)
	}
	if len(m.Catalog) > 0 {
		mock.api = sync.OnceValues(func() (*rest.API, error) {
			var catalog protocol.Catalog
			if err := catalog.UnmarshalBinary(m.Catalog); err != nil {
				return nil, err
			}
			return rest.New(&catalog), nil
		})
	}
	return mock, nil
}

// Answer always writes an answer, and reports whether the mock knew the request.
func (m *Mock) Answer(w http.ResponseWriter, r *http.Request) (known bool) {
	for _, reply := range m.replies {
		if fits(reply, r) {
			send(w, reply)
			return true
		}
	}
	if m.identity != nil {
		return m.identity.Answer(w, r)
	}
	if m.api != nil {
		api, err := m.api()
		if err != nil {
			http.Error(w, "Greenroom cannot read this mock's catalogue: "+err.Error(), http.StatusBadGateway)
			return false
		}
		return api.Answer(w, r)
	}
	send(w, runtime.Reply{
		Status: http.StatusNotFound,
		Body:   json.RawMessage(`{"error":{"message":"Greenroom's mock has no reply for this method and path. Add one to the host's egress rule."}}`),
	})
	return false
}

// Mint signs a token as the identity provider.
func (m *Mock) Mint(claims json.RawMessage) (*runtime.Token, error) {
	if m.identity == nil {
		return nil, errors.New("this mock is no identity provider; give its rule mock: oidc")
	}
	return m.identity.Mint(claims)
}

func fits(reply runtime.Reply, r *http.Request) bool {
	return (reply.Method == "" || strings.EqualFold(reply.Method, r.Method)) && (reply.Path == "" || pattern.Path(reply.Path, r.URL.Path))
}

func send(w http.ResponseWriter, reply runtime.Reply) {
	body, text := []byte(reply.Body), ""
	switch {
	case len(body) == 0:
	case body[0] == '"' && json.Unmarshal(body, &text) == nil:
		body = []byte(text)
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	default:
		w.Header().Set("Content-Type", "application/json")
	}
	for name, value := range reply.Headers {
		w.Header().Set(name, value)
	}
	// One copied from a real answer would not be this body's.
	w.Header().Del("Content-Length")
	w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
	_, _ = w.Write(body)
}
