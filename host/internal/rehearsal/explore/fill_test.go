package explore

import (
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

func TestAFormIsFilled(t *testing.T) {
	is := func(role, name string, c browser.Control) browser.Control {
		c.Target = browser.Target{Role: role, Name: name}
		return c
	}
	f := filler{given: schema.Ordered[string]{{Name: "card holder", Value: "{{holder}}"}}, chosen: map[int]string{0: "not this", 1: "{{apiKey}}"}}
	steps := f.fill([]browser.Control{
		field("Card holder *", "text"), field("{{secret}}", "text"), field("Email address", "text"), field("ZIP code", "number"), field("How many", "number"),
		is("textbox", "Yours", browser.Control{Autocomplete: "shipping tel"}),
		is("textbox", "Promo code", browser.Control{}), is("textbox", "Note", browser.Control{}), is("spinbutton", "Quantity", browser.Control{Required: true, Filled: true}),
		is("combobox", "Size", browser.Control{Required: true, Options: []string{"", "Choose one", "Small"}}),
		is("radio", "Post", browser.Control{Field: "by"}), is("radio", "Courier", browser.Control{Field: "by"}),
		is("checkbox", "I agree", browser.Control{}), is("checkbox", "Newsletter", browser.Control{}),
	})
	var got []string
	for _, step := range steps {
		written, _ := text.Marshal(step)
		got = append(got, string(written))
	}
	const want = `{"fill":{"role":"textbox","label":"Card holder *","with":"{{holder}}"}}
{"fill":{"role":"textbox","label":"\\{{secret}}","with":"\\{{apiKey}}"}}
{"fill":{"role":"textbox","label":"Email address","with":"robin{{unique}}@example.com"}}
{"fill":{"role":"textbox","label":"ZIP code","with":"94107"}}
{"fill":{"role":"textbox","label":"How many","with":"1"}}
{"fill":{"role":"textbox","label":"Yours","with":"2025550142"}}
{"select":{"role":"combobox","label":"Size","option":"Small"}}
{"check":{"role":"radio","label":"Post"}}
{"check":{"role":"checkbox","label":"I agree"}}`
	if strings.Join(got, "\n") != want {
		t.Error(strings.Join(got, "\n"))
	}
}

func TestUntilIsWholeWords(t *testing.T) {
	for page, want := range map[string]bool{"Thank\n you!": true, "Thank your dog. Thank you": true, "Thank your dog": false, "thank you": false, "": false} {
		if shows(page, "Thank you") != want {
			t.Errorf("%q", page)
		}
	}
}

func TestPathTemplates(t *testing.T) {
	a := atlas{}
	a.learn(&browser.Page{Controls: []browser.Control{link("Order", "/buy/mug"), link("Order", "/buy/hat"), link("Order", "/buy/pen"), link("A", "/help/a"), link("B", "/help/b")}})
	for path, want := range map[string]string{
		"": "/", "/buy/cap/?a=1": "/buy/{id}", "/buy/new": "/buy/new", "/help/a": "/help/a", "/v2/orders/7#top": "/v2/orders/{id}", "/u/a@b.test": "/u/{id}", "/#/orders/9f3a?x": "/#/orders/{id}",
	} {
		if got := a.template(origin + path); got != want {
			t.Errorf("%s: %s", path, got)
		}
	}
}
