package session

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/locate"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

const (
	lookLimit   = 10 * time.Second
	maxText     = 32 << 10
	maxControls = 500
)

// Look describes the page once it has settled. Of one that cannot be read it gives only the address.
func (s *Session) Look(ctx context.Context) (*browser.Page, error) {
	st := s.begin(&browser.DoRequest{Timeout: lookLimit})
	var seen *view
	var settled bool
	err := st.until(ctx, func(_ context.Context, v *view) error {
		seen, settled = v, !v.loading(false) && v.still()
		if st.settled(v, false) {
			return nil
		}
		return errLoading
	})
	if p := (*problem)(nil); err != nil && !errors.As(err, &p) {
		return nil, explain(err)
	}
	page := &browser.Page{Settled: settled && err == nil}
	s.locked(func() {
		for _, t := range s.tabs {
			page.URL, page.Status = t.url, t.status
			for _, r := range t.requests {
				r.update()
			}
		}
		for _, r := range s.evidence.begun {
			page.Requests = append(page.Requests, *r)
		}
		page.Effects, s.evidence.effects, s.evidence.begun = s.evidence.effects, 0, nil
	})
	if page.Unread = seen == nil; page.Unread {
		seen = &view{}
	}
	// A step's own scrolling to its control is no effect.
	if s.last.tab == seen.tab && s.last.arrival == seen.arrival && s.last.at.After(s.lookedAt) && s.last.scroll != seen.Scroll {
		page.Effects++
	}
	s.lookedAt = time.Now()
	seen.describe(page)
	return page, nil
}

func (v *view) describe(page *browser.Page) {
	page.Title, page.Text = v.Title, clip(v.Text, maxText)
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q %q", page.URL, v.Title, v.Text)
	type form struct {
		frame  string
		number int
	}
	forms := map[form]int{}
	for _, e := range v.Elements {
		fmt.Fprintf(digest, "%q %q %q %v", e.Role, e.Name, e.State, []bool{e.Checked, e.Invalid, e.Disabled, e.Hidden})
		if e.Hidden || len(page.Controls) == maxControls {
			continue
		}
		control := e.Control
		control.Target = locate.Target(v.Elements, e)
		if key := (form{e.Frame, e.Form}); e.Form > 0 {
			if forms[key] == 0 {
				forms[key] = len(forms) + 1
			}
			control.Form = forms[key]
		}
		page.Controls = append(page.Controls, control)
	}
	page.Digest = hex.EncodeToString(digest.Sum(nil)[:16])
}
