package explore

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// A bounds says which controls a pursuit may use.
type bounds struct {
	goal  phrase
	avoid []string
	// inside reports whether an address is the application's.
	inside func(address string) bool
}

// forbids has the manifest's word first. What is harmful is allowed only where the goal asks for it.
func (b bounds) forbids(c browser.Control) bool {
	name, to := phraseOf(c.Target.Name), ""
	if c.Link != "" {
		to = pathOf(c.Link)
	}
	for _, avoided := range b.avoid {
		if !strings.HasPrefix(avoided, "/") && name.has(phraseOf(avoided)) || strings.HasPrefix(avoided, "/") && isUnder(to, avoided) {
			return true
		}
	}
	return slices.ContainsFunc(words().Harmful, func(row []phrase) bool {
		return (name.hasAny(row) || phraseOf(to).hasAny(row)) && !b.goal.hasAny(row)
	})
}

// isUnder reports whether a path is a pattern's, in which * is a part of one segment, or lies below it.
func isUnder(to, pattern string) bool {
	for pattern = path.Clean(pattern); len(to) > 1; to = path.Dir(to) {
		if fits, _ := path.Match(pattern, to); fits {
			return true
		}
	}
	return false
}

func isTyped(c browser.Control) bool {
	return slices.Contains([]string{"textbox", "searchbox", "spinbutton"}, c.Target.Role) ||
		c.Target.Role == "combobox" && len(c.Options) == 0 && c.Type != "" ||
		slices.Contains([]string{"password", "date", "time", "datetime-local", "month", "week"}, c.Type)
}

func isBox(c browser.Control) bool {
	return slices.Contains([]string{"checkbox", "radio", "switch"}, c.Target.Role)
}

func isField(c browser.Control) bool { return isTyped(c) || isBox(c) || len(c.Options) > 0 }

// isFile reports whether a link leads to something that is no page, and so has no way on by its nature.
func isFile(link string) bool {
	return slices.Contains(strings.Fields(".atom .csv .gif .gz .ics .jpeg .jpg .js .json .mp3 .mp4 .pdf .png .rss .svg .txt .webp .xml .zip"), strings.ToLower(path.Ext(pathOf(link))))
}

// leadsAway is false for a link that only runs a script, as href="#" does.
func leadsAway(c browser.Control) bool {
	return c.Link != "" && !strings.HasSuffix(c.Link, "#") && !strings.HasPrefix(c.Link, "javascript:")
}

// A group is a form. Fields that are in none belong with the buttons of their landmark.
type group struct {
	form     int
	landmark string
}

func groupOf(c browser.Control) group {
	if c.Form > 0 {
		return group{form: c.Form}
	}
	return group{landmark: c.Landmark}
}

// offersOn lists what a page's own controls can do.
func (b bounds) offersOn(page *browser.Page) (offers []Offer) {
	fields, sent := map[group][]browser.Control{}, map[group]bool{}
	for _, c := range page.Controls {
		if isField(c) && !c.Disabled && !b.forbids(c) {
			fields[groupOf(c)] = append(fields[groupOf(c)], c)
		}
		sent[groupOf(c)] = sent[groupOf(c)] || c.Submits
	}
	hasButton := map[group]bool{}
	for _, c := range page.Controls {
		own := fields[groupOf(c)]
		sends := c.Submits || c.Target.Role == "button" && !leadsAway(c) && !sent[groupOf(c)] && slices.ContainsFunc(own, isTyped)
		hasButton[groupOf(c)] = hasButton[groupOf(c)] || sends
		switch {
		case b.forbids(c), slices.Contains([]string{"reset", "file", "range", "color"}, c.Type):
		case leadsAway(c):
			if !c.Disabled && b.inside(c.Link) && !samePlace(c.Link, page.URL) && !isFile(c.Link) {
				offers = append(offers, Offer{Verb: Click, Control: c})
			}
		case c.Target.Name == "": // it could be anything, such as a bin
		case sends && (!c.Disabled || len(own) > 0):
			offers = append(offers, Offer{Verb: Submit, Control: c, Fields: own})
		case !c.Disabled && (!isField(c) || isBox(c) && c.Form == 0 && !c.Checked):
			offers = append(offers, Offer{Verb: Click, Control: c})
		}
	}
	for _, c := range slices.Backward(page.Controls) {
		if g := groupOf(c); isTyped(c) && !hasButton[g] && slices.ContainsFunc(fields[g], func(f browser.Control) bool { return f.Target == c.Target }) {
			offers, hasButton[g] = append(offers, Offer{Verb: Submit, Control: c, Fields: fields[g]}), true
		}
	}
	return offers
}

// likeness is the same for moves that are alike: links to one kind of page, or buttons of one name on one kind of page.
func (a atlas) likeness(page *browser.Page, o Offer) string {
	switch {
	case o.Verb != Click && o.Verb != Submit:
		return string(o.Verb)
	case leadsAway(o.Control):
		return a.template(o.Control.Link)
	}
	parts := []string{a.template(page.URL), o.Control.Target.Role, withoutDigits(o.Control.Target.Name)}
	if isFurniture(o.Control) {
		parts[0] = o.Control.Landmark
	}
	for _, field := range o.Fields { // each part of a wizard has its own Next
		parts = append(parts, withoutDigits(field.Target.Name))
	}
	return strings.Join(slices.Compact(parts), "\n")
}

func withoutDigits(s string) string { return strings.Join(strings.FieldsFunc(s, unicode.IsDigit), "") }
