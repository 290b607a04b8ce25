//go:build acceptance

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/chrome"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest"
)

type (
	step   = browser.DoRequest
	target = browser.Target
)

// A rig is a running browser.
type rig struct {
	browser.Plugin

	process *plugintest.Plugin
	id      string
}

func launch(t *testing.T, env ...string) *rig {
	t.Helper()
	program, err := chrome.Find("")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	process := plugintest.Start(t, append(env, "PATH="+os.Getenv("PATH"))...)
	r := &rig{Plugin: process.Browser(), process: process}
	launched, err := r.Launch(t.Context(), &browser.LaunchRequest{Program: program})
	if err != nil {
		t.Fatal(err)
	}
	r.id = launched.ID
	return r
}

// site serves pages by their paths, and hands other paths to the handlers.
func site(t *testing.T, pages map[string]string, handlers map[string]http.HandlerFunc) browser.Site {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page, ok := pages[r.URL.Path]; ok {
			_, _ = io.WriteString(w, "<!doctype html><meta charset=utf-8>"+page)
		} else if handler := handlers[r.URL.Path]; handler != nil {
			handler(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return browser.Site{Hosts: []string{"app.test:80", "app.test:443", "other.test:80"}, Address: server.Listener.Addr().String()}
}

// A window is a session in a test.
type window struct {
	*rig

	t       *testing.T
	session string
}

func (r *rig) open(t *testing.T, sites ...browser.Site) *window {
	t.Helper()
	s, err := r.Open(t.Context(), &browser.OpenRequest{Browser: r.id, Sites: sites})
	if err != nil {
		t.Fatal(err)
	}
	return &window{rig: r, t: t, session: s.ID}
}

func (w *window) try(s step, timeout time.Duration) *browser.Outcome {
	w.t.Helper()
	s.Session, s.Timeout = w.session, timeout
	outcome, err := w.Do(w.t.Context(), &s)
	if err != nil {
		w.t.Fatalf("%s %+v %q: %v", s.Action, s.Target, s.Value, err)
	}
	return outcome
}

func (w *window) do(steps ...step) {
	w.t.Helper()
	for _, s := range steps {
		if got := w.try(s, 30*time.Second); got.Problem != "" {
			w.t.Fatalf("%s %+v %q: %+v\nThe page says: %s", s.Action, s.Target, s.Value, got, w.look().Text)
		}
	}
}

// fails takes a step that has no time to wait, and so is for a page that has settled.
func (w *window) fails(s step, want browser.Problem) *browser.Outcome {
	w.t.Helper()
	got := w.try(s, time.Millisecond)
	if got.Problem != want {
		w.t.Errorf("%s %+v %q: got %+v, want %s", s.Action, s.Target, s.Value, got, want)
	}
	return got
}

func (w *window) look() *browser.Page {
	w.t.Helper()
	page, err := w.Look(w.t.Context(), &browser.LookRequest{Session: w.session})
	if err != nil {
		w.t.Fatal(err)
	}
	return page
}

func (w *window) close(screenshot bool) *browser.Record {
	w.t.Helper()
	record, err := w.Close(w.t.Context(), &browser.CloseRequest{Session: w.session, Screenshot: screenshot})
	if err != nil {
		w.t.Fatal(err)
	}
	return record
}

func visit(url string) step {
	if strings.HasPrefix(url, "/") {
		url = "http://app.test" + url
	}
	return step{Action: browser.Goto, Value: url}
}

func on(action browser.Action, name, value string) step {
	return step{Action: action, Target: target{Name: name}, Value: value}
}

func click(name string) step       { return on(browser.Click, name, "") }
func fill(name, value string) step { return on(browser.Fill, name, value) }
func says(text string) step        { return step{Action: browser.ExpectText, Value: text} }
func lacks(text string) step       { return step{Action: browser.ExpectAbsent, Value: text} }
func isAt(url string) step         { return step{Action: browser.ExpectURL, Value: url} }

// TestInChromium's parts share one browser, which is slow to start.
func TestInChromium(t *testing.T) {
	r := launch(t)
	for name, test := range map[string]func(*testing.T, *rig){
		"every kind of field is worked":                      everyField,
		"controls are found as a person would":               finding,
		"each control that Look lists leads back to itself":  looking,
		"steps wait for the page that they are about":        waiting,
		"nothing that a page opens hangs a step":             interruptions,
		"a page that never answers or yields is told so":     hangs,
		"the Sites are reached, with their own headers":      reaching,
		"nothing else is reached, and the tries are counted": containment,
	} {
		t.Run(name, func(t *testing.T) { test(t, r) })
	}
	if _, err := r.Quit(t.Context(), &browser.QuitRequest{Browser: r.id}); err != nil {
		t.Error(err)
	}
}
