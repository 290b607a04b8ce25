package session

import (
	"context"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/locate"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

const (
	maxFrames = 50
	// quietFor is how long a page must have kept still to have settled.
	quietFor = 100 * time.Millisecond
)

// A survey is what scripts/survey.js says of one frame.
type survey struct {
	URL, Title, Text string
	Elements         []*locate.Element
	Scroll           int
	// Cut says that there was more than it holds.
	Cut bool
	// Parsed says that the document has come, and its scripts have run.
	Parsed bool
	// Quiet is the milliseconds since it changed.
	Quiet int
	// Timers says that a short timer or animation is under way, and Reacting that a timer is which came after the last input.
	Timers, Reacting bool
}

// A view is the window in front at one moment, with its frames' surveys joined.
type view struct {
	survey

	tab    *tab
	frames map[string]frame
	// arrival tells the tab's documents apart.
	arrival int
}

type frame struct {
	world *world
	// owner is its element in its parent.
	owner *locate.Element
}

// see fails with errMoved while the window is between documents.
func (s *Session) see(ctx context.Context, target browser.Target, thorough bool) (*view, error) {
	t := s.front()
	arrival, err := t.steady()
	if err != nil {
		return nil, err
	}
	top, err := t.world(t.main)
	if err != nil {
		return nil, err
	}
	if err := t.reveal(ctx, top, thorough); err != nil {
		return nil, err
	}
	v := &view{tab: t, frames: map[string]frame{}, arrival: arrival}
	if v.survey, err = v.read(ctx, t.main, nil, target); err != nil {
		return nil, err
	}
	if now, err := t.steady(); err != nil || now != arrival || s.front() != t {
		return nil, errMoved
	}
	return v, nil
}

func (t *tab) steady() (arrival int, err error) {
	if t == nil {
		return 0, errMoved
	}
	t.session.locked(func() {
		if arrival = t.arrivals; t.crashed {
			err = errCrashed
		} else if t.isLeaving() {
			err = errMoved
		}
	})
	return arrival, err
}

func (v *view) read(ctx context.Context, id string, owner *locate.Element, target browser.Target) (survey, error) {
	w, err := v.tab.world(id)
	if err != nil {
		return survey{}, err
	}
	v.frames[id] = frame{w, owner}
	whole, err := call[survey](ctx, w, "survey", strings.ToLower(target.Role), target.Near)
	own := whole.Elements
	whole.Elements = nil
	for _, e := range own {
		e.Frame, e.Name = id, locate.Tidy(e.Name)
		if e.Scope != "" {
			e.Scope = id + "/" + e.Scope
		}
		if e.Holds == "" {
			whole.Elements = append(whole.Elements, e)
		} else if len(v.frames) >= maxFrames {
			whole.Cut = true
		} else if inner, err := v.read(ctx, e.Holds, e, target); err == nil { // a frame that has no document yet shows nothing
			whole.join(inner)
		}
	}
	if err == nil {
		err = ctx.Err()
	}
	return whole, err
}

func (s *survey) join(inner survey) {
	s.Elements = append(s.Elements, inner.Elements...)
	s.Text += "\n" + inner.Text
	s.Cut, s.Timers, s.Reacting = s.Cut || inner.Cut, s.Timers || inner.Timers, s.Reacting || inner.Reacting
	s.Quiet = min(s.Quiet, inner.Quiet)
}

func (v *view) worldOf(e *locate.Element) *world { return v.frames[e.Frame].world }

// loading reports whether the page waits for an answer. Polls says that those count which may be long polls.
func (v *view) loading(polls bool) (loading bool) {
	v.tab.session.locked(func() { loading = v.tab.loading(time.Time{}, polls) })
	return loading || !v.Parsed
}

// wanting reports whether the page lacks an answer that it asked for, long polls apart.
func (v *view) wanting() (wanting bool) {
	v.tab.session.locked(func() { wanting = v.tab.broke })
	return wanting || v.loading(false)
}

// still reports whether the page has stopped changing by itself.
func (v *view) still() bool {
	return !v.Timers && time.Duration(v.Quiet)*time.Millisecond >= quietFor
}
