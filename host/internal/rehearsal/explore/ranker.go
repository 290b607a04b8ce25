package explore

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// A Ranker is the default Planner. The same seed and situation give the same choice.
type Ranker struct{ Seed uint64 }

// What a move is worth, where 1 is a name that has one of the goal's words.
const (
	worthMail   = 10
	worthGate   = 2.5 // the form that the application has put in the way
	worthSignUp = 2
	worthForm   = 0.6
	worthOnward = 0.5
	worthLink   = 0.1
	worthButton = 0.08

	mostTries = 3
)

// Choose takes the move that is worth most, or goes back if a page on the way here has a better one.
func (r Ranker) Choose(_ context.Context, s *Situation) (Choice, error) {
	scale := scaleOf(s)
	choice, best, lot := Choice{GiveUp: true}, 0.0, uint64(0)
	for i, offer := range s.Offers {
		worth := scale.worth(offer, true)
		if offer.Verb == Back {
			const detour = 0.7
			for _, behind := range s.Behind {
				worth = max(worth, detour*scale.worth(behind, false))
			}
		}
		if drawn := r.draw(offer); worth > best || worth == best && worth > 0 && drawn > lot {
			choice, best, lot = Choice{Offer: i}, worth, drawn
		}
	}
	return choice, nil
}

// draw breaks ties. It leaves out the link, whose port or token may differ from run to run.
func (r Ranker) draw(o Offer) uint64 {
	sum := sha256.Sum256(fmt.Append(nil, r.Seed, o.Verb, o.Control.Target))
	return binary.BigEndian.Uint64(sum[:])
}

// A scale weighs the moves of one situation.
type scale struct {
	goal, until []idea
	title       phrase
	// led says that a move which fitted the goal, or a form, has led to this page. barred says that the page asks who one is.
	led, barred bool
	// searchable says that the goal names something to look for.
	searchable bool
}

func scaleOf(s *Situation) scale {
	sc := scale{goal: ideasOf(s.Goal), until: ideasOf(s.Until), title: phraseOf(s.Page.Title), searchable: subjectOf(s.Goal) != ""}
	sc.barred = !s.SignedIn && isGate(s.Page)
	for _, turn := range slices.Backward(s.Trail) {
		if turn.From != turn.To || turn.Verb != Click {
			name := phraseOf(turn.Control.Target.Name)
			sc.led = turn.Verb == Submit || turn.Verb == OpenMail || turn.Verb == Click && (sc.fit(turn.Control) >= worthOnward || name.hasAny(words().Onward) || name.hasAny(words().SignUp))
			break
		}
	}
	return sc
}

// isGate reports whether a page asks someone to sign in or up.
func isGate(page *browser.Page) bool {
	about := phraseOf(page.Title + " / " + pathOf(page.URL))
	return slices.ContainsFunc(page.Controls, isKind("password")) ||
		slices.ContainsFunc(page.Controls, isTyped) && (about.hasAny(words().SignIn) || about.hasAny(words().SignUp))
}

func (sc scale) fit(c browser.Control) float64 {
	const byPath, byNear, byUntil = 0.4, 0.25, 0.15
	name := phraseOf(c.Target.Name)
	sum := fit(sc.goal, name) + byNear*fit(sc.goal, phraseOf(c.Target.Near)) + byUntil*fit(sc.until, name)
	if leadsAway(c) {
		sum += byPath * fit(sc.goal, phraseOf(pathOf(c.Link)))
	}
	return sum
}

// worth is 0 for a move that is not worth making. here says that it is on this page.
func (sc scale) worth(o Offer, here bool) float64 {
	l, name := words(), phraseOf(o.Control.Target.Name)
	worth := sc.fit(o.Control)
	onward := name.hasAny(l.Onward) && !name.hasAny(l.Homeward)
	if onward {
		worth += worthOnward
	}
	switch {
	case o.Verb == OpenMail:
		return worthMail
	case o.Verb != Click && o.Verb != Submit, o.Tries > 0, o.Known && !onward, o.Ever >= mostTries:
		return 0
	case o.Verb == Submit:
		worth += sc.form(o, here)
	case here && sc.barred && name.hasAny(l.SignUp):
		worth += worthSignUp
	case leadsAway(o.Control):
		worth += worthLink
	default:
		worth += worthButton
	}
	if isFurniture(o.Control) {
		worth *= 0.9
	}
	return worth / float64(1+o.Ever)
}

func (sc scale) form(o Offer, here bool) float64 {
	typed := slices.DeleteFunc(slices.Clone(o.Fields), func(c browser.Control) bool { return !isTyped(c) })
	switch {
	case len(typed) == 1 && isSearch(typed[0]):
		if sc.searchable {
			return worthOnward
		}
		return 0
	case !here || isFurniture(o.Control) || len(o.Fields) == 0:
		return worthButton
	case sc.led:
		return worthGate + fit(sc.goal, sc.title)
	case sc.barred:
		return worthForm
	}
	var labels []string
	for _, field := range o.Fields {
		labels = append(labels, field.Target.Name)
	}
	return worthButton + worthForm*(fit(sc.goal, sc.title)+fit(sc.goal, phraseOf(strings.Join(labels, " "))))
}
