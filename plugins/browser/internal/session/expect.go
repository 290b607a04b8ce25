package session

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/locate"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

func (st *step) expect(ctx context.Context) error {
	targeted := st.Target != browser.Target{}
	if !targeted && locate.Tidy(st.Value) == "" {
		return sdk.Invalidf("value", "an expectation needs a text or a control")
	}
	return st.until(ctx, func(_ context.Context, v *view) error {
		// The browser's error page says nothing of the application.
		if err := v.astray(); err != nil {
			return err
		}
		there, reacting := st.shows(v), st.reacting(v)
		switch absent := st.Action == browser.ExpectAbsent; {
		case absent && there:
			return &problem{kind: browser.Unmet, detail: "it is on the page"}
		case absent && v.Cut:
			return &problem{kind: browser.Unmet, detail: "the page is too large to be read whole"}
		case absent && v.arrival == 0 && v.Text == "":
			return &problem{kind: browser.Unmet, detail: "no page has been opened"}
		case absent && (reacting || !st.settled(v, true)):
			return errLoading
		case absent && v.wanting():
			return &problem{kind: browser.Unmet, detail: "a request of the page has failed or has no answer, so it may be missing for that reason"}
		case absent:
			return nil
		case !there && targeted:
			return &problem{kind: browser.Unmet, detail: "no such control is on the page", seen: locate.Closest(v.Elements, st.Action, st.Target)}
		case !there:
			return &problem{kind: browser.Unmet, detail: "the text is not on the page"}
		// Text that the input has brought counts at once, since it may not stay.
		case reacting && (targeted || st.shows(st.session.last.before)):
			return errLoading
		}
		return nil
	})
}

// astray is a problem that is waited out, since an error page may yet be left.
func (v *view) astray() error {
	if p, ok := errors.AsType[*problem](v.tab.astray()); ok {
		p.final = false
		return p
	}
	return nil
}

func (st *step) shows(v *view) bool {
	if st.Target == (browser.Target{}) {
		return locate.HasWords(locate.Tidy(v.Text), st.Value)
	}
	found, fit := locate.Find(v.Elements, st.Action, st.Target)
	if st.Value != "" {
		found = slices.DeleteFunc(found, func(e *locate.Element) bool {
			return !slices.ContainsFunc(append(e.Aliases, e.Name), func(name string) bool { return locate.HasWords(name, st.Value) })
		})
	}
	return fit < locate.Part && len(found) >= max(st.Target.Nth, 1)
}

func (st *step) expectURL(ctx context.Context) error {
	want, err := url.Parse(st.Value)
	if err != nil || st.Value == "" {
		return sdk.Invalidf("value", "%q is not a path or a URL", st.Value).WithNext("Write one such as /orders/*, with a percent sign as %25.")
	}
	return st.until(ctx, func(_ context.Context, v *view) error {
		if err := v.astray(); err != nil {
			return err
		}
		if !locate.AtURL(v.URL, want) {
			return &problem{kind: browser.Unmet, detail: "the page is at another address", seen: []string{clip(v.URL, maxLine)}}
		}
		// A page that has not run its scripts may yet redirect.
		if st.reacting(v) || !v.Parsed && st.patient() {
			return errLoading
		}
		return nil
	})
}
