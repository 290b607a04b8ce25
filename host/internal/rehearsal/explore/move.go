package explore

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

const (
	// patience is how long a control that seems to do nothing has to prove otherwise.
	patience = time.Second
	// mailWait is how long a message may take that the page has spoken of.
	mailWait = 10 * time.Second
)

// move makes one, and notes its friction.
func (p *pursuit) move(ctx context.Context, offer Offer, values map[int]string) error {
	from := p.page()
	l := leg{Turn: Turn{Offer: offer, From: p.atlas.template(from.URL)}, from: from, likeness: p.atlas.likeness(from, offer)}
	o := observation{offer: offer, before: from, way: p.way}
	if offer.Verb == Submit {
		f := filler{given: p.goal.Values, chosen: values, query: subjectOf(p.goal.Goal), hasCode: p.mail.Code, thorough: offer.Ever > 0}
		var err error
		if l.acts, o.before, err = p.fill(ctx, f.fill(offer.Fields)); err != nil {
			return err
		}
	}
	last := p.actFor(offer)
	if err := p.observe(ctx, last, &o); err != nil {
		return err
	}
	if l.Problem, l.Changed = o.outcome.Problem, o.changed(); l.Problem == "" {
		l.acts = append(l.acts, last)
	}
	if offer.Verb == Back || offer.Verb == Restart {
		// The page may send the browser elsewhere by now, and must not be gone back to for ever.
		p.way = p.way[:slices.IndexFunc(p.way, func(page *browser.Page) bool { return page.URL == last.Value })]
	} else {
		p.judge(o)
	}
	l.wrote = l.Problem == "" && (offer.Verb == OpenMail || offer.Verb == Submit && l.Changed && !o.refused() || wrote(o.after))
	if l.wrote && l.Changed && !o.rejected() {
		p.since, p.seen = len(p.legs), map[string]bool{}
	}
	p.arrive(o.after)
	l.To = p.atlas.template(o.after.URL)
	p.legs = append(p.legs, l)
	return nil
}

func wrote(page *browser.Page) bool {
	return slices.ContainsFunc(page.Requests, func(r browser.Request) bool { return r.Method != http.MethodGet })
}

// rejected reports whether a form got an error, after which all that was tried before it would go as it did.
func (o observation) rejected() bool {
	return o.offer.Verb == Submit && (o.after.Status >= http.StatusBadRequest ||
		slices.ContainsFunc(o.offer.Fields, isKind("password")) && samePlace(o.before.URL, o.after.URL) && slices.ContainsFunc(o.after.Controls, isKind("password")))
}

// fill returns the acts that could be done. The form may do without the others.
func (p *pursuit) fill(ctx context.Context, acts []Act) (done []Act, _ *browser.Page, _ error) {
	const mostFields, mostMissed = 40, 3
	if len(acts) == 0 {
		return nil, p.page(), nil
	}
	for i, act := range acts[:min(len(acts), mostFields)] {
		outcome, err := p.window.Do(ctx, act)
		if err != nil {
			return nil, nil, err
		}
		if p.mail.Code = p.mail.Code && !act.FromMail; outcome.Problem == "" {
			done = append(done, act)
		} else if i+1-len(done) == mostMissed {
			break
		}
	}
	page, err := p.window.Look(ctx)
	return done, page, err
}

func (p *pursuit) actFor(offer Offer) Act {
	switch {
	case offer.Verb == OpenMail:
		p.mail = Mail{}
		return Act{Action: browser.Goto, FromMail: true}
	case offer.Verb == Back: // by its address, since a form's answer cannot be returned to, and a saved workflow has no such history
		return Act{Action: browser.Goto, Value: p.way[len(p.way)-2].URL}
	case offer.Verb == Restart:
		return Act{Action: browser.Goto, Value: p.way[0].URL}
	case isTyped(offer.Control):
		return Act{Action: browser.Press, Target: offer.Control.Target, Value: "Enter"}
	}
	return Act{Action: browser.Click, Target: offer.Control.Target}
}

// observe does an act, and looks at the page and in the mailbox.
func (p *pursuit) observe(ctx context.Context, act Act, o *observation) error {
	outcome, err := p.window.Do(ctx, act)
	if err != nil {
		return err
	}
	o.outcome = *outcome
	if o.after, err = p.window.Look(ctx); err != nil {
		return err
	}
	if !o.after.Settled || o.noEffect() != nil || o.deadEnd() != nil && o.after.Status < http.StatusBadRequest && !speaksOfMail(o.after) {
		if err := p.lookAgain(ctx, o); err != nil {
			return err
		}
	}
	if o.offer.Verb != Submit && !wrote(o.after) && !o.changed() || shows(o.after.Text, p.goal.Until) {
		return nil
	}
	var wait time.Duration
	if (o.offer.Verb == Submit || wrote(o.after)) && speaksOfMail(o.after) && !speaksOfMail(o.before) {
		wait = mailWait
	}
	mail, err := p.window.Mail(ctx, wait)
	if o.mailed = mail != (Mail{}); o.mailed {
		p.mail = mail
	}
	return err
}

func speaksOfMail(page *browser.Page) bool {
	return phraseOf(page.Text).hasAny(words().Mailed) || slices.ContainsFunc(page.Controls, isKind("code"))
}

func (p *pursuit) lookAgain(ctx context.Context, o *observation) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(patience):
	}
	later, err := p.window.Look(ctx)
	if err != nil {
		return err
	}
	later.Requests, later.Effects = append(o.after.Requests, later.Requests...), o.after.Effects+later.Effects
	o.after = later
	return nil
}

func (p *pursuit) judge(o observation) {
	if !p.window.Inside(o.after.URL) && o.outcome.Problem != browser.NoAnswer {
		return // where it leads out, it is the seal that ends the way
	}
	found := slow(o.after, o.before.URL, o.offer.Control, time.Duration(p.goal.Slow))
	if !shows(o.after.Text, p.goal.Until) {
		found = slices.Concat(found, o.noEffect(), o.deadEnd(), o.revisit())
	}
	p.Frictions = append(p.Frictions, found...)
}
