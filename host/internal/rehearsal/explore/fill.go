package explore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// A fieldRule is a row of words.yaml's fields.
type fieldRule struct {
	Kind, Value         string
	Autocomplete, Types []string
	Words               []phrase
}

func labelOf(c browser.Control) phrase { return phraseOf(c.Target.Name + " / " + c.Field) }

func ruleFor(c browser.Control) (rule fieldRule, found bool) {
	label, hints := labelOf(c), strings.Fields(c.Autocomplete)
	for _, fits := range []func(fieldRule) bool{
		func(r fieldRule) bool { return len(hints) > 0 && slices.Contains(r.Autocomplete, hints[len(hints)-1]) },
		// Codes and postcodes are often of the types number and tel, so those come after the label.
		func(r fieldRule) bool {
			return c.Type != "number" && c.Type != "tel" && slices.Contains(r.Types, c.Type)
		},
		func(r fieldRule) bool { return label.hasAny(r.Words) },
		func(r fieldRule) bool { return slices.Contains(r.Types, c.Type) },
	} {
		if i := slices.IndexFunc(words().Fields, fits); i >= 0 {
			return words().Fields[i], true
		}
	}
	return fieldRule{}, false
}

func isKind(kind string) func(browser.Control) bool {
	return func(c browser.Control) bool {
		rule, _ := ruleFor(c)
		return isTyped(c) && rule.Kind == kind
	}
}

func isSearch(c browser.Control) bool {
	return c.Target.Role == "searchbox" || c.Landmark == "search" || labelOf(c).hasAny(words().Searching)
}

// A filler decides what goes into a form.
type filler struct {
	// given are the manifest's values, and chosen the planner's.
	given  schema.Ordered[string]
	chosen map[int]string
	// query is what to search for.
	query string
	// codeFrom is the address to which a code has come, or "".
	codeFrom string
	// thorough fills the optional fields too, for a form that was sent before.
	thorough bool
}

// literal keeps text from a page or a model from being read as {{variables}}, which could name a secret.
func literal(s string) string { return text.Plain(template.Escape(text.Quote(s))) }

func controlOf(c browser.Control) project.Control {
	named := project.Control{Role: c.Target.Role, Text: literal(c.Target.Name), Near: literal(c.Target.Near), Nth: c.Target.Nth}
	if isField(c) {
		named.Label, named.Text = named.Text, ""
	}
	return named
}

func (f filler) fill(fields []browser.Control) (steps []project.Step) {
	// A form that marks nothing as required does not say what it needs.
	f.thorough = f.thorough || !slices.ContainsFunc(fields, func(c browser.Control) bool { return c.Required })
	picked := map[string]bool{}
	for i, c := range fields {
		if value, _ := f.told(i, c); c.Target.Role == "radio" && (c.Checked || value == "true") {
			picked[c.Field] = true
		}
	}
	for i, c := range fields {
		switch value, told := f.told(i, c); {
		case isBox(c):
			steps = append(steps, tick(c, value, told, picked)...)
		case len(c.Options) > 0:
			steps = append(steps, f.pick(c, value, told)...)
		case !told && f.codeFrom != "" && isKind("code")(c):
			steps, f.codeFrom = append(steps, project.Step{TypeCode: &project.TypeCode{Control: controlOf(c), Mail: project.Mail{To: f.codeFrom}}}), ""
		default:
			if !told {
				value = f.invent(c)
			}
			if value != "" || told && c.Filled {
				steps = append(steps, project.Step{Fill: &project.Fill{Control: controlOf(c), With: value}})
			}
		}
	}
	return steps
}

// tick sets a box. picked has the groups of radio buttons in which one is chosen.
func tick(c browser.Control, value string, told bool, picked map[string]bool) []project.Step {
	radio, box := c.Target.Role == "radio", new(project.Named(controlOf(c)))
	wanted := c.Checked || radio && !picked[c.Field] || !radio && (c.Required || labelOf(c).hasAny(words().Consenting))
	if told {
		wanted = value == "true"
	}
	switch {
	case wanted && !c.Checked:
		picked[c.Field] = true
		return []project.Step{{Check: box}}
	case !wanted && c.Checked && !radio:
		return []project.Step{{Uncheck: box}}
	}
	return nil
}

func (f filler) pick(c browser.Control, option string, told bool) []project.Step {
	if !told && !c.Filled && (c.Required || f.thorough) {
		option = literal(firstChoice(c.Options))
	}
	if option == "" {
		return nil
	}
	return []project.Step{{Select: &project.Select{Control: controlOf(c), Option: option}}}
}

// told returns the value that the manifest or the planner has for a field.
func (f filler) told(i int, c browser.Control) (value string, ok bool) {
	for name, given := range f.given.All() {
		if label := phraseOf(name); label != " " && label == phraseOf(c.Target.Name) || c.Field != "" && name == c.Field {
			return given, true
		}
	}
	value, ok = f.chosen[i]
	return literal(value), ok
}

func (f filler) invent(c browser.Control) string {
	const anything = "trial{{unique}}"
	rule, known := ruleFor(c)
	switch {
	case c.Filled && !c.Invalid:
		return ""
	case isSearch(c) && f.query != "":
		return f.query
	case c.Required || !known && f.thorough:
		return cmp.Or(rule.Value, anything)
	case f.thorough || rule.Kind != "" || c.Autocomplete != "":
		return rule.Value
	}
	return ""
}

// firstChoice passes over an option that only asks for one.
func firstChoice(options []string) string {
	for _, option := range options {
		if p := phraseOf(option); p != " " && !p.hasAny(words().Prompting) {
			return option
		}
	}
	return ""
}

// subjectOf returns the goal's words that are no interface's, such as a product's name.
func subjectOf(goal string) string {
	return strings.Join(slices.DeleteFunc(strings.FieldsFunc(goal, notInWord), func(word string) bool { return plainWords()[phraseOf(word)] }), " ")
}
