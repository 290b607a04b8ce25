package explore

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// A Window is one person's browser and mailbox.
type Window interface {
	// Do returns "" for a step that was done.
	Do(context.Context, project.Step) (browser.Problem, error)
	Look(context.Context) (*browser.Page, error)
	// Mail waits so long for a message that it has not told of, and says what that has.
	Mail(ctx context.Context, to string, wait time.Duration) (Mail, error)
	// Inside reports whether an address is the application's.
	Inside(address string) bool
}

// Mail is what a message has to act on.
type Mail struct{ Link, Code bool }

// A Result is what came of a pursuit.
type Result struct {
	Reached bool
	// Unmeasured is why it says nothing of the application, or "".
	Unmeasured string
	Frictions  []Friction

	legs  []leg
	atlas atlas
}

// A leg is a turn, with what it takes to do it again.
type leg struct {
	Turn

	from     *browser.Page
	steps    []project.Step
	likeness string
	// wrote says that it may have changed what the application holds.
	wrote bool
}

type pursuit struct {
	Result

	goal    project.Goal
	window  Window
	planner Planner
	bounds  bounds

	// way has the pages from the first to this one, without the detours.
	way []*browser.Page
	// address is the one that was last typed, or else the persona's, and mail is what has come to it.
	address string
	mail    Mail
	// since is the leg that last wrote, and seen has the kinds of page since then.
	since int
	seen  map[string]bool
}

// Pursue works towards a goal in a fresh window, whose person may have an address. With an error, the result has what was found by then.
func Pursue(ctx context.Context, window Window, planner Planner, goal project.Goal, address string) (*Result, error) {
	p := &pursuit{
		Result: Result{atlas: atlas{}}, goal: goal.WithDefaults(), window: window, planner: planner, address: address, seen: map[string]bool{},
		bounds: bounds{goal: phraseOf(goal.Goal), avoid: goal.Avoid, inside: window.Inside},
	}
	return &p.Result, p.run(ctx)
}

func (p *pursuit) page() *browser.Page { return p.way[len(p.way)-1] }

func (p *pursuit) run(ctx context.Context) error {
	if err := p.begin(ctx); err != nil || p.Unmeasured != "" {
		return err
	}
	// A move is never cut short, so that the page can still be photographed.
	for deadline := time.Now().Add(time.Duration(p.goal.Timeout)); !p.Reached; {
		sdk.Report(ctx, sdk.Progress{Phase: "exploring"})
		switch {
		case len(p.legs) > 0 && p.legs[len(p.legs)-1].Problem == browser.Frozen:
			return p.giveUp("the page froze")
		case len(p.legs) == p.goal.Steps:
			return p.giveUp("its steps ran out")
		case time.Now().After(deadline):
			return p.giveUp("its time ran out")
		}
		situation := p.situation()
		if len(situation.Offers) == 0 {
			return p.giveUp("nothing could be done")
		}
		choice, err := p.planner.Choose(ctx, situation)
		switch {
		case err != nil:
			return err
		case choice.GiveUp:
			return p.giveUp("nothing was left to try")
		case choice.Offer < 0 || choice.Offer >= len(situation.Offers):
			return fmt.Errorf("the planner chose offer %d of %d", choice.Offer, len(situation.Offers))
		}
		if err := p.move(ctx, situation.Offers[choice.Offer], choice.Values); err != nil {
			return err
		}
	}
	return nil
}

func (p *pursuit) begin(ctx context.Context) error {
	problem, err := p.window.Do(ctx, project.Step{Goto: p.goal.Start})
	if err != nil {
		return err
	}
	if problem != "" {
		p.Unmeasured = fmt.Sprintf("its first page did not open (%s). Check its start", problem)
		return nil
	}
	page, err := p.window.Look(ctx)
	switch {
	case err != nil:
		return err
	case page.Status >= http.StatusInternalServerError, page.Status >= http.StatusBadRequest && len(page.Controls) == 0:
		p.Unmeasured = fmt.Sprintf("its first page has the status %d. Check its start", page.Status)
	case shows(page.Text, p.goal.Until):
		p.Unmeasured = "its first page already shows its until. Choose text that only success shows"
	default:
		p.arrive(page)
		p.Frictions = append(p.Frictions, slow(page, page.URL, browser.Control{}, time.Duration(p.goal.Slow))...)
	}
	return nil
}

func (p *pursuit) giveUp(why string) error {
	p.Frictions = append(p.Frictions, Friction{Kind: GoalUnreached, Page: p.page().URL, What: "ended here after " + text.Count(len(p.legs), "move") + ": " + why})
	return nil
}

// arrive takes in the page that a move has led to.
func (p *pursuit) arrive(page *browser.Page) {
	if at := slices.IndexFunc(p.way, func(earlier *browser.Page) bool { return samePlace(earlier.URL, page.URL) }); at >= 0 {
		p.way = p.way[:at]
	}
	if p.way = append(p.way, page); !p.window.Inside(page.URL) {
		return
	}
	p.atlas.learn(page)
	p.seen[p.atlas.template(page.URL)] = true
	p.Reached, p.Frictions = shows(page.Text, p.goal.Until), append(p.Frictions, unnamed(page)...)
}

func (p *pursuit) situation() *Situation {
	s := &Situation{
		Goal: p.goal.Goal, Until: p.goal.Until, SignedIn: p.goal.Persona != "" && p.goal.Persona != project.Anonymous,
		Page: p.page(), Offers: p.offersOn(p.page()), Left: p.goal.Steps - len(p.legs),
	}
	if p.mail.Link && (!p.mail.Code || !slices.ContainsFunc(s.Page.Controls, isKind("code"))) {
		s.Offers = append(s.Offers, Offer{Verb: OpenMail})
	}
	if len(p.way) > 1 {
		s.Offers = append(s.Offers, Offer{Verb: Back}, Offer{Verb: Restart})
	}
	for _, page := range p.way[:len(p.way)-1] {
		s.Behind = append(s.Behind, p.offersOn(page)...)
	}
	for _, leg := range p.legs {
		s.Trail = append(s.Trail, leg.Turn)
	}
	return s
}

func (p *pursuit) offersOn(page *browser.Page) []Offer {
	if !p.window.Inside(page.URL) {
		return nil
	}
	offers := p.bounds.offersOn(page)
	for i := range offers {
		o, likeness := &offers[i], p.atlas.likeness(page, offers[i])
		for j, leg := range p.legs {
			if leg.likeness == likeness {
				if o.Ever++; j >= p.since {
					o.Tries++
				}
			}
		}
		o.Known = o.Verb == Click && leadsAway(o.Control) && p.seen[likeness]
	}
	return offers
}
