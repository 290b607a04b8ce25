package project

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A Route is a method and a path in which a {name} stands for a value, as in "GET /orders/{id}?page=2".
type Route struct {
	Method string
	Path   string
	Query  string
}

// Parameter finds each {name} in a route.
var Parameter = regexp.MustCompile(`\{[^{}/]+\}`)

var httpMethods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "QUERY", "*"}

// ParseRoute also takes the patterns of safe_routes. Its error continues a sentence about the route.
func ParseRoute(written string) (Route, error) {
	words := strings.Fields(written)
	if len(words) != 2 || !strings.HasPrefix(words[1], "/") {
		return Route{}, errors.New(`must be a method and a path, as in "GET /orders/{id}"`)
	}
	r := Route{Method: strings.ToUpper(words[0])}
	r.Path, r.Query, _ = strings.Cut(words[1], "?")
	_, badQuery := url.ParseQuery(r.Query)
	switch {
	case !slices.Contains(httpMethods, r.Method):
		return r, errors.New("must start with an HTTP method, such as GET or POST")
	case strings.ContainsAny(Parameter.ReplaceAllString(words[1], ""), "{}#"):
		return r, errors.New("has a # or a stray brace; a value is written {name}")
	case strings.Contains(r.Path, "/:") || strings.Contains(r.Path, "/<"):
		return r, errors.New("must write a value as {name}")
	case !isPlainPath(r.Path):
		return r, errors.New("has a dot segment, an empty one, an encoded slash or a stray %")
	case badQuery != nil:
		return r, errors.New("has a query that cannot be read; percent-encode each % and ;")
	}
	return r, nil
}

func (r Route) String() string { return strings.TrimSuffix(r.Method+" "+r.Path+"?"+r.Query, "?") }

// Shape is the same for two routes that differ only in the names of their values.
func (r Route) Shape() string { return Parameter.ReplaceAllString(r.String(), "{}") }

// Segments divides a path. A slash at its end makes no difference.
func Segments(path string) []string {
	if path = strings.TrimSuffix(path, "/"); path == "" {
		return nil
	}
	return strings.Split(strings.TrimPrefix(path, "/"), "/")
}

// isPlainPath is false where a server might divide a path otherwise, or climb it, however often it decodes.
func isPlainPath(path string) bool {
	for _, segment := range Segments(path) {
		decoded, err := url.PathUnescape(segment)
		if err != nil {
			return false
		}
		for err == nil && decoded != segment {
			segment = decoded
			decoded, err = url.PathUnescape(segment)
		}
		name, _, _ := strings.Cut(segment, ";") // servlet containers drop the rest
		if name == "" || name == "." || name == ".." || strings.ContainsAny(segment, `/\`) || strings.ContainsFunc(segment, unicode.IsControl) {
			return false
		}
	}
	return strings.HasPrefix(path, "/")
}

// IsSafe reports whether safe_routes names a path, which is a template or is as it goes on the wire.
func (l *LoadTest) IsSafe(method, path string) bool { return l.IsSafeAt(method, path, "") }

// IsSafeAt is IsSafe for a path that a spec's template fits. Then /orders/{id} does not name the endpoint /orders/export.
func (l *LoadTest) IsSafeAt(method, path, template string) bool {
	path, _, _ = strings.Cut(path, "?")
	return l != nil && isPlainPath(path) && slices.ContainsFunc(l.SafeRoutes, func(written string) bool {
		pattern, err := ParseRoute(written)
		return err == nil && (pattern.Method == "*" || strings.EqualFold(pattern.Method, method)) && names(Segments(pattern.Path), Segments(path), Segments(template))
	})
}

func names(pattern, path, template []string) bool {
	for i, part := range pattern {
		switch {
		case part == "**":
			return true
		case i >= len(path):
			return false
		case part == "*":
		case Parameter.MatchString(part) && i < len(template) && !Parameter.MatchString(template[i]):
			return false
		case Capture(part, path[i]) == nil:
			return false
		}
	}
	return len(pattern) == len(path)
}

// Capture returns what each {name} in one segment of a template stands for in a path's. It is nil where that does not fit.
func Capture(template, segment string) []string {
	literals := strings.Split(Parameter.ReplaceAllString(template, "/"), "/")
	rest, fits := strings.CutPrefix(unescape(segment), unescape(literals[0]))
	values := []string{}
	for i, literal := range literals[1:] {
		end := strings.LastIndex(rest, literal)
		if i < len(literals)-2 {
			end = strings.Index(rest, literal)
		}
		if end <= 0 {
			return nil
		}
		values, rest = append(values, rest[:end]), rest[end+len(literal):]
	}
	if !fits || rest != "" {
		return nil
	}
	return values
}

func unescape(segment string) string {
	decoded, _ := url.PathUnescape(segment) // one that cannot be decoded stays as it is
	return cmp.Or(decoded, segment)
}
