package shape

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

func (m *maker) invent(f *Form, at place) any {
	switch kind := f.Kind(); {
	case len(f.Enum) > 0:
		return m.pick(f, at)
	case kind == "array":
		return m.array(f, nil, at)
	case kind == "object", kind == "" && at.level == 0:
		return m.object(f, nil, at)
	case kind == "boolean":
		return m.Status == 0 && slices.Contains([]string{"ok", "success", "active", "enabled"}, at.name)
	case kind == "integer", kind == "number":
		return m.number(f, at)
	case kind == "null":
		return nil
	}
	return m.text(f, at)
}

func (m *maker) object(f *Form, given map[string]any, at place) map[string]any {
	inside := place{owner: cmp.Or(f.Name, at.name), level: at.level + 1, depth: at.depth, index: at.index}
	if given == nil && at.level > 0 {
		inside.depth++
	}
	object := m.kept(f, given, inside)
	var example map[string]any
	if len(f.Examples) > 0 && m.Status == 0 {
		example, _ = f.Examples[0].(map[string]any)
	}
	for _, name := range slices.Concat(f.Required, slices.Sorted(maps.Keys(f.Properties))) {
		if _, done := object[name]; done {
			continue
		}
		inside.name = name
		needed := slices.Contains(f.Required, name) || len(object) < f.MinProperties
		if given[name] == (Absent{}) {
			if needed {
				object[name] = m.value(f.member(name), "", inside)
			}
			continue
		}
		if !needed && (!within(len(object)+1, 0, f.MaxProperties) || !m.worthAdding(f, inside)) {
			continue
		}
		shown, ok := example[name]
		if !ok {
			shown = None{}
		}
		object[name] = m.value(f.member(name), shown, inside)
	}
	for i := len(object); i < min(f.MinProperties, maxLeast); i++ {
		inside.name = "key" + strconv.Itoa(i+1)
		object[inside.name] = m.value(f.Additional, None{}, inside)
	}
	return object
}

// kept has the given members that fit. One that the schema does not name is echoed only by a map or a free-form object.
func (m *maker) kept(f *Form, given map[string]any, inside place) map[string]any {
	object := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		property, named := f.Properties[name]
		if !named && f.Additional == nil && len(f.Properties) > 0 || m.hidden(property) && !slices.Contains(f.Required, name) {
			continue
		}
		inside.name = name
		if value, ok := m.keep(f.member(name), given[name], inside); ok {
			object[name] = value
		}
	}
	return object
}

func (m *maker) hidden(s *Schema) bool {
	forms := m.Forms(s)
	return len(forms) == 0 || forms[0].WriteOnly
}

// worthAdding keeps answers small, and ends cycles: the deeper an optional property, the simpler it must be.
func (m *maker) worthAdding(f *Form, at place) bool {
	property := f.Properties[at.name]
	if m.hidden(property) {
		return false
	}
	if m.Status != 0 {
		return at.depth < 3 && (tellsProblem(at.name) || tellsStatus(at.name))
	}
	first := m.Forms(property)[0]
	switch kind := first.Kind(); {
	case at.name == "error" || at.name == "errors":
		return false
	case at.depth == 0:
		return true
	case kind == "object" || kind == "array":
		return at.depth == 1 && len(f.Required) == 0 && len(first.Required) == 0 && len(first.Properties) < 8
	}
	return at.name == "id" || at.depth <= 2 && len(f.Required) == 0
}

func (m *maker) array(f *Form, given []any, at place) []any {
	inside := at
	inside.level++
	items := []any{}
	for i, item := range given {
		inside.index = at.index + i
		if value, ok := m.keep(f.item(len(items)), item, inside); ok && within(len(items)+1, 0, f.MaxItems) {
			items = append(items, value)
		}
	}
	least := max(f.MinItems, len(f.Prefix))
	if given == nil && (m.Sample && at.depth == 0 && at.level < 2 || m.Status != 0 && at.name == "errors") && within(1, 0, f.MaxItems) {
		least = max(least, 1)
	}
	inside.name = "item"
	if f.Unique && !distinct(items) {
		items = items[:1]
	}
	for len(items) < min(least, maxLeast) && !m.hidden(f.item(len(items))) {
		inside.index = at.index + len(items)
		items = append(items, m.value(f.item(len(items)), None{}, inside))
	}
	return items
}

// ListIn returns the property in which a page has its items, or "" where the object is no page.
func (set *Set) ListIn(f *Form, noun string) string {
	if f.Properties["id"] != nil {
		return ""
	}
	var lists []string
	for _, name := range slices.Sorted(maps.Keys(f.Properties)) {
		if list := set.First(f.Properties[name], "array"); list != nil && set.First(list.Items, "object") != nil && name != "errors" && name != "links" {
			if slices.Contains([]string{"data", "items", "results", "result", "value", "values", Plain(noun)}, Plain(name)) {
				return name
			}
			lists = append(lists, name)
		}
	}
	if len(lists) == 1 && len(f.Properties) <= 4 && f.Properties["name"] == nil {
		return lists[0]
	}
	return ""
}

// Plain returns a name without its letter case and separators, so that pet_id is petId.
func Plain(name string) string {
	return strings.ToLower(strings.Map(func(r rune) rune {
		if strings.ContainsRune("_-. ", r) {
			return -1
		}
		return r
	}, name))
}
