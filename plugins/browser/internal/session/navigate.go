package session

import (
	"context"
	"errors"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/cdp"
	"github.com/greenroom-dev/greenroom/plugins/browser/internal/proxy"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

func outside(url string) error {
	return &problem{kind: browser.Outside, detail: "the address is outside the rehearsal", seen: []string{clip(url, maxLine)}, final: true}
}

func (st *step) navigate(ctx context.Context) error {
	s := st.session
	if !s.proxy.Serves(st.Value) || !strings.HasPrefix(strings.ToLower(st.Value), "http") {
		if host := proxy.Host(st.Value); host != "" {
			s.locked(func() { s.evidence.refuse(host) })
		}
		return outside(st.Value)
	}
	if err := st.finishLast(ctx); err != nil {
		return err
	}
	var refusal *cdp.Error
	err := st.retry(ctx, func(ctx context.Context) error {
		t := s.front()
		if t == nil {
			return errMoved
		}
		err := t.send("Page.navigate", cdp.Args{"url": st.Value}).Wait(ctx, nil)
		if errors.As(err, &refusal) && strings.Contains(refusal.Message, "invalid URL") {
			return outside(st.Value)
		}
		return err
	})
	if err != nil {
		return err
	}
	return st.arrive(ctx, true)
}

// finishLast lets the page finish what the last input began, which leaving it would cancel.
func (st *step) finishLast(ctx context.Context) error {
	if st.session.last.before == nil {
		return nil
	}
	err := st.until(ctx, func(_ context.Context, v *view) error {
		if st.reacting(v) {
			return errLoading
		}
		return nil
	})
	st.deadline = st.session.begin(st.DoRequest).deadline
	if p := (*problem)(nil); errors.As(err, &p) {
		return nil
	}
	return err
}

func (st *step) back(ctx context.Context) error {
	if err := st.finishLast(ctx); err != nil {
		return err
	}
	var left *tab
	var entry int
	err := st.retry(ctx, func(ctx context.Context) error {
		t := st.session.front()
		if _, err := t.steady(); err != nil {
			return err
		}
		var history struct {
			CurrentIndex int
			Entries      []struct {
				ID  int
				URL string
			}
		}
		if left != nil && t != left {
			return nil
		} else if err := t.send("Page.getNavigationHistory", nil).Wait(ctx, &history); err != nil {
			return err
		}
		at := history.CurrentIndex
		var popup bool
		st.session.locked(func() { popup = len(st.session.tabs) > 1 })
		switch {
		case left != nil && (history.Entries[at].ID != entry || t.documents() != st.session.last.arrival):
			return nil
		case left != nil:
			return errMoved
		case at > 0 && history.Entries[at-1].URL != "about:blank":
			t.send("Page.navigateToHistoryEntry", cdp.Args{"entryId": history.Entries[at-1].ID})
		case popup:
			st.session.Browser.conn.Send("", "Target.closeTarget", cdp.Args{"targetId": t.main})
		default:
			return &problem{kind: browser.Unusable, detail: "there is no page to go back to", final: true}
		}
		left, entry, st.session.last = t, history.Entries[at].ID, input{arrival: t.documents()}
		return errMoved
	})
	if err != nil {
		return err
	}
	return st.arrive(ctx, true)
}

func (t *tab) documents() (count int) {
	t.session.locked(func() { count = t.arrivals })
	return count
}

// arrive waits for any page that is on its way, and says if that is none of a Site's. It need not have loaded: the next step waits for that.
func (st *step) arrive(ctx context.Context, moved bool) error {
	return st.retry(ctx, func(context.Context) error {
		t := st.session.front()
		arrival, err := t.steady()
		if last := st.session.last; err != nil || !moved && last.tab == t && last.arrival == arrival {
			return err
		}
		return t.astray()
	})
}

func (t *tab) astray() (err error) {
	t.session.locked(func() {
		if proxy.Host(t.url) != "" && !t.session.proxy.Serves(t.url) {
			err = outside(t.url)
		} else if t.failed {
			err = &problem{kind: browser.NoAnswer, detail: "the service gave no answer", seen: []string{clip(t.url, maxLine)}, final: true}
		}
	})
	return err
}
