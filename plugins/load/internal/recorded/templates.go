package recorded

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var parameter = regexp.MustCompile(`\{[^{}/]+\}`)

// A node is a segment in the tree of templates. The root's children are methods.
type node struct {
	literal map[string]*node
	// mixed are for segments such as {name}.json, and value for one that is a parameter alone.
	mixed []*node
	value *node

	pattern *regexp.Regexp
	// name is that of the first template that ends here.
	name string
}

func segmentsOf(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

func decoded(segment string) string {
	if plain, err := url.PathUnescape(segment); err == nil {
		return plain
	}
	return segment
}

func plant(templates []string) *node {
	root := &node{}
	for _, template := range templates {
		method, path, _ := strings.Cut(strings.ToValidUTF8(template, ""), " ")
		n := root.child(method)
		for _, segment := range segmentsOf(path) {
			n = n.child(segment)
		}
		if n.name == "" {
			n.name = template
		}
	}
	return root
}

func (n *node) child(segment string) *node {
	switch literals := parameter.ReplaceAllString(segment, "/"); literals {
	case segment:
		if n.literal == nil {
			n.literal = map[string]*node{}
		}
		if segment = decoded(segment); n.literal[segment] == nil {
			n.literal[segment] = &node{}
		}
		return n.literal[segment]
	case "/":
		if n.value == nil {
			n.value = &node{}
		}
		return n.value
	default:
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(literals), "/", ".+") + "$"
		i := slices.IndexFunc(n.mixed, func(other *node) bool { return other.pattern.String() == pattern })
		if i < 0 {
			i, n.mixed = len(n.mixed), append(n.mixed, &node{pattern: regexp.MustCompile(pattern)})
		}
		return n.mixed[i]
	}
}

// fold returns the template that fits a path, or "". Literal text wins over a parameter, from the left.
func (n *node) fold(method, path string) string {
	if path == "" {
		return ""
	}
	return n.literal[method].find(segmentsOf(path))
}

func (n *node) find(segments []string) string {
	if n == nil {
		return ""
	}
	if len(segments) == 0 {
		return n.name
	}
	segment, rest := decoded(segments[0]), segments[1:]
	if name := n.literal[segment].find(rest); name != "" {
		return name
	}
	for _, mixed := range n.mixed {
		if mixed.pattern.MatchString(segment) {
			if name := mixed.find(rest); name != "" {
				return name
			}
		}
	}
	return n.value.find(rest)
}
