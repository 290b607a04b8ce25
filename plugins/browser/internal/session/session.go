package session

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/cdp"
	"github.com/greenroom-dev/greenroom/plugins/browser/internal/proxy"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

const maxTabs = 20

// A Session is a browser context, which has its own cookies, storage, cache and proxy.
type Session struct {
	Browser *Browser

	context       string
	proxy         *proxy.Proxy
	width, height int
	changed       chan struct{}

	// Events change these, under the Browser's lock. The last tab is the one in front.
	tabs []*tab
	// announced is when a page asked for a window that has not come yet.
	announced time.Time
	evidence  evidence

	// Only calls use these.
	last     input
	lookedAt time.Time
}

// Open starts a session with one blank window.
func (b *Browser) Open(ctx context.Context, req *browser.OpenRequest) (*Session, error) {
	if min(req.Width, req.Height) < 0 || max(req.Width, req.Height) > 8192 {
		return nil, sdk.Invalidf("width", "a window's width and height are at most 8192")
	}
	way, err := proxy.Start(req.Sites)
	if err != nil {
		return nil, err
	}
	s := &Session{Browser: b, proxy: way, width: cmp.Or(req.Width, 1280), height: cmp.Or(req.Height, 800), changed: make(chan struct{}, 1)}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	if err := s.open(ctx, req.Sites); err != nil {
		s.Close(ctx, false)
		return nil, explain(err)
	}
	return s, nil
}

func (s *Session) open(ctx context.Context, sites []browser.Site) error {
	b := s.Browser
	var made struct{ BrowserContextID string }
	// Without the bypass list, loopback and link-local addresses would go round the proxy.
	if err := b.conn.Send("", "Target.createBrowserContext", cdp.Args{"proxyServer": "http://" + s.proxy.Address, "proxyBypassList": "<-loopback>"}).Wait(ctx, &made); err != nil {
		return err
	}
	s.context = made.BrowserContextID
	s.locked(func() { b.sessions[s.context] = s })
	err := cdp.WaitAll(ctx,
		b.conn.Send("", "Browser.setDownloadBehavior", cdp.Args{"browserContextId": s.context, "behavior": "deny", "eventsEnabled": true}),
		b.conn.Send("", "Target.createTarget", cdp.Args{"browserContextId": s.context, "url": "about:blank"}))
	if err != nil {
		return err
	}
	if jar := cookies(sites); jar != nil {
		if err := b.conn.Send("", "Storage.setCookies", cdp.Args{"browserContextId": s.context, "cookies": jar}).Wait(ctx, nil); err != nil {
			return err
		}
	}
	for s.front() == nil {
		if err := s.pause(ctx, time.Second); err != nil {
			return err
		}
	}
	return cdp.WaitAll(ctx, s.front().setUp...)
}

func cookies(sites []browser.Site) (jar []cdp.Args) {
	for _, site := range sites {
		for _, host := range site.Hosts {
			for name, value := range site.Cookies {
				// One from https is not sent over http, and one with these prefixes is taken from nowhere else.
				scheme := "http://"
				if strings.HasPrefix(name, "__Host-") || strings.HasPrefix(name, "__Secure-") {
					scheme = "https://"
				}
				jar = append(jar, cdp.Args{"name": name, "value": value, "url": scheme + host, "path": "/"})
			}
		}
	}
	return jar
}

// Close gives the evidence even of a browser that has crashed.
func (s *Session) Close(ctx context.Context, screenshot bool) *browser.Record {
	_ = s.begin(&browser.DoRequest{}).finishLast(ctx)
	var shot struct{ Data []byte }
	if t := s.front(); t != nil && screenshot {
		t.send("Page.stopLoading", nil)
		taking, cancel := context.WithTimeout(ctx, 10*time.Second)
		_ = t.send("Page.captureScreenshot", cdp.Args{"optimizeForSpeed": true}).Wait(taking, &shot)
		cancel()
	}
	s.proxy.Close()
	var record browser.Record
	s.locked(func() {
		delete(s.Browser.sessions, s.context)
		record = s.evidence.record(s.proxy.Refused())
	})
	s.Browser.conn.Send("", "Target.disposeBrowserContext", cdp.Args{"browserContextId": s.context})
	record.Screenshot = shot.Data
	return &record
}

func (s *Session) locked(do func()) {
	s.Browser.mu.Lock()
	defer s.Browser.mu.Unlock()
	do()
}

func (s *Session) front() (t *tab) {
	s.locked(func() {
		if len(s.tabs) > 0 {
			t = s.tabs[len(s.tabs)-1]
		}
	})
	return t
}

// forget takes a closed window away. A person whose last one has closed opens another.
func (s *Session) forget(t *tab) {
	s.tabs = slices.DeleteFunc(s.tabs, func(other *tab) bool { return other == t })
	s.evidence.effects++
	if len(s.tabs) == 0 && s.Browser.sessions[s.context] != nil {
		s.Browser.conn.Send("", "Target.createTarget", cdp.Args{"browserContextId": s.context, "url": "about:blank"})
	}
	s.wake()
}

func (s *Session) wake() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// pause waits for the browser's next event. A page changes without one too, so there is a limit.
func (s *Session) pause(ctx context.Context, limit time.Duration) error {
	select {
	case <-s.changed:
	case <-time.After(limit):
	case <-s.Browser.conn.Closed():
		return cdp.ErrClosed
	case <-ctx.Done():
	}
	return ctx.Err()
}
