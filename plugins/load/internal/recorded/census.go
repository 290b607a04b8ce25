package recorded

import (
	"cmp"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

const (
	// mostGuesses bounds memory. Past it, a new route that no template fits is counted only in the total.
	mostGuesses = 10_000
	mostHosts   = 200
	mostRoutes  = 1000
)

var (
	methods = strings.Fields("GET POST PUT PATCH DELETE HEAD OPTIONS QUERY")
	assets  = strings.Fields(".js .mjs .css .map .png .jpg .jpeg .gif .svg .ico .webp .avif .woff .woff2 .ttf .otf .eot .mp4 .webm .mp3 .wasm .webmanifest")
	// refusals are what a scanner gets. 444 is nginx's, for a connection that it closed.
	refusals = []int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, 444}
)

// A request is one that was recorded. All but its method and its target or route may be unknown.
type request struct {
	method string
	// target is a path or a whole URL, and route the template that the application's router gave it.
	target, route string
	status        int
	at            time.Time
	asset, events bool
	// host is set only where a file has the requests of a client, to any server.
	host string
}

// A census counts requests by route.
type census struct {
	load.Traffic

	templates *node
	words     vocabulary
	sites     map[string]*site
	guesses   int
}

// A site has one host's.
type site struct {
	routes           map[string]*tally
	requests, fitted int64
	first, last      time.Time
}

type tally struct {
	count, streams int64
	guessed        bool
}

func newCensus(req *load.LearnRequest) *census {
	return &census{templates: plant(req.Templates), words: newVocabulary(slices.Concat(req.Templates, req.Words)), sites: map[string]*site{}}
}

func (c *census) unreadable(number int64) {
	c.Unreadable, c.FirstUnreadable = c.Unreadable+1, cmp.Or(c.FirstUnreadable, number)
}

// add reports whether it was an HTTP request at all.
func (c *census) add(r request) bool {
	method, sent, routed := strings.ToUpper(r.method), pathOf(r.target), routeOf(r.route)
	if !slices.Contains(methods, method) || sent+routed == "" {
		return false
	}
	name := cmp.Or(c.templates.fold(method, sent), c.templates.fold(method, routed))
	guessed, s := name == "", c.sites[r.host]
	noise := r.asset || slices.Contains(assets, strings.ToLower(path.Ext(sent))) || routed == "" && slices.Contains(refusals, r.status)
	if guessed && noise || s == nil && len(c.sites) >= mostHosts {
		c.LeftOut++
		return true
	}
	if s == nil {
		s = &site{routes: map[string]*tally{}}
		c.sites[r.host] = s
	}
	s.requests++
	s.saw(r.at)
	if guessed {
		name = c.words.guess(method, cmp.Or(routed, sent), routed != "")
	} else if sent != "/" { // every site has that
		s.fitted++
	}
	if s.routes[name] == nil {
		if guessed && (name == "" || c.guesses >= mostGuesses) {
			return true
		}
		if s.routes[name] = (&tally{guessed: guessed}); guessed {
			c.guesses++
		}
	}
	if s.routes[name].count++; r.events || r.status == http.StatusSwitchingProtocols {
		s.routes[name].streams++
	}
	return true
}

func (s *site) saw(at time.Time) {
	if !at.IsZero() && (s.first.IsZero() || at.Before(s.first)) {
		s.first = at
	}
	if at.After(s.last) {
		s.last = at
	}
}

// traffic is of the host that the templates fit most often, or else of the busiest, and of each other that they mostly fit.
func (c *census) traffic() *load.Traffic {
	hosts := slices.SortedFunc(maps.Keys(c.sites), func(a, b string) int {
		return cmp.Or(cmp.Compare(c.sites[b].fitted, c.sites[a].fitted), cmp.Compare(c.sites[b].requests, c.sites[a].requests), cmp.Compare(a, b))
	})
	t, all := c.Traffic, site{routes: map[string]*tally{}}
	for i, host := range hosts {
		s := c.sites[host]
		if i > 0 && 2*s.fitted <= s.requests {
			t.LeftOut += s.requests
			continue
		}
		t.Requests += s.requests
		all.saw(s.first)
		all.saw(s.last)
		for name, own := range s.routes {
			sum := cmp.Or(all.routes[name], &tally{})
			all.routes[name] = &tally{sum.count + own.count, sum.streams + own.streams, own.guessed}
		}
	}
	for name, sum := range all.routes {
		t.Routes = append(t.Routes, load.Route{Name: name, Count: sum.count, Guessed: sum.guessed, Streams: 2*sum.streams > sum.count})
	}
	slices.SortFunc(t.Routes, func(a, b load.Route) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name)) })
	t.Routes, t.Span = t.Routes[:min(len(t.Routes), mostRoutes)], all.last.Sub(all.first)
	return &t
}

// pathOf returns the path of a request's target or of a URL, or "".
func pathOf(target string) string {
	if end := strings.IndexAny(target, "?#"); end >= 0 {
		target = target[:end]
	}
	if strings.HasPrefix(target, "/") {
		return target
	}
	scheme, rest, _ := strings.Cut(target, "://")
	if !slices.Contains([]string{"http", "https", "ws", "wss"}, strings.ToLower(scheme)) || rest == "" {
		return ""
	}
	_, rest, _ = strings.Cut(rest, "/")
	return "/" + rest
}
