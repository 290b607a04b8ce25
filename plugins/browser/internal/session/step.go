package session

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/cdp"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

const (
	defaultTimeout = 10 * time.Second
	// grace lets a try that began in time finish. A page that takes longer still is frozen.
	grace = 5 * time.Second
	// restless is how long a page that has loaded may keep changing before it is taken as it is.
	restless = 2 * time.Second
)

// A problem is why a step cannot be done, so far. A final one is not waited out.
type problem struct {
	kind   browser.Problem
	detail string
	seen   []string
	final  bool
}

func (p *problem) Error() string { return p.detail }

var errLoading = &problem{kind: browser.Unmet, detail: "the page did not finish loading"}

// A step is a request that is being carried out.
type step struct {
	*browser.DoRequest

	session         *Session
	began, deadline time.Time
	// loadedAt is when the page was first seen to wait for nothing.
	loadedAt time.Time
}

func (s *Session) begin(req *browser.DoRequest) *step {
	now := time.Now()
	return &step{DoRequest: req, session: s, began: now, deadline: now.Add(cmp.Or(max(req.Timeout, 0), defaultTimeout))}
}

// Do waits until a step can be done, and does it.
func (s *Session) Do(ctx context.Context, req *browser.DoRequest) (*browser.Outcome, error) {
	st := s.begin(req)
	err := st.run(ctx)
	outcome := &browser.Outcome{Took: time.Since(st.began)}
	if p := (*problem)(nil); errors.As(err, &p) {
		outcome.Problem, outcome.Detail, outcome.Seen = p.kind, p.detail, p.seen
	} else if err != nil {
		return nil, explain(err)
	}
	if t := s.front(); t != nil {
		s.locked(func() { outcome.Status = t.status })
	}
	return outcome, nil
}

func (st *step) run(ctx context.Context) error {
	if st.Target.Nth < 0 {
		return sdk.Invalidf("nth", "nth counts from 1")
	}
	switch st.Action {
	case browser.Goto:
		return st.navigate(ctx)
	case browser.Back:
		return st.back(ctx)
	case browser.Click:
		return st.work(ctx, st.click)
	case browser.Fill:
		return st.work(ctx, st.fill)
	case browser.Select:
		return st.choose(ctx)
	case browser.Check, browser.Uncheck:
		return st.check(ctx)
	case browser.Upload:
		return st.upload(ctx)
	case browser.Press:
		return st.press(ctx)
	case browser.ExpectText, browser.ExpectAbsent:
		return st.expect(ctx)
	case browser.ExpectURL:
		return st.expectURL(ctx)
	}
	return sdk.Invalidf("action", "%q is not an action", st.Action)
}

// until tries something on each new view of the page, until it has no problem or the time is up.
func (st *step) until(ctx context.Context, try func(context.Context, *view) error) error {
	return st.retry(ctx, func(ctx context.Context) error {
		// Look, which has no action, and an absence are about the whole page. So is a step that is running out of time.
		v, err := st.session.see(ctx, st.Target, st.Action == "" || st.Action == browser.ExpectAbsent || !st.patient())
		if err != nil {
			return err
		}
		return try(ctx, v)
	})
}

func (st *step) retry(ctx context.Context, try func(context.Context) error) error {
	var last *problem
	for wait := 5 * time.Millisecond; ; wait = min(2*wait, 100*time.Millisecond) {
		began := time.Now()
		trying, cancel := context.WithTimeout(ctx, max(time.Until(st.deadline), 0)+grace)
		err := try(trying)
		cancel()
		var refusal *cdp.Error
		switch {
		case err == nil || ctx.Err() != nil:
			return cmp.Or(ctx.Err(), err)
		case errors.Is(err, context.DeadlineExceeded):
			return st.session.stuck(nil)
		case errors.As(err, &last):
			if last.final || began.After(st.deadline) {
				return last
			}
		case !errors.As(err, &refusal):
			return err
		case began.After(st.deadline):
			return st.session.stuck(cmp.Or(last, errLoading))
		}
		if err := st.session.pause(ctx, wait); err != nil {
			return err
		}
	}
}

// stuck frees a window that ran out of time, so that later steps can use it, and says what held it.
func (s *Session) stuck(otherwise *problem) error {
	t := s.front()
	switch _, err := t.steady(); {
	case t == nil:
		return errLoading
	case errors.Is(err, errCrashed):
		return err
	case err != nil:
		t.send("Page.stopLoading", nil)
		s.locked(func() { clear(t.leaving) })
		return &problem{kind: browser.NoAnswer, detail: "the next page did not come in time"}
	case otherwise != nil:
		return otherwise
	}
	t.send("Runtime.terminateExecution", nil)
	return &problem{kind: browser.Frozen, detail: "a script of the page does not yield"}
}

// patient is true for the first three quarters of the step's time, in which it holds out for a page at rest.
func (st *step) patient() bool { return time.Since(st.began) < st.deadline.Sub(st.began)*3/4 }

// settled reports whether there is no more reason to wait for the page.
func (st *step) settled(v *view, polls bool) bool {
	if v.loading(polls) {
		return v.Parsed && !st.patient()
	}
	if st.loadedAt.IsZero() {
		st.loadedAt = time.Now()
	}
	return v.still() || time.Since(st.loadedAt) > restless || !st.patient()
}

// An input is the last thing that a step did to a page.
type input struct {
	at      time.Time
	tab     *tab
	arrival int
	scroll  int
	// before is the page as it was. It is nil once the page has reacted, and where no reaction is waited for.
	before *view
}

// reacting reports whether the page that took the last input still has requests or timers from it, and so may be about to go.
func (st *step) reacting(v *view) bool {
	last := &st.session.last
	var loading bool
	st.session.locked(func() { loading = v.tab.loading(last.at, false) })
	if last.tab != v.tab || last.arrival != v.arrival || !st.patient() || !loading && (!v.Reacting || time.Since(st.began) > restless) {
		last.before = nil
	}
	return last.before != nil
}
