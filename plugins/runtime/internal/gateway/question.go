package gateway

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/pattern"
)

// Past these, a path may be taken for any other.
const (
	maxReadings   = 64
	maxPathLength = 8 << 10
)

// A fit says whether a request is one that a rule describes.
type fit int

const (
	never fit = iota
	// perhaps: some servers would take it so, and others not.
	perhaps
	surely
)

// A question has every method and path that a server might take a request for.
type question struct {
	methods []string
	// paths gives nil where there are too many.
	paths func() []string
}

func newQuestion(r *http.Request) *question {
	methods, path := []string{r.Method}, cmp.Or(r.URL.EscapedPath(), "/")
	for name, values := range r.Header {
		switch strings.ReplaceAll(strings.ToLower(name), "_", "-") {
		case "x-http-method-override", "x-http-method", "x-method-override":
			methods = append(methods, values...)
		}
	}
	if r.URL.RawQuery != "" {
		methods = append(methods, r.URL.Query()["_method"]...)
	}
	return &question{methods, sync.OnceValue(func() []string { return readings(path) })}
}

func (q *question) fit(r *rule) fit {
	method := fitAll(r.Methods, q.methods, func(want, got string) bool { return want == got }, strings.EqualFold)
	if method == never || len(r.Paths) == 0 {
		return method
	}
	if q.paths() == nil {
		return perhaps
	}
	exact := func(want, got string) bool { return pattern.Path(plain(want), got) }
	loose := func(want, got string) bool { return pattern.Path(fold(plain(want)), fold(got)) }
	return min(method, fitAll(r.Paths, q.paths(), exact, loose))
}

// fitAll is surely if every reading fits exactly, and perhaps if any does at least loosely.
func fitAll(wanted, readings []string, exact, loose func(want, got string) bool) fit {
	all, some := true, false
	for _, got := range readings {
		fits := len(wanted) == 0 || slices.ContainsFunc(wanted, func(want string) bool { return exact(want, got) })
		all = all && fits
		some = some || fits || slices.ContainsFunc(wanted, func(want string) bool { return loose(want, got) })
	}
	switch {
	case all:
		return surely
	case some:
		return perhaps
	}
	return never
}

func fold(path string) string { return strings.ToLower(strings.ToUpper(strings.TrimRight(path, "/"))) }

// readings gives what becomes of a path under the things that servers do to one, in any order.
func readings(escaped string) []string {
	if len(escaped) > maxPathLength {
		return nil
	}
	steps := []func(string) string{
		func(p string) string { return unescape(p, "") },
		func(p string) string { return strings.ReplaceAll(p, `\`, "/") },
		func(p string) string { p, _, _ = strings.Cut(p, "\x00"); return p },
		func(p string) string {
			return eachSegment(p, func(s string) string { s, _, _ = strings.Cut(s, ";"); return s })
		},
		func(p string) string { return eachSegment(p, strings.TrimSpace) },
		mergeSlashes,
		resolveDots,
	}
	found := []string{plain(escaped)}
	for i := 0; i < len(found); i++ {
		for _, step := range steps {
			if next := step(found[i]); !slices.Contains(found, next) {
				found = append(found, next)
			}
		}
		if len(found) > maxReadings {
			return nil
		}
	}
	return found
}

// plain undoes the escapes on which all servers agree.
func plain(path string) string { return unescape(path, "/%") }

// unescape leaves alone what is malformed, and the escapes of the bytes in keep.
func unescape(text, keep string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if b, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil && strings.IndexByte(keep, byte(b)) < 0 {
				out.WriteByte(byte(b))
				i += 2
				continue
			}
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

func eachSegment(path string, change func(string) string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		segments[i] = change(segment)
	}
	return strings.Join(segments, "/")
}

func mergeSlashes(path string) string {
	for strings.Contains(path, "//") {
		path = strings.ReplaceAll(path, "//", "/")
	}
	return path
}

// resolveDots, unlike path.Clean, keeps empty segments: ".." may climb out of one.
func resolveDots(path string) string {
	var kept []string
	for segment := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		switch segment {
		case ".":
		case "..":
			kept = kept[:max(len(kept)-1, 0)]
		default:
			kept = append(kept, segment)
		}
	}
	return "/" + strings.Join(kept, "/")
}
