package rest

import (
	"net/http"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/shape"
)

// acts reports whether the call does something to the item above it, as POST /orders/{id}/cancel does.
func (c *call) acts(v view) bool {
	if c.endpoint.Method == http.MethodDelete || c.route.item() != nil || c.route.endpoints[http.MethodGet] != nil {
		return false
	}
	item := c.viewOf(c.route.parent).form
	return v.mediaType == "" || v.form.Name == item.Name && len(v.form.Properties) == len(item.Properties)
}

func (c *call) act(v view) answer {
	r := c.find(c.route.parent, c.segments[:len(c.segments)-1])
	c.advance(r, c.viewOf(c.route.parent), c.route.word)
	c.update(r, v)
	return c.show(v, r)
}

// advanceParent is for an action that answers with something else, as POST /orders/{id}/cancel may with a receipt.
func (c *call) advanceParent() {
	if parent := c.route.parent; parent != nil && parent.variable && len(c.route.endpoints) == 1 && c.route.item() == nil {
		if r := c.find(parent, c.segments[:len(c.segments)-1]); r.size > 0 {
			c.advance(r, c.viewOf(parent), c.route.word)
			c.store.save(r)
		}
	}
}

// actAtOnce reads confirm=true in a new thing as its action confirm.
func (c *call) actAtOnce(r *record, v view, item *route) {
	if item == nil {
		return
	}
	for _, verb := range finishing {
		if item.fixed[verb] != nil && c.input(v)[verb] == true {
			c.advance(r, v, verb)
		}
	}
}

// finishing verbs lead to success, where no status is named after them.
var finishing = []string{"confirm", "capture", "pay", "approve", "complete", "finish", "verify", "submit"}

// irregular has the statuses that do not begin as their verb does.
var irregular = map[string][]string{
	"pay": {"paid"}, "send": {"sent"}, "reopen": {"open"}, "finalize": {"open"}, "resume": {"active"}, "delete": {"cancel"},
}

// advance sets the status that a verb leads to, among those that the schema lists.
func (c *call) advance(r *record, v view, verb string) {
	verb = shape.Plain(strings.TrimPrefix(strings.TrimPrefix(verb, ":"), "mark"))
	starts := append([]string{strings.TrimRight(verb, "ey")}, irregular[verb]...)
	if slices.Contains(finishing, verb) {
		starts = append(starts, "succe", "complete", "done")
	}
	for _, name := range []string{"status", "state"} {
		statuses := c.schemas.First(v.form.Properties[name], "string")
		if statuses == nil {
			continue
		}
		for _, start := range starts {
			if i := slices.IndexFunc(statuses.Enum, func(status any) bool {
				return len(start) > 2 && strings.HasPrefix(shape.Plain(shape.Text(status)), start)
			}); i >= 0 {
				r.fields = overlay(r.fields, map[string]any{name: statuses.Enum[i]})
				return
			}
		}
	}
}
