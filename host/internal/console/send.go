package console

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

// longestAnswer is how much of a body a page holds, in bytes.
const longestAnswer = 256 << 10

func (f valueForm) sendCard(env *project.Environment) g.Node {
	d := f.endpoint
	usual, rest := f.fields()
	field := func(label, name string, attributes ...g.Node) g.Node {
		return ui.Field(label, name, f.typed(name, ""), attributes...)
	}
	senders := []ui.Option{{Value: d.Sender, Label: "The default: " + cmp.Or(d.Sender, d.Auth)}}
	for _, name := range append(f.sendersFor(env, d.Provider), project.Anonymous) {
		senders = append(senders, ui.Option{Value: name, Label: name})
	}
	if d.Auth != project.NoAuth || len(senders) > 2 {
		usual = append(g.Group{ui.Choices("Send as", "sender", f.typed("sender", ""), senders...)}, usual...)
		rest = append(rest, field("A sender from a directory", "other"), field("Organization", "org"))
	}
	if d.Streams {
		usual = append(usual, ui.Field("Stop after this many events", "events", f.typed("events", "10"), h.Type("number"), h.Min("1"), h.Max("10000")))
	}
	return ui.Card("Request", ui.Post(endpointPath(d.ID), h.Class("stack"), usual, f.more(rest, "other", "org"),
		g.If(len(d.Overlay) > 0, h.Small(g.Text("Where you leave it empty, the endpoint's overlay gives: "+strings.Join(d.Overlay, ", ")+"."))), sendButton("Send", env)))
}

func (f valueForm) send(env *project.Environment) (*api.Response, error) {
	overrides, err := f.overrides()
	if err != nil {
		return nil, err
	}
	events, err := strconv.Atoi(cmp.Or(f.typed("events", ""), "0"))
	if err != nil {
		return nil, fault.InvalidArgument.New("the number of events is not a whole number").Then("Give one from 1 to 10000.")
	}
	return invoke[api.Response](f.request, "send_request", api.SendRequest{Environment: env.Name, Verbose: true, Request: send.Request{
		EndpointID: f.endpoint.ID, Overrides: overrides, Sender: cmp.Or(strings.TrimSpace(f.typed("other", "")), f.typed("sender", "")), Org: f.typed("org", ""), MaxEvents: events,
	}})
}

// answer sends the form, if it was posted, and shows what came.
func (f valueForm) answer(env *project.Environment) g.Node {
	if f.Method != http.MethodPost {
		return nil
	}
	out, err := f.send(env)
	if err != nil {
		return h.Div(h.Data("answer", ""), f.refusal(err))
	}
	tone, facts := ui.Good, tookText(out.DurationMs)
	if out.StatusText != "" {
		tone = ui.Bad
	}
	if out.As != nil {
		facts += " as " + cmp.Or(out.As.Sender, out.As.Provider)
	}
	var headers []ui.Fact
	for name, value := range append(out.Headers, out.Trailers...).All() {
		headers = append(headers, ui.Fact{Label: name, Value: g.Text(value)})
	}
	return ui.Card("Answer", h.Data("answer", ""),
		h.Div(h.Class("row"), ui.Badge(tone, statusLabel(out.Status, out.StatusText)), h.Span(h.Class("muted"), g.Text(facts)), runLink(out.RunID, g.Text("Open in the history"))),
		warningNotices(answerNotes(out)), answerBody(out),
		g.If(len(headers) > 0, h.Details(h.Summary(g.Text("Headers")), ui.Facts(headers...))),
		g.If(len(out.Log) > 0, ui.Code("What its hooks printed", strings.Join(out.Log, "\n"))),
	)
}

func answerNotes(out *api.Response) []string {
	notes := out.Notes
	if out.Cut != "" {
		notes = append(notes, "The answer was not read to its end: "+out.Cut+".")
	}
	for _, test := range cmp.Or(out.Tests, &store.Tests{}).Failed {
		notes = append(notes, test.Name+": "+test.Message)
	}
	return notes
}

func answerBody(out *api.Response) g.Node {
	switch body := text.Plain(out.Body); {
	case out.Binary != nil:
		return h.P(h.Class("muted"), g.Text(text.Bytes(out.Binary.Size)+" of "+cmp.Or(out.Binary.MediaType, "binary data")+"."))
	case body == "":
		return h.P(h.Class("muted"), g.Text("It has no body."))
	case len(body) > longestAnswer:
		return g.Group{ui.Code("The body", text.Prefix(body, longestAnswer)), h.Small(g.Text("The first " + text.Bytes(longestAnswer) + " of " + text.Bytes(int64(len(body))) + "."))}
	default:
		return ui.Code("The body", text.Prefix(text.LayOut(body), 4*longestAnswer))
	}
}

// statusLabel names gRPC's success, since a bare 0 reads as a failure.
func statusLabel(status int, failure string) string {
	if status == 0 && failure == "" {
		return "OK"
	}
	return strings.TrimSpace(fmt.Sprint(status, " ", text.Line(failure, 30)))
}

func runLink(id string, children ...g.Node) g.Node {
	return h.A(h.Href("history/"+url.PathEscape(id)), g.Group(children))
}
