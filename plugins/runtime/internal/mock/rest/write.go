package rest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/shape"
)

// input returns what the request says of a thing, out of its envelope.
func (c *call) input(v view) map[string]any {
	object, _ := c.body.(map[string]any)
	for name, member := range object {
		inner, ok := member.(map[string]any)
		if ok && (name == v.envelope || len(object) == 1 && v.form.Properties[name] == nil && shape.Plain(name) == shape.Plain(v.form.Name)) {
			return inner
		}
	}
	return object
}

func (c *call) update(r *record, v view) {
	patch := maps.Clone(c.input(v))
	delete(patch, "id")
	r.fields = overlay(r.fields, patch)
	for _, name := range []string{"updated_at", "updatedAt", "updated"} {
		if _, given := patch[name]; !given && v.form.Properties[name] != nil {
			r.fields[name] = c.now(v.form.Properties[name])
		}
	}
	c.store.save(r)
}

// now returns the time as a schema wants it.
func (c *call) now(s *shape.Schema) any {
	if c.schemas.First(s, "integer") != nil {
		return fmt.Sprint(time.Now().Unix())
	}
	return time.Now().UTC().Format(time.RFC3339)
}

// create adds to a collection. The key is the path's, the body's or a new one.
func (c *call) create(collection *route, path []string, key string) answer {
	v, item := c.view(success(c.endpoint, true)), collection.item()
	full, parameter := v, ""
	if item != nil {
		parameter = item.word
		if shown := c.viewOf(item); len(shown.form.Properties) > len(v.form.Properties) {
			full = shown
		}
	}
	c.store.serial++
	r := &record{path: path, kind: cmp.Or(c.viewOf(item).form.Name, full.form.Name), serial: c.store.serial, at: time.Now()}
	r.fields = overlay(c.input(full), c.fromPath(c.route, c.segments, full.form))
	name := cmp.Or(c.keyName(full.form, parameter), "id")
	c.stamp(r, full, name, collection.word)
	// What is made up is kept too, so that every view and filter agrees on it.
	if shown, ok := full.thing(c.make(full, r)).(map[string]any); ok {
		maps.Copy(r.fields, shown)
	}
	metadata, _ := r.fields["metadata"].(map[string]any)
	if r.key = cmp.Or(key, shape.Text(r.fields[name])); key == "" && parameter == "name" && full.form.Properties["name"] == nil {
		r.key = cmp.Or(shape.Text(metadata["name"]), r.key)
	}
	r.key = cmp.Or(r.key, fmt.Sprint(r.serial))
	if i := slices.IndexFunc(c.store.records, func(other *record) bool { return other.key == r.key && slices.Equal(other.path, path) }); i >= 0 {
		c.store.remove(c.store.records[i])
	}
	c.actAtOnce(r, full, item)
	c.store.save(r)
	reply := c.show(v, r)
	if reply.status < http.StatusMultipleChoices && item != nil && key == "" {
		reply.header.Set("Location", strings.TrimSuffix(c.url.EscapedPath(), "/")+"/"+url.PathEscape(r.key))
	}
	return reply
}

// stamp gives a new record the ids and times that are its own, which an example's are not.
func (c *call) stamp(r *record, full view, name, noun string) {
	for _, unique := range []string{name, "id", "number"} {
		property := full.form.Properties[unique]
		if r.fields[unique] == nil && (unique == name || property != nil && (unique == "id" || c.schemas.First(property, "integer") != nil)) {
			if made := c.schemas.Key(property, noun, full.form.Name, r.serial); made != (shape.None{}) {
				r.fields[unique] = made
			}
		}
	}
	for _, when := range []string{"created_at", "createdAt", "updated_at", "updatedAt"} {
		if property := full.form.Properties[when]; property != nil && r.fields[when] == nil {
			r.fields[when] = c.now(property)
		}
	}
}
