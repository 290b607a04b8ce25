package rest

import (
	"maps"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/shape"
)

// mostExpansions bounds the paths that one request may expand.
const mostExpansions = 20

func (c *call) show(v view, r *record) answer {
	return v.with(c.expand(v.schema, c.make(v, r), c.wish(r)))
}

func (c *call) wish(r *record) shape.Wish {
	return shape.Wish{Serial: r.serial, At: r.at, Sample: r.serial == 0, Find: c.store.byID}
}

// make lays a record over the response's example, and fits that to its schema.
func (c *call) make(v view, r *record) any {
	example, isObject := v.example.(map[string]any)
	free := c.schemas.First(v.schema, "") != nil && (isObject || v.example == shape.None{})
	if c.schemas.First(v.schema, "object") == nil && !free || len(r.fields) == 0 && v.example == (shape.None{}) && v.envelope == "" {
		return c.schemas.Make(v.schema, v.example, c.wish(r))
	}
	if v.envelope == "" {
		return c.schemas.Make(v.schema, cover(example, r.fields), c.wish(r))
	}
	inner, _ := example[v.envelope].(map[string]any)
	return c.schemas.Make(v.schema, cover(example, map[string]any{v.envelope: cover(inner, r.fields)}), c.wish(r))
}

// cover replaces whole members, so that no key of an example's map is left among the caller's.
func cover(base, top map[string]any) map[string]any {
	covered := map[string]any{}
	maps.Copy(covered, base)
	maps.Copy(covered, top)
	return covered
}

// thing takes it out of a response's envelope.
func (v view) thing(response any) any {
	if object, ok := response.(map[string]any); ok && v.envelope != "" {
		return object[v.envelope]
	}
	return response
}

// expand answers expand=customer or expand[]=invoice.payment with objects in place of ids, where the schema allows both.
func (c *call) expand(s *shape.Schema, response any, wish shape.Wish) any {
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(c.query)) {
		if name == "expand" || strings.HasPrefix(name, "expand[") {
			paths = append(paths, strings.Split(strings.Join(c.query[name], ","), ",")...)
		}
	}
	body, _ := c.body.(map[string]any)
	listed, _ := body["expand"].([]any)
	for _, path := range listed {
		paths = append(paths, shape.Text(path))
	}
	if len(paths) == 0 {
		return response
	}
	for _, path := range paths[:min(len(paths), mostExpansions)] {
		response = c.open(s, response, strings.SplitN(path, ".", 6))
	}
	return c.schemas.Make(s, response, wish)
}

func (c *call) open(s *shape.Schema, value any, path []string) any {
	if items, ok := value.([]any); ok {
		if list := c.schemas.First(s, "array"); list != nil {
			items = slices.Clone(items)
			for i, item := range items {
				items[i] = c.open(list.Items, item, path)
			}
		}
		return items
	}
	form := c.schemas.First(s, "object")
	if form == nil {
		return value
	}
	object, _ := value.(map[string]any)
	if id, ok := value.(string); ok {
		object = cover(c.store.byID(id), map[string]any{"id": id})
	}
	if object = cover(object, nil); len(path) > 0 && form.Properties[path[0]] != nil {
		object[path[0]] = c.open(form.Properties[path[0]], object[path[0]], path[1:])
	}
	return object
}
