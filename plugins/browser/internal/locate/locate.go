// Package locate decides which control a person means, and whether a page says what is expected.
package locate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// An Element is a control as a page's script found it.
type Element struct {
	browser.Control

	// ID is its number in its Frame.
	ID    int
	Frame string
	Role  string
	// Name is its accessible name. Aliases are what else a person might call it, such as its placeholder.
	Name    string
	Aliases []string
	// Scope is the path to the smallest part of the page that holds both it and the Target's Near, or "".
	Scope string
	// State is its value, and whether it is expanded, pressed or selected.
	State                         string
	TakesText, Expanded, Multiple bool
	// Hidden is for a file input that cannot be seen, which only Upload finds.
	Hidden bool
	// Holds is the frame that it stands for. It is then no control.
	Holds string
}

// A Fit is how well a name fits. Less is better.
type Fit int

// The fits.
const (
	Exact Fit = iota
	Alias
	// Loose differs in case, white space, or a closing asterisk or colon.
	Loose
	// Part is some whole words of the name.
	Part
	None
)

// Find returns the elements that fit a target best, in the page's order. It leaves Nth to the caller.
func Find(elements []*Element, action browser.Action, target browser.Target) ([]*Element, Fit) {
	var found []*Element
	bestFit, bestRank := None, 0
	name := Tidy(target.Name)
	for _, e := range elements {
		rank := suits(e, action, target.Role)
		if rank < 0 || target.Near != "" && e.Scope == "" {
			continue
		}
		fit := e.fit(name)
		// A label that reads "Search:" on a box does not beat a button that reads "search".
		order := cmp.Or(cmp.Compare(fit/Part, bestFit/Part), cmp.Compare(rank, bestRank), cmp.Compare(fit, bestFit))
		switch {
		case fit == None:
		case found == nil || order < 0:
			found, bestFit, bestRank = []*Element{e}, fit, rank
		case order == 0:
			found = append(found, e)
		}
	}
	if target.Near != "" {
		found = nearest(found)
	}
	return found, bestFit
}

// suits ranks an element for an action, from 0, or gives -1. A role decides alone, so that Nth is the same for every action.
func suits(e *Element, action browser.Action, role string) int {
	first := func(best, possible bool) int { return slices.Index([]bool{best, possible}, true) }
	if role != "" && !strings.EqualFold(role, e.Role) || e.Hidden && action != browser.Upload {
		return -1
	} else if role != "" {
		return first(!e.Hidden, true)
	}
	switch action {
	case browser.Fill:
		return first(e.TakesText, false)
	case browser.Select:
		return first(e.Role == "combobox" || e.Role == "listbox", false)
	case browser.Check, browser.Uncheck:
		return first(e.Checkable(), false)
	case browser.Upload:
		return first(e.Type == "file", e.Role == "button" || e.Role == "generic" || e.Role == "link")
	case browser.Click:
		return first(!e.TakesText && e.Role != "generic", true)
	case browser.Press:
		return first(e.TakesText, true)
	default:
		return 0
	}
}

// Checkable reports whether it is on or off.
func (e *Element) Checkable() bool {
	return slices.Contains([]string{"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"}, e.Role)
}

func (e *Element) fit(name string) Fit {
	switch {
	case name == "" || name == e.Name:
		return Exact
	case slices.Contains(e.Aliases, name):
		return Alias
	}
	best, want := None, loosen(name)
	for _, own := range append([]string{e.Name}, e.Aliases...) {
		if own = loosen(own); own != "" && strings.ReplaceAll(own, " ", "") == strings.ReplaceAll(want, " ", "") {
			return Loose
		} else if HasWords(own, want) {
			best = Part
		}
	}
	return best
}

func loosen(name string) string { return strings.ToLower(strings.TrimRight(name, " *:：")) }

// nearest drops those that have the text only by way of a part of the page in which another has it closer.
func nearest(found []*Element) []*Element {
	return slices.DeleteFunc(slices.Clone(found), func(e *Element) bool {
		return slices.ContainsFunc(found, func(other *Element) bool { return other.Scope != e.Scope && strings.HasPrefix(other.Scope, e.Scope) })
	})
}

// Target returns what leads Find to one of the elements and no other.
func Target(elements []*Element, e *Element) browser.Target {
	target := browser.Target{Role: e.Role, Name: e.Name}
	var alike int
	for _, other := range elements {
		if !other.Hidden && other.Role == e.Role && (e.Name == "" || other.Name == e.Name) {
			if alike++; other == e {
				target.Nth = alike
			}
		}
	}
	if alike == 1 {
		target.Nth = 0
	}
	return target
}

// Closest returns a few names of the elements that suit an action, those most like the target's first.
func Closest(elements []*Element, action browser.Action, target browser.Target) []string {
	var names []string
	likeness, want := map[string]float64{}, loosen(Tidy(target.Name))
	for _, e := range elements {
		if _, listed := likeness[e.Name]; listed || e.Name == "" || suits(e, action, "") < 0 {
			continue
		}
		name, shared := loosen(e.Name), 0
		for i := range len(want) - 1 {
			if strings.Contains(name, want[i:i+2]) {
				shared++
			}
		}
		names, likeness[e.Name] = append(names, e.Name), float64(shared)/float64(len(name)+len(want)+1)
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(likeness[b], likeness[a]) })
	return names[:min(len(names), 5)]
}
