package ui

import (
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// Post is a form that changes something.
func Post(action string, children ...g.Node) g.Node {
	return h.Form(h.Method("post"), h.Action(action), g.Group(children))
}

// Filters is a form that narrows a list. A change of one of its Choices sends it.
func Filters(action string, children ...g.Node) g.Node {
	return h.Form(h.Class("filters"), h.Role("search"), h.Action(action), h.Data("eager", ""), g.Group(children))
}

// Button sends its form.
func Button(tone Tone, label string, attributes ...g.Node) g.Node {
	return h.Button(h.Class(string(tone)), g.Group(attributes), g.Text(label))
}

// Copy is a button that puts text on the clipboard.
func Copy(label, content string) g.Node {
	return h.Button(h.Type("button"), h.Data("copy", content), g.Text(label))
}

// Hidden is a value that a form carries.
func Hidden(name, value string) g.Node {
	return h.Input(h.Type("hidden"), h.Name(name), h.Value(value))
}

// Field is a labelled line of text.
func Field(label, name, value string, attributes ...g.Node) g.Node {
	return h.Label(h.Class("field"), h.Span(g.Text(label)), h.Input(h.Name(name), h.Value(value), h.AutoComplete("off"), g.Group(attributes)))
}

// An Option is one of some Choices.
type Option struct{ Value, Label string }

// Choices is a labelled list, of which one is chosen.
func Choices(label, name, chosen string, options ...Option) g.Node {
	return h.Label(h.Class("field"), h.Span(g.Text(label)), h.Select(h.Name(name), g.Map(options, func(o Option) g.Node {
		return h.Option(h.Value(o.Value), g.If(o.Value == chosen, h.Selected()), g.Text(o.Label))
	})))
}
