package shape

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Coerce gives a form's text the schema's types, and adds and drops nothing.
func (set *Set) Coerce(s *Schema, given any) any {
	for _, f := range set.Forms(s) {
		if value, ok := set.convert(f, given); ok {
			switch value := value.(type) {
			case map[string]any:
				for name, member := range value {
					value[name] = set.Coerce(f.member(name), member)
				}
			case []any:
				for i, item := range value {
					value[i] = set.Coerce(f.item(i), item)
				}
			}
			return value
		}
	}
	return given
}

// convert returns a value in a form's type, if it can have it. An object's members are not looked at.
func (set *Set) convert(f *Form, given any) (any, bool) {
	kind := f.Kind()
	object, isObject := given.(map[string]any)
	_, isArray := given.([]any)
	switch {
	case given == nil:
		return nil, false
	case isObject && kind == "array":
		return byIndex(object)
	case isObject || isArray:
		return given, kind == "" || kind == kindOf(given) || slices.Contains(f.Types, kindOf(given))
	case kind == "array":
		return []any{given}, true
	case kind != "object" && set.meets(&f.Keywords, given):
		return given, true
	}
	converted := retype(given, kind)
	return converted, converted != nil && set.meets(&f.Keywords, converted)
}

// byIndex reads a form's a[0] and a[1] as an array. Gaps close, so a huge index costs nothing.
func byIndex(object map[string]any) ([]any, bool) {
	indexed := map[int]any{}
	for key, item := range object {
		i, err := strconv.Atoi(key)
		if err != nil {
			return nil, false
		}
		indexed[i] = item
	}
	items := []any{}
	for _, i := range slices.Sorted(maps.Keys(indexed)) {
		items = append(items, indexed[i])
	}
	return items, true
}

// retype turns text into a number or a boolean, and those into text. It returns nil where it cannot.
func retype(value any, kind string) any {
	text := Text(value)
	switch kind {
	case "string":
		return text
	case "boolean":
		if truth, err := strconv.ParseBool(text); err == nil {
			return truth
		}
	case "integer", "number":
		if _, err := strconv.ParseFloat(text, 64); err == nil && json.Valid([]byte(text)) {
			return json.Number(strings.TrimSpace(text))
		}
	}
	return nil
}

// Text returns a string, number or boolean as it would stand in a URL, and "" for any other value.
func Text(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return string(value)
	case bool:
		return strconv.FormatBool(value)
	}
	return ""
}
