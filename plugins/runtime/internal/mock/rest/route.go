package rest

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// A route is one of the catalogue's paths, or the start of one.
type route struct {
	// word is its last segment or, where that has a parameter, the parameter's name.
	word      string
	variable  bool
	parent    *route
	endpoints map[string]*protocol.Endpoint
	fixed     map[string]*route
	// open has those that a parameter leads to, the ones with more fixed text first.
	open []*route
	// before and after are the text around the parameter. Two in one segment count as one, with some text between.
	before, between, after string
}

type routes struct {
	root *route
	// bases are the servers' paths, longest first, and the empty one.
	bases [][]string
	// typical has the errors to answer with where no endpoint fits.
	typical *protocol.Endpoint
}

func newRoutes(catalog *protocol.Catalog) routes {
	all := routes{root: &route{endpoints: map[string]*protocol.Endpoint{}, fixed: map[string]*route{}}, typical: &protocol.Endpoint{}}
	servers := append(slices.Clone(catalog.Servers), "")
	for i := range catalog.Endpoints {
		e, at := &catalog.Endpoints[i], all.root
		path, _, _ := strings.Cut(strings.ReplaceAll(e.Path, "#", "?"), "?")
		for _, segment := range split(strings.ReplaceAll(path, "}:", "}/:")) {
			at = at.child(segment)
		}
		at.endpoints[e.Method] = cmp.Or(at.endpoints[e.Method], e)
		if servers = append(servers, e.Server); failure(all.typical, http.StatusNotFound) == nil {
			all.typical = e
		}
	}
	slices.Sort(servers)
	for _, server := range slices.Compact(servers) {
		if _, rest, ok := strings.Cut(server, "//"); ok {
			_, server, _ = strings.Cut(rest, "/")
		}
		all.bases = append(all.bases, split(server))
	}
	slices.SortStableFunc(all.bases, func(a, b []string) int { return len(b) - len(a) })
	return all
}

// split drops a final .json, so that /Calls/{id}.json is an item of /Calls.json.
func split(path string) []string {
	return strings.FieldsFunc(strings.TrimSuffix(path, ".json"), func(r rune) bool { return r == '/' })
}

func (r *route) child(segment string) *route {
	next := &route{word: segment, parent: r, endpoints: map[string]*protocol.Endpoint{}, fixed: map[string]*route{}}
	first, last := strings.Index(segment, "{"), strings.LastIndex(segment, "}")
	if first < 0 || last < first {
		r.fixed[segment] = cmp.Or(r.fixed[segment], next)
		return r.fixed[segment]
	}
	next.variable, next.before, next.word, next.after = true, segment[:first], segment[first+1:last], segment[last+1:]
	if word, rest, two := strings.Cut(next.word, "}"); two {
		next.word = word
		next.between, _, _ = strings.Cut(rest, "{")
	}
	if i := slices.IndexFunc(r.open, func(other *route) bool { return other.text() == next.text() }); i >= 0 {
		// Paths may name one parameter differently, and the item's own path knows best.
		if len(r.open[i].endpoints) == 0 {
			r.open[i].word = next.word
		}
		return r.open[i]
	}
	r.open = append(r.open, next)
	slices.SortStableFunc(r.open, func(a, b *route) int { return len(b.text()) - len(a.text()) })
	return next
}

func (r *route) text() string { return r.before + "{" + r.between + "}" + r.after }

// match returns a path's route, preferably one that has the method, and the path's segments below the server's.
func (all routes) match(method, path string) (*route, []string) {
	spellings := []string{path}
	if i := strings.LastIndex(path, ":"); i > 0 {
		spellings = []string{path[:i] + "/" + path[i:], path}
	}
	for _, accepts := range []func(*route) bool{
		func(r *route) bool { return r.endpoint(method) != nil },
		func(r *route) bool { return len(r.endpoints) > 0 },
	} {
		for _, spelling := range spellings {
			for _, base := range all.bases {
				if segments, ok := below(base, split(spelling)); ok {
					if found, values := all.root.find(segments, accepts); found != nil {
						return found, values
					}
				}
			}
		}
	}
	return nil, nil
}

func below(base, segments []string) ([]string, bool) {
	if len(segments) < len(base) || !slices.EqualFunc(base, segments[:len(base)], func(a, b string) bool { return a == b || strings.Contains(a, "{") }) {
		return nil, false
	}
	return segments[len(base):], true
}

// find returns a segment for each route on the way: its word, or its parameter's value.
func (r *route) find(segments []string, accepts func(*route) bool) (*route, []string) {
	if len(segments) == 0 {
		if accepts(r) {
			return r, nil
		}
		return nil, nil
	}
	segment, _ := url.PathUnescape(segments[0])
	if next := r.fixed[segment]; next != nil {
		if found, rest := next.find(segments[1:], accepts); found != nil {
			return found, slices.Insert(rest, 0, segment)
		}
	}
	for _, next := range r.open {
		value, starts := strings.CutPrefix(segment, next.before)
		value, ends := strings.CutSuffix(value, next.after)
		if !starts || !ends || value == "" || value[0] == ':' || !strings.Contains(value, next.between) {
			continue
		}
		if found, rest := next.find(segments[1:], accepts); found != nil {
			return found, slices.Insert(rest, 0, value)
		}
		// OpenAPI cannot say that a parameter has slashes, but a file's path does.
		if strings.HasSuffix(next.word, "path") && accepts(next) {
			return next, []string{strings.Join(segments, "/")}
		}
	}
	return nil, nil
}

func (r *route) endpoint(method string) *protocol.Endpoint {
	if method == http.MethodHead {
		return cmp.Or(r.endpoints[http.MethodGet], r.endpoints[method])
	}
	return r.endpoints[method]
}

func (r *route) allowed() string { return strings.Join(slices.Sorted(maps.Keys(r.endpoints)), ", ") }

// item returns the route of a collection's items, or nil.
func (r *route) item() *route {
	if len(r.open) == 0 {
		return nil
	}
	return r.open[len(r.open)-1]
}
