package shape

import (
	"cmp"
	"maps"
	"slices"
)

// mostForms bounds the alternatives of one schema, which multiply under allOf.
const mostForms = 64

// A Form is one alternative of a schema, with its references followed and its allOf merged.
type Form struct {
	// Name is that of the definition, if it is one.
	Name string
	Keywords
	// chosen says that a oneOf or a not has a say in it, which merging cannot honour.
	chosen bool
}

// Forms returns a schema's alternatives, in its own order. There are none where it allows nothing.
func (set *Set) Forms(s *Schema) []*Form {
	switch {
	case s == nil || s.expanding:
		return []*Form{{}}
	case s.never || s.forms != nil:
		return s.forms
	}
	s.expanding = true
	defer func() { s.expanding = false }()

	forms := []*Form{{Keywords: s.Keywords, chosen: len(s.OneOf) > 0 || s.Not != nil}}
	if s.Ref != "" {
		name, target := set.resolve(s.Ref)
		named := set.Forms(target)
		if forms = cross(forms, named); len(named) == 1 && len(forms) == 1 {
			forms[0].Name = name
		}
	}
	for _, part := range s.AllOf {
		forms = cross(forms, set.Forms(part))
	}
	for _, choices := range [][]*Schema{s.AnyOf, s.OneOf} {
		var either []*Form
		for _, choice := range choices {
			either = append(either, set.Forms(choice)...)
		}
		if len(choices) > 0 {
			forms = cross(forms, either)
		}
	}
	s.forms = forms
	return forms
}

// First returns the schema's first alternative that is of a type, or nil.
func (set *Set) First(s *Schema, kind string) *Form {
	for _, f := range set.Forms(s) {
		if f.Kind() == kind {
			return f
		}
	}
	return nil
}

// Kind is the type that a value is made in: "" where any would do, and "null" only where no other would.
func (f *Form) Kind() string {
	for _, kind := range f.Types {
		if kind != "null" {
			return kind
		}
	}
	switch {
	case len(f.Types) > 0:
		return "null"
	case len(f.Properties)+len(f.Required) > 0 || f.Additional != nil:
		return "object"
	case f.Items != nil:
		return "array"
	case len(f.Enum) > 0:
		return kindOf(f.Enum[0])
	case f.Pattern != "" || f.MinLength > 0:
		return "string"
	}
	return ""
}

func cross(left, right []*Form) []*Form {
	forms := []*Form{}
	for _, a := range left {
		for _, b := range right {
			if both := merge(a, b); both != nil && len(forms) < mostForms {
				forms = append(forms, both)
			}
		}
	}
	return forms
}

// merge returns what both allow, or nil where that is nothing.
func merge(a, b *Form) *Form {
	kinds, typed := common(a.Types, b.Types, func(kind string, others []string) bool { return allows(others, kind) })
	if !typed {
		kinds, typed = common(b.Types, a.Types, func(kind string, others []string) bool { return allows(others, kind) })
	}
	enum, listed := common(a.Enum, b.Enum, func(value any, others []any) bool { return among(others, value) })
	if !typed || !listed {
		return nil
	}
	f := &Form{Name: cmp.Or(a.Name, b.Name), chosen: a.chosen || b.chosen, Keywords: Keywords{
		Types: kinds, Enum: enum, Properties: b.Properties, Additional: both(a.Additional, b.Additional),
		Required: slices.Concat(a.Required, b.Required), Items: both(a.Items, b.Items), Prefix: slices.Concat(a.Prefix, b.Prefix),
		Format: cmp.Or(a.Format, b.Format), Pattern: cmp.Or(a.Pattern, b.Pattern),
		Examples: slices.Concat(a.Examples, b.Examples), Default: a.Default,
		WriteOnly: a.WriteOnly || b.WriteOnly, Unique: a.Unique || b.Unique,
		Minimum: cmp.Or(a.Minimum, b.Minimum), Maximum: cmp.Or(a.Maximum, b.Maximum),
		Above: cmp.Or(a.Above, b.Above), Below: cmp.Or(a.Below, b.Below), MultipleOf: cmp.Or(a.MultipleOf, b.MultipleOf),
		MinLength: max(a.MinLength, b.MinLength), MaxLength: cmp.Or(a.MaxLength, b.MaxLength),
		MinItems: max(a.MinItems, b.MinItems), MaxItems: cmp.Or(a.MaxItems, b.MaxItems),
		MinProperties: max(a.MinProperties, b.MinProperties), MaxProperties: cmp.Or(a.MaxProperties, b.MaxProperties),
	}}
	if f.Default == nil {
		f.Default = b.Default
	}
	if len(a.Properties) > 0 {
		f.Properties = maps.Clone(a.Properties)
		for name, property := range b.Properties {
			f.Properties[name] = both(f.Properties[name], property)
		}
	}
	return f
}

// common intersects two lists, of which an empty one allows anything.
func common[T any](a, b []T, in func(T, []T) bool) (shared []T, possible bool) {
	if len(a) == 0 || len(b) == 0 {
		return slices.Concat(a, b), true
	}
	shared = slices.DeleteFunc(slices.Clone(a), func(item T) bool { return !in(item, b) })
	return shared, len(shared) > 0
}

func both(a, b *Schema) *Schema {
	if a == nil || b == nil || a == b {
		return cmp.Or(a, b)
	}
	return &Schema{AllOf: []*Schema{a, b}}
}
