package explore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/schema"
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
	// hasCode says that a message has brought one.
	hasCode bool
	// thorough fills the optional fields too, for a form that was sent before.
	thorough bool
}

func (f filler) fill(fields []browser.Control) (acts []Act) {
	// A form that marks nothing as required does not say what it needs.
	f.thorough = f.thorough || !slices.ContainsFunc(fields, func(c browser.Control) bool { return c.Required })
	picked := map[string]bool{}
	for i, c := range fields {
		if value, _, ok := f.told(i, c); c.Target.Role == "radio" && (c.Checked || ok && value == "true") {
			picked[c.Field] = true
		}
	}
	for i, c := range fields {
		value, own, told := f.told(i, c)
		act := Act{Action: browser.Fill, Target: c.Target, Value: value, Template: own}
		switch {
		case isBox(c):
			radio := c.Target.Role == "radio"
			wanted := c.Checked || radio && !picked[c.Field] || !radio && (c.Required || labelOf(c).hasAny(words().Consenting))
			if told {
				wanted = value == "true"
			}
			if wanted == c.Checked || radio && !wanted {
				continue
			}
			act, picked[c.Field] = Act{Action: map[bool]browser.Action{true: browser.Check, false: browser.Uncheck}[wanted], Target: c.Target}, true
		case len(c.Options) > 0:
			if act.Action = browser.Select; !told {
				if act.Value = firstChoice(c.Options); c.Filled || act.Value == "" || !c.Required && !f.thorough {
					continue
				}
			}
		case told:
		case f.hasCode && isKind("code")(c):
			act.FromMail = true
		default:
			if act.Value, act.Template = f.invent(c); act.Value == "" {
				continue
			}
		}
		acts = append(acts, act)
	}
	return acts
}

// told returns the value that someone has for a field, and whether that is the manifest.
func (f filler) told(i int, c browser.Control) (value string, own, ok bool) {
	for _, given := range f.given {
		if label := phraseOf(given.Name); label != " " && label == phraseOf(c.Target.Name) || c.Field != "" && given.Name == c.Field {
			return given.Value, true, true
		}
	}
	value, ok = f.chosen[i]
	return value, false, ok
}

func (f filler) invent(c browser.Control) (value string, template bool) {
	const anything = "trial{{unique}}"
	rule, known := ruleFor(c)
	switch {
	case c.Filled && !c.Invalid:
		return "", false
	case isSearch(c) && !c.Required:
		return f.query, false
	case c.Required || !known && f.thorough:
		return cmp.Or(rule.Value, anything), true
	case f.thorough || rule.Kind != "" || c.Autocomplete != "":
		return rule.Value, true
	}
	return "", false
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
