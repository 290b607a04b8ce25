package shape

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"unicode/utf8"
)

// valid says whether a value conforms. Where it runs out of steps, as in a schema that is its own allOf, it says no.
func (m *maker) valid(s *Schema, value any, depth int) bool {
	if s == nil {
		return true
	}
	if m.steps--; s.never || m.steps < 0 || depth > 8*maxDepth || !m.meets(&s.Keywords, value) {
		return false
	}
	count := func(schemas []*Schema) (n int) {
		for _, part := range schemas {
			if m.valid(part, value, depth+1) {
				n++
			}
		}
		return n
	}
	if s.Ref != "" {
		if _, target := m.resolve(s.Ref); !m.valid(target, value, depth+1) {
			return false
		}
	}
	return m.validParts(&s.Keywords, value, depth+1) && count(s.AllOf) == len(s.AllOf) &&
		(len(s.AnyOf) == 0 || count(s.AnyOf) > 0) && (len(s.OneOf) == 0 || count(s.OneOf) == 1) &&
		(s.Not == nil || !m.valid(s.Not, value, depth+1))
}

func (m *maker) validParts(k *Keywords, value any, depth int) bool {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if !m.valid(k.item(i), item, depth) {
				return false
			}
		}
	case map[string]any:
		for name, member := range value {
			if !m.valid(k.member(name), member, depth) {
				return false
			}
		}
	}
	return true
}

func (k *Keywords) item(i int) *Schema {
	if i < len(k.Prefix) {
		return k.Prefix[i]
	}
	return k.Items
}

func (k *Keywords) member(name string) *Schema {
	if property, ok := k.Properties[name]; ok {
		return property
	}
	return k.Additional
}

// meets checks a value, but not its members or items.
func (set *Set) meets(k *Keywords, value any) bool {
	if !allows(k.Types, kindOf(value)) || len(k.Enum) > 0 && !among(k.Enum, value) {
		return false
	}
	switch value := value.(type) {
	case string:
		return within(utf8.RuneCountInString(value), k.MinLength, k.MaxLength) && (k.Pattern == "" || set.matches(k.Pattern, value))
	case json.Number:
		n, _ := value.Float64()
		return (k.Minimum == nil || n >= *k.Minimum) && (k.Maximum == nil || n <= *k.Maximum) &&
			(k.Above == nil || n > *k.Above) && (k.Below == nil || n < *k.Below) &&
			(k.MultipleOf <= 0 || math.Abs(math.Remainder(n, k.MultipleOf)) < 1e-9)
	case []any:
		return within(len(value), k.MinItems, k.MaxItems) && (!k.Unique || distinct(value))
	case map[string]any:
		missing := func(name string) bool { _, ok := value[name]; return !ok }
		return within(len(value), k.MinProperties, k.MaxProperties) && !slices.ContainsFunc(k.Required, missing)
	}
	return true
}

func within(n, least int, most *int) bool { return n >= least && (most == nil || n <= *most) }

func distinct(items []any) bool {
	seen := map[string]bool{}
	for _, item := range items {
		if text, err := json.Marshal(item); err == nil {
			seen[string(text)] = true
		}
	}
	return len(seen) == len(items)
}

func among(values []any, value any) bool {
	return slices.ContainsFunc(values, func(other any) bool { return reflect.DeepEqual(other, value) })
}

func allows(kinds []string, kind string) bool {
	return len(kinds) == 0 || slices.Contains(kinds, kind) || kind == "integer" && slices.Contains(kinds, "number")
}

func kindOf(value any) string {
	switch value := value.(type) {
	case string:
		return "string"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	case json.Number:
		if n, _ := value.Float64(); n == math.Trunc(n) {
			return "integer"
		}
		return "number"
	}
	return "null"
}
