package project

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// A Step has one action. Its text may use {{variables}}.
type Step struct {
	Goto     string       `json:"goto,omitempty" max:"2000" doc:"A path, or a URL of the application."`
	Back     bool         `json:"back,omitzero" doc:"Go back one page."`
	Click    *Named       `json:"click,omitzero" doc:"A control, or its text."`
	Fill     *Fill        `json:"fill,omitzero" doc:"Replace a field's text."`
	Select   *Select      `json:"select,omitzero" doc:"Choose an option."`
	Check    *Named       `json:"check,omitzero" doc:"A checkbox or a radio button, or its label."`
	Uncheck  *Named       `json:"uncheck,omitzero" doc:"A checkbox, or its label."`
	Upload   *Upload      `json:"upload,omitzero" doc:"Give a file input a file of the checkout."`
	Press    string       `json:"press,omitempty" max:"40" doc:"A key, such as Enter or Control+A."`
	Expect   *Expectation `json:"expect,omitzero" doc:"What the page must show, or that text alone."`
	OpenLink *OpenLink    `json:"open_link,omitzero" doc:"Open the link in a captured message. It may be the recipient alone."`
	TypeCode *TypeCode    `json:"type_code,omitzero" doc:"Fill a field with the code in a captured message."`
	Webhook  *Delivery    `json:"webhook,omitzero" doc:"Send a signed event, which must get a 2xx."`
	As       string       `json:"as,omitempty" max:"64" doc:"Go on as this persona, in their own window."`

	Timeout Duration `json:"timeout,omitzero" doc:"How long this step waits. Default: browser.timeout."`
}

// A Control is one as a person would point it out. Each part that is given must fit.
type Control struct {
	Role  string `json:"role,omitempty" max:"40" doc:"Its ARIA role, such as button or link."`
	Label string `json:"label,omitempty" max:"500" doc:"Its label."`
	Text  string `json:"text,omitempty" max:"500" doc:"Its text."`
	Near  string `json:"near,omitempty" max:"500" doc:"Text in the row, the form or the section that it is in."`
	Nth   int    `json:"nth,omitzero" min:"1" max:"500" doc:"Which of several that fit, from 1."`
}

// Name returns its label or its text, which a browser does not tell apart.
func (c Control) Name() string { return cmp.Or(c.Label, c.Text) }

func (c Control) String() string {
	words := strings.TrimSpace(c.Role + " " + quoted("", c.Name()) + quoted(" near ", c.Near))
	if c.Nth > 0 {
		words += fmt.Sprintf(" #%d", c.Nth)
	}
	return words
}

func quoted(before, s string) string {
	if s == "" {
		return ""
	}
	return before + `"` + text.Line(s, 80) + `"`
}

// A Named is a Control that may be written as its text alone.
type Named Control

// Schema implements schema.Describer.
func (Named) Schema() *schema.Schema { return orString[Control]() }

// UnmarshalJSON implements json.Unmarshaler.
func (n *Named) UnmarshalJSON(data []byte) error { return unmarshalShort(data, &n.Text, (*Control)(n)) }

// MarshalJSON implements json.Marshaler.
func (n Named) MarshalJSON() ([]byte, error) {
	if n == (Named{Text: n.Text}) {
		return json.Marshal(n.Text)
	}
	return json.Marshal(Control(n))
}

// A Fill types into a field.
type Fill struct {
	Control

	With string `json:"with" max:"10000" doc:"What to type."`
}

// A Select chooses from a list.
type Select struct {
	Control

	Option string `json:"option" min:"1" max:"500" doc:"The option's label."`
}

// An Upload gives a file.
type Upload struct {
	Control

	File string `json:"file" min:"1" max:"1000" doc:"A file of the checkout that git does not ignore."`
}

// An Expectation holds where each part that is given does. It may be its text alone.
type Expectation struct {
	Text    string `json:"text,omitempty" max:"2000" doc:"Text that the page shows, in whole words and the same letter case."`
	URL     string `json:"url,omitempty" max:"2000" doc:"The page's path, in which * is a part of one segment."`
	Control *Named `json:"control,omitzero" doc:"A control that the page has."`
	Absent  *Named `json:"absent,omitzero" doc:"Text, or a control, that the page does not have."`
}

