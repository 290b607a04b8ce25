package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/text"
)

func inLoad(keys ...string) []string { return append([]string{"load"}, keys...) }

func (p *Project) checkLoad() error {
	switch l := p.Load; {
	case l == nil:
		return nil
	case p.FirstWeb() == "":
		return p.Errorf(inLoad(), "needs a web service under services: load goes only to a rehearsal")
	case len(l.Routes) > 0 && l.Traffic != "":
		return p.Errorf(inLoad("traffic"), "cannot be given with routes; keep one")
	case len(l.Routes) > 0 && l.Rate == 0:
		return p.Errorf(inLoad("routes"), "needs a rate beside it: production's requests a second")
	case l.Traffic != "" && !filepath.IsLocal(text.FilePath(l.Traffic)):
		return p.Errorf(inLoad("traffic"), "must be a file inside the checkout")
	case time.Duration(l.Duration) > LongestLoad || time.Duration(l.Duration) < time.Second:
		return p.Errorf(inLoad("duration"), "must be from 1s to 10m")
	case time.Duration(l.Timeout) > LongestLoad:
		return p.Errorf(inLoad("timeout"), "must be at most 10m")
	case l.Thresholds.P95 >= l.Timeout:
		return p.Errorf(inLoad("thresholds", "p95"), "must be less than timeout, which is %s", time.Duration(l.Timeout))
	}
	return cmp.Or(p.checkRoutes(), p.checkSafeRoutes(), p.checkValues(), p.checkLoadSenders())
}

func (p *Project) checkRoutes() error {
	shapes := map[string]string{}
	for name, weight := range p.Load.Routes.All() {
		at := inLoad("routes", name)
		route, err := ParseRoute(name)
		switch earlier := shapes[route.Shape()]; {
		case err != nil:
			return p.Errorf(at, "%v", err)
		case route.Method == "*" || strings.Contains(route.Path, "*"):
			return p.Errorf(at, "has a *, which is for safe_routes; a value is written {name}")
		case weight <= 0 || weight > 1e15:
			return p.Errorf(at, "must have a weight above 0, and at most 1e15")
		case earlier != "":
			return p.Errorf(at, "is the same route as %s", text.Line(earlier, 200))
		}
		shapes[route.Shape()] = name
	}
	return nil
}

func (p *Project) checkSafeRoutes() error {
	for i, written := range p.Load.SafeRoutes {
		at := inLoad("safe_routes", strconv.Itoa(i))
		pattern, err := ParseRoute(written)
		if err != nil {
			return p.Errorf(at, "%v", err)
		}
		if pattern.Query != "" {
			return p.Errorf(at, "must have no query: it names its path with any")
		}
		segments := Segments(pattern.Path)
		for j, segment := range segments {
			if strings.Contains(segment, "*") && segment != "*" && (segment != "**" || j < len(segments)-1) {
				return p.Errorf(at, "may have * only as a whole segment, and ** only as the last")
			}
		}
	}
	return nil
}

func (p *Project) checkValues() error {
	for key, statement := range p.Load.Values.All() {
		at := inLoad("values", key)
		if _, err := ParseRoute(key); err != nil && !isName(key, ".-[]", 100) {
			return p.Errorf(at, "is not a parameter's name, and as a route it %v", err)
		}
		if strings.TrimSpace(statement) == "" {
			return p.Errorf(at, "must be a SELECT")
		}
		if p.Database == nil {
			return p.Errorf(at, "needs the manifest to have a database; without one, write the value in the route")
		}
	}
	return nil
}

func (p *Project) checkLoadSenders() (err error) {
	for i, sender := range p.Load.Senders {
		err = cmp.Or(err, p.checkSender(inLoad("senders", strconv.Itoa(i)), sender))
	}
	return err
}

// checkSender is for one of the rehearsal environment.
func (p *Project) checkSender(at []string, sender string) error {
	env, _ := p.Environments.Get(RehearsalEnvironment)
	known, open := []string{Anonymous}, false
	for _, auth := range env.Auth.All() {
		known = append(known, auth.Senders.Names()...)
		// Only its plugin can say whether one that lists nobody has a directory.
		open = open || len(auth.Senders) == 0
	}
	if !slices.Contains(known, sender) && (!open || !IsSenderID(sender)) {
		return p.Errorf(at, "is %q, which no auth provider lists; there are: %s", text.Line(sender, 80), text.List(known))
	}
	return nil
}
