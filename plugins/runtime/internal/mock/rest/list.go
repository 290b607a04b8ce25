package rest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/shape"
)

// A page is how a response shows many things.
type page struct {
	// name is the property that has them, and envelope the object around it. Both are empty for a bare array.
	name     string
	envelope *shape.Form
	items    *shape.Schema
}

// page returns nil for a response that is no list.
func (a *API) page(at *route, o outcome) *page {
	if list := a.schemas.First(o.schema, "array"); list != nil {
		return &page{items: list.Items, envelope: &shape.Form{}}
	}
	if envelope := a.schemas.First(o.schema, "object"); envelope != nil {
		if name := a.schemas.ListIn(envelope, at.word); name != "" {
			return &page{name: name, envelope: envelope, items: a.schemas.First(envelope.Properties[name], "array").Items}
		}
	}
	return nil
}

func (c *call) list(o outcome, p *page) answer {
	form := cmp.Or(c.schemas.First(p.items, "object"), &shape.Form{})
	collection, path := c.route, c.segments
	// /pets/search lists /pets.
	if parent := c.route.parent; parent != nil && parent.item() != nil && c.route.item() == nil && c.route.endpoints["POST"] == nil &&
		form.Name != "" && form.Name == c.viewOf(parent.item()).form.Name {
		collection, path = parent, path[:len(path)-1]
	}
	var records []*record
	known, fits := collection.endpoints["POST"] != nil || collection.item() != nil && creates(collection.item()), c.filter(form)
	for _, r := range c.store.records {
		if r.key != "" && holds(collection, path, form.Name, r) {
			if known = true; !r.gone && fits(r) {
				records = append(records, r)
			}
		}
	}
	wish := shape.Wish{At: c.started, Sample: !known, Find: c.store.byID}
	if !known {
		return o.with(c.lastPage(o, p, c.schemas.Make(o.schema, o.example, wish), wish))
	}
	shown, more := c.cut(records)
	items := []any{}
	for _, r := range shown {
		items = append(items, c.schemas.Make(p.items, r.fields, c.wish(r)))
	}
	var response any = items
	if p.name != "" {
		response = c.envelope(p, items, len(records), more)
	}
	reply := o.with(c.expand(o.schema, c.schemas.Make(o.schema, response, wish), wish))
	if next := c.next(); more && next != "" {
		reply.header.Set("Link", "<"+next+`>; rel="next"`)
	}
	return reply
}

// lastPage ends a made-up list, whose example may point to a next page for ever.
func (c *call) lastPage(o outcome, p *page, response any, wish shape.Wish) any {
	object, ok := response.(map[string]any)
	if !ok {
		return response
	}
	items, _ := object[p.name].([]any)
	return c.schemas.Make(o.schema, cover(object, c.envelope(p, items, len(items), false)), wish)
}

func (c *call) envelope(p *page, items []any, total int, more bool) map[string]any {
	object := c.paging(p.envelope, p.name, total, more)
	for name, property := range p.envelope.Properties {
		if inner := c.schemas.First(property, "object"); inner != nil && slices.Contains([]string{"meta", "metadata", "links", "pagination", "paging"}, name) {
			object[name] = c.paging(inner, p.name, total, more)
		}
	}
	object[p.name] = items
	return object
}

// paging fills in the properties that say how much there is, and where the rest is.
func (c *call) paging(f *shape.Form, noun string, total int, more bool) map[string]any {
	object := map[string]any{}
	for name := range f.Properties {
		switch plain := shape.Plain(name); {
		case plain == "hasmore" || plain == "more" || strings.HasPrefix(plain, "hasnext"):
			object[name] = more
		case slices.Contains([]string{"total", "count", "totalcount", "totalitems", "totalentries", "totalresults", shape.Plain(noun) + "count"}, plain):
			object[name] = json.Number(strconv.Itoa(total))
		case plain == "url":
			object[name] = c.url.Path
		case plain == "next" && more && c.next() != "":
			object[name] = c.next()
		case strings.HasPrefix(plain, "next") || strings.HasPrefix(plain, "prev") || plain == "continue" || plain == "pages":
			object[name] = shape.Absent{}
		}
	}
	return object
}