type expectationFields Expectation

// Schema implements schema.Describer.
func (Expectation) Schema() *schema.Schema { return orString[expectationFields]() }

// UnmarshalJSON implements json.Unmarshaler.
func (e *Expectation) UnmarshalJSON(data []byte) error {
	return unmarshalShort(data, &e.Text, (*expectationFields)(e))
}

// MarshalJSON implements json.Marshaler.
func (e Expectation) MarshalJSON() ([]byte, error) {
	if e == (Expectation{Text: e.Text}) {
		return json.Marshal(e.Text)
	}
	return json.Marshal(expectationFields(e))
}

func (e Expectation) String() string {
	parts := []string{quoted("url ", e.URL), quoted("", e.Text)}
	if e.Control != nil {
		parts = append(parts, Control(*e.Control).String())
	}
	if e.Absent != nil {
		parts = append(parts, "absent "+Control(*e.Absent).String())
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// A Mail picks out a captured message.
type Mail struct {
	To      string `json:"to" min:"1" max:"320" doc:"Its recipient: an address or a number."`
	Subject string `json:"subject,omitempty" max:"500" doc:"Text in its subject."`
}

// An OpenLink follows a link from a message. It may be the recipient alone.
type OpenLink struct {
	Mail

	Containing string `json:"containing,omitempty" max:"500" doc:"Text in the link's URL."`
}

type openLinkFields OpenLink

// Schema implements schema.Describer.
func (OpenLink) Schema() *schema.Schema { return orString[openLinkFields]() }

// UnmarshalJSON implements json.Unmarshaler.
func (o *OpenLink) UnmarshalJSON(data []byte) error {
	return unmarshalShort(data, &o.To, (*openLinkFields)(o))
}

// A TypeCode copies a one-time code from a message into a field.
type TypeCode struct {
	Control
	Mail
}

// A Delivery is an event for one of the manifest's webhooks.
type Delivery struct {
	Provider string                         `json:"provider" min:"1" max:"80" doc:"One of the manifest's webhooks."`
	Event    string                         `json:"event" min:"1" max:"100" doc:"A name from greenroom webhook list."`
	Fields   schema.Ordered[jsontext.Value] `json:"fields,omitzero" doc:"By path, what to set in the payload."`
}

// An action is one key of a Step that is set.
type action struct {
	key, words string
	// control is nil for one that has none.
	control *Control
}

func (s *Step) actions() (all []action) {
	for _, plain := range []action{{key: "goto", words: text.Line(s.Goto, 200)}, {key: "press", words: text.Line(s.Press, 40)}, {key: "as", words: text.Line(s.As, 64)}} {
		if plain.words != "" {
			all = append(all, plain)
		}
	}
	on := func(key string, c *Control, more string) { all = append(all, action{key, c.String() + more, c}) }
	for key, named := range (schema.Ordered[*Named]{{Name: "click", Value: s.Click}, {Name: "check", Value: s.Check}, {Name: "uncheck", Value: s.Uncheck}}).All() {
		if named != nil {
			on(key, (*Control)(named), "")
		}
	}
	if s.Back {
		all = append(all, action{key: "back"})
	}
	if s.Fill != nil { // what it types may be a password
		on("fill", &s.Fill.Control, "")
	}
	if s.Select != nil {
		on("select", &s.Select.Control, quoted(": ", s.Select.Option))
	}
	if s.Upload != nil {
		on("upload", &s.Upload.Control, quoted(": ", s.Upload.File))
	}
	if s.TypeCode != nil {
		on("type_code", &s.TypeCode.Control, "")
	}
	if s.Expect != nil {
		all = append(all, action{key: "expect", words: s.Expect.String()})
	}
	if s.OpenLink != nil {
		all = append(all, action{key: "open_link", words: quoted("to ", s.OpenLink.To)})
	}
	if s.Webhook != nil {
		all = append(all, action{key: "webhook", words: text.Line(s.Webhook.Provider+" "+s.Webhook.Event, 200)})
	}
	return all
}

// String says what it does, in the manifest's own words and with no variable filled in.
func (s Step) String() string {
	first := cmp.Or(s.actions()...)
	return strings.TrimSpace(first.key + " " + first.words)
}
