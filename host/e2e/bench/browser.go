package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
	"github.com/greenroom-dev/greenroom/proto/sdk/launch"
)

const signUpPage = `<form method=post action=/account>
<label>Email <input name=email type=email></label> <label>Password <input name=password type=password></label>
<label>Plan <select name=plan><option>Free<option>Team</select></label> <label><input name=terms type=checkbox required> Terms</label>
<button>Create account</button></form>`

func signUpSite() *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "<!doctype html><title>Shop</title>", map[string]string{
			"/":       "<a href=/join>Sign up</a>",
			"/join":   signUpPage,
			"/orders": "No orders yet",
			"/account": html.EscapeString(r.FormValue("email")+" is on "+r.FormValue("plan")) +
				` <button onclick="fetch('/orders').then((r) => r.text()).then((text) => out.innerHTML = text)">Orders</button><p id=out></p>`,
		}[r.URL.Path])
	}))
}

func signUpSteps(url string) []browser.DoRequest {
	on := func(action browser.Action, role, name, value string) browser.DoRequest {
		return browser.DoRequest{Action: action, Target: browser.Target{Role: role, Name: name}, Value: value, Timeout: time.Minute}
	}
	return []browser.DoRequest{
		on(browser.Goto, "", "", url),
		on(browser.Click, "link", "Sign up", ""),
		on(browser.Fill, "textbox", "Email", "ann@example.test"),
		on(browser.Fill, "textbox", "Password", "correct horse"),
		on(browser.Select, "combobox", "Plan", "Team"),
		on(browser.Check, "checkbox", "Terms", ""),
		on(browser.Click, "button", "Create account", ""),
		on(browser.ExpectText, "", "", "ann@example.test is on Team"),
		on(browser.Click, "button", "Orders", ""),
		on(browser.ExpectText, "", "", "No orders yet"),
	}
}

func (b *bench) measureBrowser(ctx context.Context) ([]row, error) {
	site := signUpSite()
	defer site.Close()
	steps, took := signUpSteps(site.URL), samples{}
	// This run is not timed. It finds the browser, and brings it into memory for both.
	program, err := b.ourWorkflow(ctx, site, steps)
	if err != nil {
		return nil, err
	}
	ours := func() error {
		return took.time("ours", func() error { _, err := b.ourWorkflow(ctx, site, steps); return err })
	}
	peer := func() error {
		own, err := b.peerWorkflow(ctx, program, steps)
		took.add("peer", milliseconds(own))
		return err
	}
	for turn := range b.starts {
		for _, run := range rotated([]func() error{ours, peer}, turn) {
			if err := run(); err != nil {
				return nil, err
			}
		}
	}
	return []row{{
		name: "a ten-step workflow, launch to quit", unit: "ms", ours: took.median("ours"), peer: took.median("peer"), mode: "playwright-core",
		target: "the peer's", limit: took.median("peer"), note: "Greenroom's counts its plugin's start; the peer's leaves out Node's start and its own loading.",
	}}, nil
}

func (b *bench) ourWorkflow(ctx context.Context, site *httptest.Server, steps []browser.DoRequest) (program string, err error) {
	process, err := launch.Start(ctx, launch.Options{Path: filepath.Join(b.bin, "greenroom-plugin-browser"), Env: os.Environ(), Output: os.Stderr})
	if err != nil {
		return "", err
	}
	defer process.Stop()
	plugin := browser.NewClient(process.Conn)
	launched, err := plugin.Launch(ctx, &browser.LaunchRequest{})
	if err != nil {
		return "", err
	}
	address := site.Listener.Addr().String()
	session, err := plugin.Open(ctx, &browser.OpenRequest{Browser: launched.ID, Sites: []browser.Site{{Hosts: []string{address}, Address: address}}})
	if err != nil {
		return "", err
	}
	for _, step := range steps {
		step.Session = session.ID
		if outcome, err := plugin.Do(ctx, &step); err != nil {
			return "", err
		} else if outcome.Problem != "" {
			return "", fmt.Errorf("%s %s: %s", step.Action, step.Target.Name, outcome.Detail)
		}
	}
	_, errClose := plugin.Close(ctx, &browser.CloseRequest{Session: session.ID})
	_, errQuit := plugin.Quit(ctx, &browser.QuitRequest{Browser: launched.ID})
	return launched.Program, errors.Join(errClose, errQuit)
}

// peerWorkflow returns the time that the peer gives for itself.
func (b *bench) peerWorkflow(ctx context.Context, program string, steps []browser.DoRequest) (time.Duration, error) {
	text, err := json.Marshal(steps)
	if err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(ctx, "node", filepath.Join(b.node, "workflow.js"), program, string(text))
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("running playwright-core: %w", err)
	}
	return time.ParseDuration(strings.TrimSpace(string(out)))
}
