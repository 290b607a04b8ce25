package explore

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/project"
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
		f := filler{given: p.goal.Values, chosen: values, query: subjectOf(p.goal.Goal), thorough: offer.Ever > 0}
		if p.mail.Code {
			f.codeFrom = p.address
		}
		var err error
		if l.steps, o.before, err = p.fill(ctx, f.fill(offer.Fields)); err != nil {
			return err
		}
	}
	last := p.stepsFor(offer)
	if err := p.observe(ctx, last, &o); err != nil {
		return err
	}
	if l.Problem, l.Changed = o.problem, o.changed(); l.Problem == "" {
		l.steps = append(l.steps, last...)
	}
	// The page that was gone back to leaves the way, since it may send the browser elsewhere by now.
	switch offer.Verb {
	case Back:
		p.way = p.way[:len(p.way)-2]
	case Restart:
		p.way = nil
	default:
		p.judge(o)
	}
	l.wrote = l.Problem == "" && !o.rejected() && (offer.Verb == OpenMail || offer.Verb == Submit && l.Changed && !o.refused() || offer.Verb == Click && !leadsAway(offer.Control) && wrote(o.after))
	if l.wrote && l.Changed {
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

// fill returns the steps that could be done. The form may do without the others.
func (p *pursuit) fill(ctx context.Context, steps []project.Step) (done []project.Step, _ *browser.Page, _ error) {
	const mostFields, mostMissed = 40, 3
	if len(steps) == 0 {
		return nil, p.page(), nil
	}
	for i, step := range steps[:min(len(steps), mostFields)] {
		problem, err := p.window.Do(ctx, step)
		if err != nil {
			return nil, nil, err
		}
		if step.TypeCode != nil {
			p.mail = Mail{}
		} else if step.Fill != nil && isAddress(step.Fill.With) {
			p.address, p.mail = step.Fill.With, Mail{}
		}
		if problem == "" {
			done = append(done, step)
		} else if i+1-len(done) == mostMissed {
			break
		}
	}
	page, err := p.window.Look(ctx)
	return done, page, err
}

func isAddress(s string) bool {
	_, domain, _ := strings.Cut(s, "@")
	return strings.Contains(domain, ".") && !strings.Contains(s, " ")
}

func (p *pursuit) stepsFor(offer Offer) []project.Step {
	switch offer.Verb {
	case OpenMail:
		p.mail = Mail{}
		return []project.Step{{OpenLink: &project.OpenLink{Mail: project.Mail{To: p.address}}}}
	case Back: // by its address, since a form's answer cannot be returned to, and a saved workflow has no such history
		return []project.Step{{Goto: literal(p.way[len(p.way)-2].URL)}}
	case Restart:
		return []project.Step{{Goto: literal(p.way[0].URL)}}
	}
	steps := []project.Step{{Click: new(project.Named(controlOf(offer.Control)))}}
	if isTyped(offer.Control) {
		steps = append(steps, project.Step{Press: "Enter"})
	}
	return steps
}

// observe does a move's last steps, and looks at the page and in the mailbox.
func (p *pursuit) observe(ctx context.Context, steps []project.Step, o *observation) (err error) {
	if slices.ContainsFunc(o.before.Controls, func(c browser.Control) bool { return c.Target == o.offer.Control.Target && c.Disabled }) {
		o.problem = browser.Unusable
	}
	for i := 0; i < len(steps) && o.problem == "" && err == nil; i++ {
		o.problem, err = p.window.Do(ctx, steps[i])
	}
	if err != nil || o.problem == browser.Frozen {
		o.after = &browser.Page{URL: o.before.URL, Digest: o.before.Digest}
		return err
	}
	if o.after, err = p.window.Look(ctx); err != nil {
		return err
	}
	if !shows(o.after.Text, p.goal.Until) && o.inDoubt() {
		if err := p.lookAgain(ctx, o); err != nil {
			return err
		}
	}
	if p.address == "" || shows(o.after.Text, p.goal.Until) {
		return nil
	}
	var wait time.Duration
	if (o.offer.Verb == Submit || wrote(o.after)) && speaksOfMail(o.after) && !speaksOfMail(o.before) {
		wait = mailWait
	}
	mail, err := p.window.Mail(ctx, p.address, wait)
	if o.mailed = mail != (Mail{}); o.mailed {
		p.mail = mail
	}
	return err
}

// inDoubt reports whether a timer could still clear the page of friction.
func (o observation) inDoubt() bool {
	return !o.after.Settled || o.noEffect() != nil || o.deadEnd() != nil && o.after.Status < http.StatusBadRequest && !speaksOfMail(o.after)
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
	if !p.window.Inside(o.after.URL) && o.problem != browser.NoAnswer {
		return // where it leads out, it is the seal that ends the way
	}
	found := slow(o.after, o.before.URL, o.offer.Control, time.Duration(p.goal.Slow))
	if !shows(o.after.Text, p.goal.Until) {
		found = slices.Concat(found, o.noEffect(), o.deadEnd(), o.revisit())
	}
	p.Frictions = append(p.Frictions, found...)
}
