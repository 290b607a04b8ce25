package rest

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/shape"
)

// A view is how a response shows one thing.
type view struct {
	outcome
	// envelope is the property that the thing is in, as in {"article": {...}}, or "".
	envelope string
	// form is the thing's, and is empty where the response is no object.
	form *shape.Form
}

var keyNames = []string{"id", "uuid", "uid", "sid", "pk", "key", "slug", "name"}

func (a *API) view(o outcome) view {
	v := view{outcome: o, form: cmp.Or(a.schemas.First(o.schema, "object"), &shape.Form{})}
	if v.form.Properties["id"] != nil {
		return v
	}
	var things []string
	for name, property := range v.form.Properties {
		inner := a.schemas.First(property, "object")
		if inner == nil || slices.Contains([]string{"meta", "metadata", "links", "error"}, name) {
			continue
		}
		alone, usual := len(v.form.Properties) == 1, name == "data" || name == "result"
		if alone && len(inner.Properties) > 0 || (usual || len(v.form.Properties) <= 3 && a.keyName(v.form, "") == "") && a.keyName(inner, "") != "" {
			things = append(things, name)
		}
	}
	if len(things) == 1 {
		v.envelope, v.form = things[0], a.schemas.First(v.form.Properties[things[0]], "object")
	}
	return v
}

// viewOf returns how a route's GET shows its thing.
func (a *API) viewOf(r *route) view {
	if r == nil || r.endpoints[http.MethodGet] == nil {
		return view{form: &shape.Form{}}
	}
	return a.view(success(r.endpoints[http.MethodGet], false))
}

// keyName returns the property that a path's parameter stands for: {slug} is slug, {issue_number} number, and {pet} id.
func (a *API) keyName(f *shape.Form, parameter string) string {
	parameter = shape.Plain(parameter)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(f.Properties)), func(name string) bool {
		forms := a.schemas.Forms(f.Properties[name])
		return len(forms) == 0 || slices.Contains([]string{"object", "array", "boolean"}, forms[0].Kind())
	})
	tests := []func(string) bool{
		func(name string) bool { return name == parameter && name != shape.Plain(f.Name) },
		func(name string) bool {
			return strings.HasSuffix(parameter, name) && (name == "number" || slices.Contains(keyNames, name))
		},
	}
	for _, usual := range keyNames {
		tests = append(tests, func(name string) bool { return name == usual })
	}
	for _, test := range tests {
		if i := slices.IndexFunc(names, func(name string) bool { return test(shape.Plain(name)) }); i >= 0 {
			return names[i]
		}
	}
	return ""
}

// creates reports whether the API has a way to make a route's item. If it has, an id that it did not make is unknown.
func creates(item *route) bool {
	put := item.endpoints[http.MethodPut]
	return item.parent.endpoints[http.MethodPost] != nil || put != nil && documented(put, "201") != nil
}

// holds reports whether a record is in the collection at a route. One that was made at /subscriptions for a
// customer is also in /customers/{customer}/subscriptions, and the other way about.
func holds(collection *route, path []string, kind string, r *record) bool {
	if slices.Equal(r.path, path) {
		return true
	}
	if kind == "" || r.kind != kind || r.gone || len(path) == 0 || len(r.path) == 0 || len(r.path) == len(path) || r.path[len(r.path)-1] != path[len(path)-1] {
		return false
	}
	for at, i := collection, len(path)-1; i >= 0; at, i = at.parent, i-1 {
		if at.variable {
			return shape.Text(r.fields[at.word]) == path[i]
		}
	}
	return true
}

// find returns the record at an item's or a singleton's route. One that the API could not have been told of is made up.
// It returns nil for an unknown id.
func (a *API) find(at *route, segments []string) *record {
	made := &record{path: segments, at: a.started}
	v, collection := a.viewOf(at), at
	if made.kind = v.form.Name; at.variable {
		made.path, made.key, collection = segments[:len(segments)-1], segments[len(segments)-1], at.parent
	}
	for _, r := range slices.Backward(a.store.records) {
		if r.called(made.key) && holds(collection, made.path, made.kind, r) {
			if r.gone {
				return nil
			}
			return r
		}
	}
	if at.variable && creates(at) {
		return nil
	}
	made.fields = a.fromPath(at, segments, v.form)
	return made
}

// fromPath returns what a path says of its thing: its key, and its parents'.
func (a *API) fromPath(at *route, segments []string, f *shape.Form) map[string]any {
	fields := map[string]any{}
	for r, i := at, len(segments)-1; i >= 0; r, i = r.parent, i-1 {
		if !r.variable {
			continue
		}
		if r == at {
			fields[cmp.Or(a.keyName(f, r.word), "id")] = segments[i]
			continue
		}
		for name := range f.Properties {
			if _, set := fields[name]; !set && shape.Plain(name) == shape.Plain(r.word) && !slices.Contains(keyNames, name) {
				fields[name] = segments[i]
			}
		}
	}
	return fields
}
