package explore

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

const origin = "http://site.test"

func link(name, to string) browser.Control {
	if strings.HasPrefix(to, "/") {
		to = origin + to
	}
	return browser.Control{Target: browser.Target{Role: "link", Name: name}, Link: to}
}

func nav(name, to string) browser.Control {
	c := link(name, to)
	c.Landmark = "navigation"
	return c
}

func button(name string) browser.Control {
	return browser.Control{Target: browser.Target{Role: "button", Name: name}}
}

func submit(name string) browser.Control {
	return browser.Control{Target: browser.Target{Role: "button", Name: name}, Form: 1, Submits: true}
}

func field(name, kind string) browser.Control {
	return browser.Control{Target: browser.Target{Role: "textbox", Name: name}, Type: kind, Form: 1, Required: true}
}

func page(text string, controls ...browser.Control) browser.Page {
	return browser.Page{Title: text, Text: text, Status: 200, Controls: controls}
}

// A site is a Window on pages that are data, for tests of decisions. Real pages are in e2e/acceptance.
type site struct {
	pages map[string]browser.Page
	// on says, by a control's name or a link's path, where it really leads. "" stays.
	on    map[string]func() string
	took  map[string]time.Duration
	inbox map[string]Mail

	at       string
	typed    map[string]string
	requests []browser.Request
	done     []string
}

func to(path string) func() string { return func() string { return path } }

func (s *site) load(method, path string) {
	if redirect := s.on[path]; redirect != nil {
		path = redirect()
	}
	s.at, s.typed = path, map[string]string{}
	s.requests = append(s.requests, browser.Request{Method: method, URL: origin + path, Status: 200, Took: s.took[path]})
}

func (s *site) Do(_ context.Context, step project.Step) (browser.Problem, error) {
	switch s.done = append(s.done, step.String()); {
	case step.Goto != "":
		s.load("GET", strings.TrimPrefix(step.Goto, origin))
	case step.OpenLink != nil:
		s.load("GET", "/mailed")
	case step.Fill != nil:
		s.typed[step.Fill.Label] = step.Fill.With
	case step.TypeCode != nil:
		s.typed[step.TypeCode.Label] = "the code"
	case step.Click != nil:
		at := slices.IndexFunc(s.pages[s.at].Controls, func(c browser.Control) bool { return controlOf(c) == project.Control(*step.Click) })
		if at < 0 {
			return browser.NotFound, nil
		}
		if c := s.pages[s.at].Controls[at]; c.Link != "" {
			s.load("GET", strings.TrimPrefix(c.Link, origin))
		} else if does := s.on[c.Target.Name]; does != nil {
			s.load("POST", does())
		}
	}
	return "", nil
}

func (s *site) Look(context.Context) (*browser.Page, error) {
	p, found := s.pages[s.at]
	if !found {
		p = browser.Page{Status: 404, Text: "Not found", Controls: []browser.Control{nav("Home", "/")}}
	}
	p.Controls = slices.Clone(p.Controls)
	for i, c := range p.Controls {
		p.Controls[i].Filled = s.typed[c.Target.Name] != ""
	}
	p.URL, p.Settled, p.Digest, p.Requests, s.requests = origin+s.at, true, fmt.Sprint(s.at, p.Text, p.Controls), s.requests, nil
	return &p, nil
}

func (s *site) Mail(_ context.Context, to string, _ time.Duration) (Mail, error) {
	defer delete(s.inbox, to)
	return s.inbox[to], nil
}

func (*site) Inside(address string) bool { return strings.HasPrefix(address, origin+"/") }

// pursue runs in a bubble, where the explorer's patience takes no time.
func (s *site) pursue(t *testing.T, seed uint64, goal project.Goal) (a *attempt) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		result, err := Pursue(t.Context(), s, Ranker{Seed: seed}, goal, "")
		if err != nil {
			t.Fatal(err)
		}
		a = &attempt{Result: result, name: "it", goal: goal, redact: func(s string) string { return s }}
	})
	return a
}

func frictionsOf(a *attempt, veiled bool) (lines []string) {
	for _, f := range reportOf([]*attempt{a}, 1, veiled).Frictions {
		lines = append(lines, fmt.Sprintf("%s %s: %s %s", f.Kind, f.Page, f.Control, f.What))
	}
	return lines
}

func stepsOf(w project.Workflow) string {
	var all []string
	for _, step := range w.Steps {
		all = append(all, step.String())
	}
	return strings.Join(all, "; ")
}

// store has a hundred products, a sign-in form in the way of the checkout, and much that is beside the point.
func store() *site {
	menu := []browser.Control{
		nav("Home", "/"), nav("Cart", "/cart"), nav("About", "/about"), nav("Order history", "/history"), nav("Sign out", "/logout"), nav("Blog", "https://blog.test/"),
	}
	with := func(text string, controls ...browser.Control) browser.Page {
		return page(text, slices.Concat(menu, controls)...)
	}
	s, known := &site{inbox: map[string]Mail{}}, false
	s.pages = map[string]browser.Page{
		"/about": with("About", link("Terms", "/terms.pdf")), "/history": with("No orders", button("Delete account")), "/cart": with("Your cart is empty"),
		"/login":    with("Sign in", field("Email", "email"), field("Password", "password"), submit("Sign in"), link("Register", "/join")),
		"/join":     with("Join", field("Email", "email"), field("Password", "password"), submit("Join")),
		"/sent":     with("Check your inbox"),
		"/checkout": with("Checkout", field("Street", "text"), submit("Pay")),
		"/thanks":   with("Thank you"),
	}
	var products []browser.Control
	for i := range 100 {
		name := fmt.Sprintf("%c%c", 'a'+i/10, 'k'+i%10)
		products = append(products, link("Mug "+name, "/products/"+name))
		s.pages["/products/"+name] = with("Mug "+name, button("Add to cart"))
	}
	s.pages["/"] = with("Mugs", products...)
	s.on = map[string]func() string{
		"Add to cart": func() string { s.pages["/cart"] = with("One mug", link("Checkout", "/checkout")); return "/cart" },
		"/checkout":   func() string { return map[bool]string{true: "/checkout", false: "/login"}[known] },
		"Sign in": func() string {
			s.pages["/login"] = page("Sign in: wrong password", s.pages["/login"].Controls...)
			return "/login"
		},
		"Join":    func() string { s.inbox[s.typed["Email"]] = Mail{Link: true}; return "/sent" },
		"/mailed": func() string { known = true; return "/" },
		"Pay":     to("/thanks"),
	}
	return s
}
