package explore

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// A Kind is one way in which an application costs effort. docs/explore.md defines each.
type Kind string

// The kinds.
const (
	GoalUnreached  Kind = "goal_unreached"
	DeadEnd        Kind = "dead_end"
	NoEffect       Kind = "no_effect"
	Revisit        Kind = "revisit"
	SlowResponse   Kind = "slow_response"
	UnnamedControl Kind = "unnamed_control"
)

// Kinds has the worst first.
func Kinds() []Kind {
	return []Kind{GoalUnreached, DeadEnd, NoEffect, Revisit, SlowResponse, UnnamedControl}
}

// A Friction is one place where it did.
type Friction struct {
	Kind Kind
	// Page is the address of the page that has the Control, or of the first where there is none.
	Page    string
	Control browser.Control
	// What is a clause in Greenroom's own words. Where there is an Other address, that completes it.
	What, Other string
}

// An observation is one move that the page's own controls or a message offered, with what came of it.
type observation struct {
	offer Offer
	// before is the page once its form was filled.
	before, after *browser.Page
	// way has the pages that led here, without the detours, and before as it was found.
	way     []*browser.Page
	problem browser.Problem
	mailed  bool
}

func (o observation) friction(kind Kind, what, other string) []Friction {
	return []Friction{{Kind: kind, Page: o.before.URL, Control: o.offer.Control, What: what, Other: other}}
}

// changed reports whether a person would have noticed anything. A link to "#" changes the address, and nobody notices that.
func (o observation) changed() bool {
	if o.mailed || o.after.Effects > 0 {
		return true
	}
	if o.after.URL != o.before.URL && o.after.URL == o.before.URL+"#" {
		return o.after.Text != o.before.Text || len(o.after.Controls) != len(o.before.Controls)
	}
	return o.after.Digest != o.before.Digest
}

// refused reports whether the browser held a form back for its values, which are the explorer's.
func (o observation) refused() bool {
	return o.offer.Verb == Submit && slices.ContainsFunc(slices.Concat(o.before.Controls, o.after.Controls), func(c browser.Control) bool {
		return c.Form == o.offer.Control.Form && (c.Invalid || c.Required && isTyped(c) && !c.Filled && o.after.Digest == o.before.Digest)
	})
}

func (o observation) noEffect() []Friction {
	c := o.offer.Control
	pressed := c.Target.Role == "button" || c.Target.Role == "link" || c.Target.Role == "menuitem"
	if !pressed || o.problem != "" || o.changed() || len(o.after.Requests) > 0 || !o.after.Settled ||
		c.Checked || o.refused() || phraseOf(c.Target.Name).hasAny(words().Unseen) {
		return nil
	}
	return o.friction(NoEffect, "changed nothing and sent no request", "")
}

func (o observation) deadEnd() []Friction {
	status := o.after.Status
	switch {
	case o.problem == browser.NoAnswer:
		return o.friction(DeadEnd, "led to a page that gave no answer", "")
	case o.problem == browser.Frozen:
		return o.friction(DeadEnd, "froze the page", "")
	case o.problem != "" || !o.changed() || !o.after.Settled:
		return nil
	case status == o.before.Status && samePlace(o.before.URL, o.after.URL) && status >= http.StatusBadRequest:
		return nil // it has not left the page that had the error
	case status >= http.StatusInternalServerError, o.offer.Verb != Submit && (status == http.StatusNotFound || status == http.StatusGone):
		return o.friction(DeadEnd, fmt.Sprintf("led to status %d at", status), o.after.URL)
	case !o.mailed && !slices.ContainsFunc(o.after.Controls, func(c browser.Control) bool {
		return !c.Disabled && (!leadsAway(c) || !samePlace(c.Link, o.after.URL))
	}):
		return o.friction(DeadEnd, "led to a page with no way on:", o.after.URL)
	}
	return nil
}

// revisit tells being sent back from going back: the control must have promised something else.
func (o observation) revisit() []Friction {
	c, name := o.offer.Control, phraseOf(o.offer.Control.Target.Name)
	if o.problem != "" || o.mailed || o.offer.Verb == OpenMail || o.offer.Ever > 0 || isFurniture(c) || name.hasAny(words().Homeward) || o.refused() ||
		!slices.ContainsFunc(o.way, func(p *browser.Page) bool { return samePlace(p.URL, o.after.URL) && p.Text == o.after.Text }) {
		return nil
	}
	moved, loaded := !samePlace(o.before.URL, o.after.URL), len(o.after.Requests) > 0
	var promised bool
	switch {
	case o.offer.Verb == Submit:
		promised = moved || loaded && o.changed() && !slices.ContainsFunc(o.offer.Fields, isSearch)
	case leadsAway(c) && !strings.HasPrefix(pathOf(o.after.URL)+"/", strings.TrimSuffix(pathOf(c.Link), "/")+"/"):
		promised = !isGate(o.after)
	default:
		promised = moved && name.hasAny(words().Onward)
	}
	if !promised {
		return nil
	}
	return o.friction(Revisit, "led back to a page that was just as before:", o.after.URL)
}

// slow leaves out a request with no answer, which may be a stream, or was dropped with its page.
func slow(page *browser.Page, from string, c browser.Control, limit time.Duration) (found []Friction) {
	for _, r := range page.Requests {
		if r.Status != 0 && r.Took > limit {
			method := r.Method
			if !slices.Contains([]string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}, method) {
				method = "a request to"
			}
			found = append(found, Friction{Kind: SlowResponse, Page: from, Control: c, What: fmt.Sprintf("waited %s for %s", r.Took.Round(time.Millisecond), method), Other: r.URL})
		}
	}
	return found
}

func unnamed(page *browser.Page) (found []Friction) {
	for _, c := range page.Controls {
		if c.Target.Name != "" || c.Disabled {
			continue
		}
		f := Friction{Kind: UnnamedControl, Page: page.URL, Control: c, What: "has no label or text"}
		if leadsAway(c) {
			f.What, f.Other = "has no label or text, and leads to", c.Link
		}
		found = append(found, f)
	}
	return found
}

// identity is the same for frictions that one fix would end.
func (a atlas) identity(f Friction) string {
	page, other := a.template(f.Page), ""
	if f.Other != "" {
		other = a.template(f.Other)
	}
	if f.Kind == SlowResponse || f.Kind == DeadEnd && other != "" {
		return string(f.Kind) + other
	}
	if isFurniture(f.Control) {
		page = f.Control.Landmark
	}
	return strings.Join([]string{string(f.Kind), page, f.Control.Target.Role, withoutDigits(cmp.Or(f.Control.Target.Name, f.Control.Field)), other}, "\n")
}
