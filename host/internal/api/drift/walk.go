package drift

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/store"
)

// maxDepth is how deep a body is read. Each level scans the text below it once.
const maxDepth = 32

// A walker visits each value of one body once, and never goes back. Where a schema has a
// choice, it carries down every variant that is still possible, and a value may fit any.
type walker struct {
	private       bool
	schemas       *compiler
	omitsDefaults bool

	path []step
	// members is a stack with those of each object on the path.
	members []member

	found []store.Difference
	seen  map[string]bool
	count map[string]int
}

type member struct {
	name  string
	value gjson.Result
}

// isMasked reports whether a name or a string had a secret in it, and so is not what the server sent.
func isMasked(s string) bool { return strings.Contains(s, secret.Mask) }

func (w *walker) value(value gjson.Result, variants []*variant) {
	actual := typeOf(value)
	switch {
	case len(variants) > maxVariants:
		return
	case !allows(variants, actual):
		w.report(store.TypeMismatch, expected(variants), actual.String())
		return
	case value.Type != gjson.JSON || len(w.path) >= maxDepth:
		return
	}
	if len(variants) > 1 {
		variants = slices.DeleteFunc(slices.Clone(variants), func(v *variant) bool { return !v.allows(actual) })
	}
	switch {
	case slices.ContainsFunc(variants, (*variant).isFree):
	case actual == arrayType:
		w.array(value, variants)
	default:
		w.object(value, variants)
	}
}

func (w *walker) into(at step, value gjson.Result, variants []*variant) {
	w.path = append(w.path, at)
	w.value(value, variants)
	w.path = w.path[:len(w.path)-1]
}

func (w *walker) array(array gjson.Result, variants []*variant) {
	tuple, index := 0, 0
	for _, v := range variants {
		tuple = max(tuple, len(v.prefix))
	}
	var items []*variant
	for _, item := range array.ForEach {
		if index <= tuple {
			items = nil
			for _, v := range variants {
				items = union(items, w.schemas.resolve(v.item(index)))
			}
		}
		w.into(each, item, items)
		index++
	}
}

func (w *walker) object(object gjson.Result, variants []*variant) {
	start := len(w.members)
	for name, value := range object.ForEach {
		w.members = append(w.members, member{name.Str, value})
	}
	members := w.members[start:]
	variants = w.narrow(members, variants)
	for _, name := range w.missing(members, variants[0]) {
		w.reportAt(step{name: name}, store.MissingRequired, expected(w.schemas.resolve(variants[0].properties[name])), absent)
	}
	var strangers []member
	for _, m := range members {
		switch schemas, known := w.member(m.name, variants); {
		case isMasked(m.name):
		case known == undocumented:
			strangers = append(strangers, m)
		default:
			w.into(step{name: m.name, folded: known == keyed}, m.value, schemas)
		}
	}
	w.reportStrangers(strangers, len(members))
	w.members = w.members[:start]
}

// member returns what any of these variants allows under a name.
func (w *walker) member(name string, variants []*variant) (schemas []*variant, best standing) {
	for _, v := range variants {
		if held, known := v.member(name); known != undocumented {
			best = max(best, known)
			if len(schemas) <= maxVariants {
				schemas = union(schemas, w.schemas.resolve(held))
			}
		}
	}
	return schemas, best
}

// missing returns the names that a variant requires of an answer, and that are not among the members.
func (w *walker) missing(members []member, v *variant) (names []string) {
	if w.omitsDefaults || len(v.required) == 0 {
		return nil
	}
	present := 0
	for _, m := range members {
		if isMasked(m.name) {
			return nil // it could be any of them
		}
		if v.requires[m.name] {
			present++
		}
	}
	if present >= len(v.required) {
		return nil
	}
	has := make(map[string]bool, len(members))
	for _, m := range members {
		has[m.name] = true
	}
	for _, name := range v.required {
		if !has[name] && !slices.ContainsFunc(w.schemas.resolve(v.properties[name]), func(p *variant) bool { return p.writeOnly }) {
			names = append(names, name)
		}
	}
	return names
}

func allows(variants []*variant, actual types) bool {
	return slices.ContainsFunc(variants, func(v *variant) bool { return v.allows(actual) })
}

func expected(variants []*variant) string {
	var all types
	for _, v := range variants {
		if v.types == 0 {
			return "any"
		}
		all |= v.types
	}
	return all.String()
}
