package rest

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/shape"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// A call is one request to an endpoint.
type call struct {
	*API
	route    *route
	endpoint *protocol.Endpoint
	// segments has one for each route from the root to this.
	segments []string
	host     string
	url      *url.URL
	query    url.Values
	body     any
}

// serve tells what a call means from its method, and from where its path stands among the others.
func (c *call) serve() answer {
	for at, n := c.route.parent, len(c.segments)-1; n > 0; at, n = at.parent, n-1 {
		if at.variable && c.find(at, c.segments[:n]) == nil {
			return c.unknown(c.segments[n-1])
		}
	}
	v, method := c.view(success(c.endpoint, false)), c.endpoint.Method
	if page := c.page(c.route, v.outcome); method == http.MethodGet && page != nil && !c.route.variable {
		return c.list(v.outcome, page)
	}
	switch parent := c.route.parent; {
	case c.route.variable || method == http.MethodGet:
	case parent != nil && parent.variable && c.acts(v):
		return c.act(v)
	case method == http.MethodPost && !c.singleton():
		c.advanceParent()
		return c.create(c.route, c.segments, "")
	case c.route.item() != nil && method != http.MethodDelete:
		// Some APIs update at the collection, with the id in the body.
		if key := shape.Text(c.input(v)[c.keyName(v.form, c.route.item().word)]); key != "" {
			c.route, c.segments = c.route.item(), append(c.segments, key)
		}
	}
	return c.serveOne(v)
}

// singleton reports whether the route is one thing that has no id, as /settings is.
func (c *call) singleton() bool {
	get := c.route.endpoints[http.MethodGet]
	return get != nil && c.route.item() == nil && c.page(c.route, success(get, false)) == nil
}

func (c *call) serveOne(v view) answer {
	r, last := c.find(c.route, c.segments), len(c.segments)-1
	switch method := c.endpoint.Method; {
	case r == nil && method == http.MethodPut && (documented(c.endpoint, "201") != nil || !creates(c.route)) && c.route.variable:
		return c.create(c.route.parent, c.segments[:last], c.segments[last])
	case r == nil:
		return c.unknown(c.segments[last])
	case method == http.MethodDelete:
		c.store.remove(r)
		if c.route.variable && !creates(c.route) {
			c.store.save(&record{path: r.path, key: r.key, gone: true})
		}
		c.advance(r, v, "delete")
		r.fields = overlay(r.fields, map[string]any{"deleted": true})
	case c.endpoint.Writes:
		c.update(r, v)
	}
	return c.show(v, r)
}

func (c *call) unknown(id string) answer {
	return c.problem(http.StatusNotFound, fmt.Sprintf("Nothing with the id %.100q has been created in Greenroom's mock.", id))
}
