package traffic

import (
	"context"
	"net/url"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// A spec is a provider that a service answers. Its Catalog is nil unless it describes HTTP routes.
type spec struct {
	*catalog.State

	// base is the path that its endpoints are under, with no slash at its end.
	base    string
	ownURL  bool
	isHTTP  bool
	entries []*entry
}

// An entry is an endpoint, with its whole path.
type entry struct {
	id, method, base, path string
	segments               []string
}

func (s *spec) entry(endpoint *protocol.Endpoint) *entry {
	e := &entry{id: endpoint.ID, method: endpoint.Method, base: s.base}
	if !s.ownURL {
		e.base = pathOf(s.Catalog.Server(endpoint))
	}
	own, _, _ := strings.Cut(strings.ReplaceAll(endpoint.Path, "#", "?"), "?")
	e.path = e.base + own
	e.segments = project.Segments(e.path)
	return e
}

func pathOf(address string) string {
	if u, err := url.Parse(address); err == nil && strings.HasPrefix(u.Path, "/") {
		return strings.TrimSuffix(u.EscapedPath(), "/")
	}
	return ""
}

func (c *Compiler) readSpecs(ctx context.Context) error {
	trip := c.Trip
	for _, provider := range trip.Providers.All() {
		if provider.Service == "" {
			continue
		}
		base, err := trip.Scope(trip.Env).BaseURL(ctx, &provider)
		if err != nil {
			return err
		}
		s := &spec{State: &catalog.State{Declared: &provider}, base: pathOf(base), ownURL: provider.URL != ""}
		c.specs = append(c.specs, s)
		if s.isHTTP = trip.Protocol(&provider).Traits.Protocols[0] == workspace.DefaultProtocol; s.isHTTP {
			if err := s.read(ctx, c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *spec) read(ctx context.Context, c *Compiler) error {
	states, err := c.Trip.Catalogs().Load(ctx, c.Trip.Access, c.Trip.Env, []*project.Provider{s.Declared}, catalog.ForSending)
	if err != nil {
		return err
	}
	if s.State = states[0]; s.Catalog == nil {
		return s.Err
	}
	if !s.ownURL {
		s.base = pathOf(s.Catalog.Server(nil))
	}
	for _, listed := range s.Catalog.Entries {
		endpoint := &protocol.Endpoint{ID: listed.ID, Method: listed.Method, Path: listed.Path}
		if !s.ownURL { // it may have a server of its own
			if endpoint, err = s.Catalog.Endpoint(listed.ID); err != nil {
				return err
			}
		}
		if strings.HasPrefix(listed.Path, "/") {
			s.entries = append(s.entries, s.entry(endpoint))
		}
	}
	return nil
}

// A placed route has its whole path. entry is nil where no spec has it, and spec too where it is under no provider.
type placed struct {
	project.Route

	spec  *spec
	entry *entry
	// former is its endpoint, where only an earlier version of the spec has that.
	former *catalog.Found
}

// place finds a route's endpoint. Its path may leave out the provider's base.
func (c *Compiler) place(route project.Route) placed {
	if at := c.fold(route, false); at.entry != nil {
		return at
	}
	if at := c.fold(route, true); at.entry != nil {
		return at
	}
	at := placed{Route: route}
	for _, s := range c.specs {
		under := strings.HasPrefix(route.Path+"/", s.base+"/") && (s.base != "" || s.isHTTP && s.Declared.Service == c.Trip.FirstWeb())
		if under && (at.spec == nil || len(s.base) > len(at.spec.base)) {
			at.spec = s
		}
	}
	return at
}

// fold returns the endpoint that fits a path most exactly, and of equals the first.
func (c *Compiler) fold(route project.Route, belowBase bool) placed {
	at, best, segments := placed{Route: route}, "", project.Segments(route.Path)
	for _, s := range c.specs {
		for _, e := range s.entries {
			if e.method != route.Method {
				continue
			}
			template, base := e.segments, ""
			if belowBase {
				template, base = template[len(project.Segments(e.base)):], e.base
			}
			if rank := fit(template, segments); rank > best {
				at.spec, at.entry, at.Path, best = s, e, base+route.Path, rank
			}
		}
	}
	return at
}

// fit is "" for a path that a template does not fit, and higher the sooner the template has literal text.
func fit(template, segments []string) string {
	if len(template) != len(segments) {
		return ""
	}
	rank := []byte{'+'}
	for i, part := range template {
		switch literal := !strings.Contains(part, "{"); {
		case literal && part == segments[i]:
			rank = append(rank, '3')
		case literal && !strings.Contains(segments[i], "%") || project.Capture(part, segments[i]) == nil:
			return ""
		case literal:
			rank = append(rank, '3')
		case project.Parameter.FindString(part) != part:
			rank = append(rank, '2')
		default:
			rank = append(rank, '1')
		}
	}
	return string(rank)
}

// IsSafe reports whether load.safe_routes names a whole path, which is a template or is as it goes on the wire.
// It may name an endpoint without its provider's base, where that could mean no other.
func (c *Compiler) IsSafe(method, path string) bool {
	path, _, _ = strings.Cut(path, "?")
	e := c.fold(project.Route{Method: method, Path: path}, false).entry
	if e == nil {
		return c.load.IsSafe(method, path)
	}
	short := project.Route{Method: method, Path: strings.TrimPrefix(path, e.base)}
	return c.load.IsSafeAt(method, path, e.path) ||
		e.base != "" && c.load.IsSafeAt(method, short.Path, strings.TrimPrefix(e.path, e.base)) && c.place(short).entry == e
}
