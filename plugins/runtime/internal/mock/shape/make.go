package shape

import (
	"slices"
	"time"
)

const (
	// maxDepth and maxSteps bound the work on one answer, whatever the schema and the value.
	maxDepth = 32
	maxSteps = 500_000
	// Text and look-ups cost steps too, or a list of one large thing's id would make a huge answer.
	bytesPerStep = 32
	stepsPerFind = 500
	// maxLeast bounds what minItems, minProperties and minLength can ask for.
	maxLeast = 1000
)

// A Wish says what a value is made for. The same wish and schema give the same value.
type Wish struct {
	// Serial makes ids differ.
	Serial int
	// At is the time in its timestamps.
	At time.Time
	// Sample gives lists an item, which those of a new thing lack.
	Sample bool
	// Status and Message are an error's, which has little else.
	Status  int
	Message string
	// Find, if set, gives the object that an id stands for, or nil.
	Find func(id string) map[string]any
}

// None is given where there is no value to keep. Nil is JSON's null.
type None struct{}

// Absent is given for a member that must say nothing: it is null, or left out, or else empty.
type Absent struct{}

type maker struct {
	*Set
	Wish
	steps int
}

// A place is where in the answer a value is.
type place struct {
	// name is its property's, or its array's, and owner that of the definition around it.
	name, owner string
	// depth counts the made-up objects and arrays around it, and level all of them.
	depth, level int
	// index tells apart the items of an array.
	index int
}

// Make returns a value for a schema, with all that fits of the given one. The rest is from examples or made up.
func (set *Set) Make(s *Schema, given any, wish Wish) any {
	return (&maker{Set: set, Wish: wish, steps: maxSteps}).value(s, given, place{})
}

func (m *maker) value(s *Schema, given any, at place) any {
	if value, ok := m.keep(s, given, at); ok {
		return value
	}
	forms := m.Forms(s)
	if m.steps--; len(forms) == 0 || m.steps < 0 || at.level > maxDepth {
		return nil
	}
	for _, f := range forms {
		for _, example := range m.examples(f, at) {
			if example != nil && m.valid(s, example, 0) {
				return example
			}
		}
	}
	if at.level > 0 && !wanted(at.name) && m.valid(s, nil, 0) {
		return nil
	}
	value, _ := m.firstValid(s, forms, func(f *Form) (any, bool) { return m.invent(f, at), f.Kind() != "null" })
	return value
}

func (m *maker) examples(f *Form, at place) []any {
	if m.Status != 0 && (at.level == 0 || tellsProblem(at.name) || tellsStatus(at.name)) || at.index > 0 {
		return nil
	}
	return append(slices.Clip(f.Examples), f.Default)
}

// firstValid makes a value in each form until one is sure to conform, and otherwise returns the first.
func (m *maker) firstValid(s *Schema, forms []*Form, in func(*Form) (any, bool)) (first any, made bool) {
	for _, f := range forms {
		value, ok := in(f)
		if ok && (!f.chosen || m.valid(s, value, 0)) {
			return value, true
		}
		if ok && !made {
			first, made = value, true
		}
	}
	return first, made
}

// keep returns the given value as the schema would have it, or false where it has no place there.
func (m *maker) keep(s *Schema, given any, at place) (any, bool) {
	if m.steps -= 1 + (len(Text(given))+len(at.name))/bytesPerStep; given == (None{}) || m.steps < 0 || at.level > maxDepth {
		return nil, false
	}
	if given == nil || given == (Absent{}) {
		return nil, m.valid(s, nil, 0)
	}
	forms := m.ranked(m.Forms(s), given)
	value, ok := m.firstValid(s, forms, func(f *Form) (any, bool) {
		value, ok := m.convert(f, given)
		return m.fill(f, value, at), ok
	})
	if ok || at.level == 0 {
		return value, ok
	}
	return m.firstValid(s, forms, func(f *Form) (any, bool) {
		object := m.standIn(f, given)
		if object == nil {
			return nil, false
		}
		return m.object(f, object, at), true
	})
}

func (m *maker) fill(f *Form, value any, at place) any {
	switch value := value.(type) {
	case map[string]any:
		return m.object(f, value, at)
	case []any:
		return m.array(f, value, at)
	}
	return value
}

// standIn reads an id where the object is wanted, and items where a page of them is.
func (m *maker) standIn(f *Form, given any) map[string]any {
	switch given := given.(type) {
	case string:
		if f.Properties["id"] == nil {
			return nil
		}
		if m.steps -= stepsPerFind; m.Find != nil {
			if found := m.Find(given); found != nil {
				return found
			}
		}
		return map[string]any{"id": given}
	case []any:
		if name := m.ListIn(f, ""); name != "" {
			return map[string]any{name: given}
		}
	}
	return nil
}

// ranked puts first the alternatives that take a value as it is, and the objects that know most of its members.
func (m *maker) ranked(forms []*Form, given any) []*Form {
	if len(forms) < 2 {
		return forms
	}
	scores := map[*Form]int{}
	object, _ := given.(map[string]any)
	for _, f := range forms {
		if allows(f.Types, kindOf(given)) {
			scores[f]++
		}
		for name, property := range f.Properties {
			if member, ok := object[name]; ok {
				scores[f]++
				if only := m.Forms(property); len(only) == 1 && len(only[0].Enum) > 0 && !among(only[0].Enum, member) {
					scores[f] -= 100
				}
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(forms), func(a, b *Form) int { return scores[b] - scores[a] })
}
