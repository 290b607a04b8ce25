//go:build acceptance

package main

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// slowly takes long enough that a step which did not wait would see the page before it.
func slowly(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(300 * time.Millisecond)
		_, _ = io.WriteString(w, text)
	}
}

func never(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func waiting(t *testing.T, r *rig) { //nolint:thelper // a subtest
	w := r.open(t, site(t, map[string]string{
		"/": `Welcome <form method=post action=/redirect><button>Post</button></form>
			<button onclick="fetch('/slow', {method: 'POST'}).then(() => location = '/end')">Fetch</button>
			<button onclick="setTimeout(() => location = '/end', 300)">Later</button>
			<button onclick="history.pushState(0, '', '/orders/7?tab=a')">Route</button>`,
		"/end":    "Welcome back",
		"/broken": `Shell<script>fetch("/failing")</script>`,
		"/late":   `<script>fetch('/slow').then((r) => r.text()).then((text) => document.body.append(text))</script><body>`,
		"/clock":  `Ticking <b id=b></b><script>(function tick() { b.textContent = Date.now(); setTimeout(tick, 20) })()</script><img src=/never>`,
	}, map[string]http.HandlerFunc{
		"/slow": slowly("Loaded"), "/never": never,
		"/failing": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
		"/redirect": func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(300 * time.Millisecond)
			http.Redirect(w, r, "/end", http.StatusSeeOther)
		},
		"/endless": func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, "<!doctype html><p>Begun</p>"+strings.Repeat(" ", 2000))
			_ = http.NewResponseController(w).Flush()
			never(w, r)
		},
	}))
	defer w.close(false)
	w.fails(lacks("Error"), browser.Unmet)
	w.do(visit("/"))
	for _, button := range []string{"Post", "Fetch", "Later"} {
		w.do(click(button), says("Welcome"))
		if got := w.try(isAt("/end"), time.Millisecond); got.Problem != "" {
			t.Fatalf("after %s, the page that was being left met an expectation: %+v", button, got)
		}
		w.do(step{Action: browser.Back}, isAt("/"))
	}
	w.do(click("Route"), isAt("/orders/*"), step{Action: browser.Back}, isAt("/"), visit("/late"), lacks("Error"))
	if got := w.try(says("Loaded"), time.Millisecond); got.Problem != "" {
		t.Errorf("an absence held before the page had loaded: %+v", got)
	}
	w.do(visit("/endless"), says("Begun"))
	w.fails(lacks("Error"), browser.Unmet)
	w.do(visit("/broken"), says("Shell"))
	w.fails(lacks("Error"), browser.Unmet)
	w.do(visit("/clock"), lacks("Error"))
}

func interruptions(t *testing.T, r *rig) { //nolint:thelper // a subtest
	w := r.open(t, site(t, map[string]string{
		"/": `Home <button onclick="alert('Hi'); print(); this.textContent = confirm('Sure?') + prompt('Name', 'x')">Ask</button>
			<a href=/popup target=_blank>Tab</a> <button onclick="window.open('/popup', 'p', 'width=300')">Popup</button>
			<a href=/file>Get</a> <a href=/file target=_blank>Get apart</a> <a href="mailto:a@app.test">Mail</a> <input type=file aria-label=Pick> <a href=/private>Private</a>
			<script>onbeforeunload = (e) => { if (window.guarded) e.preventDefault() }; console.error('Oops', 7, 'x'.repeat(1e6)); null.x</script>
			<button onclick="guarded = true">Guard</button>`,
		"/popup": `Apart <button onclick=window.close()>Done</button>`,
	}, map[string]http.HandlerFunc{
		"/file": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", "attachment; filename=a.csv")
		},
		"/private": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("WWW-Authenticate", `Basic realm="x"`)
			http.Error(w, "Who are you?", http.StatusUnauthorized)
		},
	}))
	w.do(visit("/"), click("Ask"), says("truex"), click("Tab"), isAt("/popup"), click("Done"), says("Home"),
		click("Popup"), says("Apart"), step{Action: browser.Back}, says("Home"),
		click("Get"), click("Get apart"), click("Pick"), click("Guard"), click("Private"), says("Who are you?"), visit("/"), click("Mail"), click("Ask"), says("truex"))
	got := w.close(true)
	if !slices.Equal(got.Dialogs[:4], []string{"Hi", "Sure?", "Name", "beforeunload"}) || !slices.Equal(got.Downloads, []string{"a.csv", "a.csv"}) {
		t.Errorf("the dialogs are %q, and the downloads %q", got.Dialogs, got.Downloads)
	}
	if len(got.Console) != 4 || !strings.HasPrefix(got.Console[0], "Oops 7 x") || len(got.Console[0]) > 1000 || !strings.Contains(got.Console[1], "TypeError") {
		t.Errorf("the console has %.100q", got.Console)
	}
	if len(got.Failed) != 1 || got.Failed[0].Status != 401 || got.Refused != nil || !bytes.HasPrefix(got.Screenshot, []byte("\x89PNG")) {
		t.Errorf("failed: %v, refused: %v, and a screenshot of %d bytes", got.Failed, got.Refused, len(got.Screenshot))
	}
}

func hangs(t *testing.T, r *rig) { //nolint:thelper // a subtest
	w := r.open(t, site(t, map[string]string{"/": `<a href=/never>Wait</a><button onclick="for (;;);">Spin</button>`}, map[string]http.HandlerFunc{
		"/never": never,
		"/drop":  func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	}))
	defer w.close(false)
	if got := w.try(visit("/drop"), time.Minute); got.Problem != browser.NoAnswer || got.Status != 0 {
		t.Errorf("a dropped connection gave %+v", got)
	}
	w.do(visit("/"), lacks("Error"))
	w.fails(click("Wait"), browser.NoAnswer)
	w.do(says("Spin"))
	w.fails(click("Spin"), browser.Frozen)
	w.do(visit("/"), says("Spin"))
}
