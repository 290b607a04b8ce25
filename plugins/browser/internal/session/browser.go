// Package session works the windows of a running browser, one step at a time.
package session

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/cdp"
	"github.com/greenroom-dev/greenroom/plugins/browser/internal/chrome"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// startLimit is for starting the browser, and for opening a window.
const startLimit = time.Minute

// A Browser passes each event to the session that it is about.
type Browser struct {
	Program, Version string

	process *chrome.Process
	conn    *cdp.Conn

	// mu guards all that events change, in its sessions and their tabs too.
	mu sync.Mutex
	// sessions are by their browser context, and tabs by their protocol session.
	sessions map[string]*Session
	tabs     map[string]*tab
}

// Launch starts the program, or the machine's browser where that is "".
func Launch(ctx context.Context, program string) (*Browser, error) {
	program, err := chrome.Find(program)
	if err != nil {
		return nil, err
	}
	process, err := chrome.Start(program)
	if err != nil {
		return nil, err
	}
	b := &Browser{Program: program, process: process, conn: cdp.New(process.Calls), sessions: map[string]*Session{}, tabs: map[string]*tab{}}
	go b.conn.Listen(process.Replies, b.handle)
	starting, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	// Each new window waits until it has been set up.
	attach := b.conn.Send("", "Target.setAutoAttach", cdp.Args{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": []cdp.Args{{"type": "page"}}})
	var version struct{ Product string }
	if err := errors.Join(b.conn.Send("", "Browser.getVersion", nil).Wait(starting, &version), attach.Wait(starting, nil)); err != nil {
		_ = process.Stop()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, process.Failure()
	}
	b.Version = version.Product[strings.IndexByte(version.Product, '/')+1:]
	return b, nil
}

// Quit ends it with all its sessions.
func (b *Browser) Quit() error {
	b.mu.Lock()
	for _, s := range b.sessions {
		s.proxy.Close()
	}
	b.mu.Unlock()
	return b.process.Stop()
}

func (b *Browser) handle(e cdp.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if t := b.tabs[e.Session]; t != nil {
		if t.handle(e) || t.handleNetwork(e) {
			t.session.wake()
		}
		return
	}
	switch e.Method {
	case "Target.attachedToTarget":
		on(e, b.attached)
	case "Target.detachedFromTarget":
		on(e, func(p struct{ SessionID string }) {
			if t := b.tabs[p.SessionID]; t != nil {
				delete(b.tabs, t.id)
				t.session.forget(t)
			}
			b.conn.Abandon(p.SessionID)
		})
	case "Browser.downloadWillBegin":
		on(e, func(p struct{ FrameID, SuggestedFilename string }) {
			for _, t := range b.tabs {
				if t.main == p.FrameID || t.worlds[p.FrameID] != nil {
					t.downloaded(p.SuggestedFilename)
				}
			}
		})
	}
}

type attachment struct {
	SessionID  string
	TargetInfo struct{ TargetID, BrowserContextID string }
}

func (b *Browser) attached(p attachment) {
	switch s := b.sessions[p.TargetInfo.BrowserContextID]; {
	case s == nil:
		b.conn.Send(p.SessionID, "Runtime.runIfWaitingForDebugger", nil)
	case len(s.tabs) >= maxTabs:
		b.conn.Send(p.SessionID, "Runtime.runIfWaitingForDebugger", nil)
		b.conn.Send("", "Target.closeTarget", cdp.Args{"targetId": p.TargetInfo.TargetID})
	default:
		b.tabs[p.SessionID] = s.adopt(p.SessionID, p.TargetInfo.TargetID)
	}
}

// on calls a handler with an event's parameters.
func on[P any](e cdp.Event, handle func(P)) {
	var params P
	if json.Unmarshal(e.Params, &params) == nil {
		handle(params)
	}
}

var errCrashed = errors.New("the page crashed")

// explain gives the next step for a browser that could not do its part.
func explain(err error) error {
	const next = "Run it again. If it recurs, give the machine more memory (in a container, a larger /dev/shm too), or update the browser."
	var known *sdk.Error
	switch {
	case err == nil || errors.As(err, &known) || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, cdp.ErrClosed):
		return sdk.Unavailablef("the browser crashed or was killed").WithNext(next)
	case errors.Is(err, errCrashed):
		return sdk.Unavailablef("the browser's tab crashed or was killed").WithNext(next)
	case errors.Is(err, context.DeadlineExceeded):
		return sdk.Unavailablef("the browser did not answer in time").WithNext(next)
	}
	return sdk.Unavailablef("the browser failed: %.200s", err).WithNext(next)
}
