package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/cdp"
	"github.com/greenroom-dev/greenroom/plugins/browser/internal/locate"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// A readiness is what a function of scripts/act.js says of a control.
type readiness struct {
	Why        string
	X, Y       float64
	Set, ByKey bool
	// Scroll is how far down its frame is.
	Scroll int
}

var hindrances = map[string]string{
	"gone":      "it keeps being replaced",
	"disabled":  "it is disabled",
	"moving":    "it keeps moving",
	"covered":   "something covers it",
	"readonly":  "it is read-only",
	"unfocused": "it does not take the focus",
	"format":    "it does not take a value of that form (a date is 2030-12-31, a time 23:59, a number 1.5)",
}

func unusable(detail string) *problem { return &problem{kind: browser.Unusable, detail: detail} }

func (w *world) ready(ctx context.Context, name string, args ...any) (readiness, error) {
	r, err := call[readiness](ctx, w, name, args...)
	if err == nil && r.Why != "" {
		err = &problem{kind: browser.Unusable, detail: hindrances[r.Why], final: r.Why == "format"}
	}
	return r, err
}

// work waits for the step's control, does something with it, and waits for any page that this asks for.
func (st *step) work(ctx context.Context, do func(context.Context, *view, *locate.Element) error) error {
	if st.Target == (browser.Target{}) {
		return sdk.Invalidf("target", "%s needs a control's name or role", st.Action)
	}
	err := st.until(ctx, func(ctx context.Context, v *view) error {
		e, err := st.pick(v, v.Elements, st.Target)
		if err != nil {
			return err
		}
		return do(ctx, v, e)
	})
	if err != nil {
		return err
	}
	return st.follow(ctx)
}

// follow gives the next page the step's whole time, however long its control was waited for.
func (st *step) follow(ctx context.Context) error {
	st.deadline = st.session.begin(st.DoRequest).deadline
	return st.arrive(ctx, false)
}

func (st *step) pick(v *view, among []*locate.Element, target browser.Target) (*locate.Element, error) {
	if err := v.astray(); err != nil {
		return nil, err
	}
	found, fit := locate.Find(among, st.Action, target)
	switch {
	case len(found) == 0:
		return nil, &problem{kind: browser.NotFound, detail: "no such control can be seen", seen: locate.Closest(among, st.Action, target)}
	case len(found) < target.Nth:
		return nil, &problem{kind: browser.NotFound, detail: fmt.Sprintf("only %d can be seen", len(found))}
	case len(found) > 1 && target.Nth == 0:
		p := &problem{kind: browser.Ambiguous, detail: fmt.Sprintf("%d controls fit", len(found))}
		for _, e := range found[:min(len(found), 5)] {
			p.seen = append(p.seen, e.Name)
		}
		return nil, p
	// A control does nothing until its script has come, and a page that is still changing may bring one with the whole name.
	case st.reacting(v), !v.Parsed && st.patient(), fit == locate.Part && !st.settled(v, false):
		return nil, errLoading
	}
	return found[max(target.Nth, 1)-1], nil
}

// aim scrolls to a control, and returns a point of the window at which nothing covers it.
func (v *view) aim(ctx context.Context, e *locate.Element) (readiness, error) {
	point, err := v.worldOf(e).ready(ctx, "aim", e.ID)
	for owner := v.frames[e.Frame].owner; owner != nil && err == nil; owner = v.frames[owner.Frame].owner {
		point, err = v.worldOf(owner).ready(ctx, "through", owner.ID, point.X, point.Y)
	}
	return point, err
}

// give sends input, and waits until the page has taken it. From here on the step is not tried again, unless the page was kept from it.
func (st *step) give(ctx context.Context, v *view, w *world, scroll int, send func() []*cdp.Reply) error {
	last := input{at: time.Now(), tab: v.tab, arrival: v.arrival, scroll: scroll, before: v}
	if st.Action == browser.Fill {
		last.before = nil // what typing begins, such as a search, is not waited for
	}
	err := cdp.WaitAll(ctx, send()...)
	if _, leaving := v.tab.steady(); err == nil && leaving == nil {
		_, err = w.ready(ctx, "landed")
	}
	if refusal := (*cdp.Error)(nil); err == nil || errors.As(err, &refusal) {
		st.session.last = last
		return nil
	}
	return err
}

func (st *step) click(ctx context.Context, v *view, e *locate.Element) error {
	point, err := v.aim(ctx, e)
	if err != nil {
		return err
	}
	if e.Type == "select" { // its list is drawn outside the page, and would take the keys
		_, err := v.worldOf(e).ready(ctx, "focusOn", e.ID)
		return err
	}
	return st.give(ctx, v, v.worldOf(e), point.Scroll, func() []*cdp.Reply {
		mouse := func(kind, button string, held int) *cdp.Reply {
			return v.tab.send("Input.dispatchMouseEvent", cdp.Args{"type": kind, "x": point.X, "y": point.Y, "button": button, "buttons": held, "clickCount": 1})
		}
		return []*cdp.Reply{mouse("mouseMoved", "none", 0), mouse("mousePressed", "left", 1), mouse("mouseReleased", "left", 0)}
	})
}
