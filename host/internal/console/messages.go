package console

import (
	"cmp"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/message"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/report"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

// mostMessages is as many as one read gives. A recipient narrows it to older ones.
const mostMessages = 100

func messageRoutes() []route {
	return []route{{"GET /messages", listMessages}, {"GET /messages/{id}", showMessage}, {"GET /messages/{id}/html", serveMessage}}
}

// messagePath keeps the recipient that the list was narrowed to.
func messagePath(r *request, m message.Message, rest string) string {
	return strings.TrimSuffix("messages/"+strconv.FormatInt(m.ID, 10)+rest+"?"+url.Values{"to": {r.FormValue("to")}}.Encode(), "?to=")
}

func listMessages(r *request) (*view, error) {
	v := &view{title: "Messages", lead: g.Text("The mail, SMS and chat that this branch's application tried to send. None was delivered.")}
	out, err := invoke[rehearsal.Messages](r, "read_captured_messages", rehearsal.ReadMessages{To: r.FormValue("to"), Limit: mostMessages})
	if fault.NotRunning.Is(err) {
		v.body = ui.Live("messages", ui.Empty("No environment is running", ui.Prose("Run `greenroom up`. What the application sends through a `capture` rule then appears here.")))
		return v, nil
	} else if err != nil {
		return nil, err
	}
	list := report.Folded(out.Messages, 25, func(some []message.Message) g.Node {
		return ui.Table("Messages", []string{"Subject", "To", "Code", "By", "When"}, g.Map(some, func(m message.Message) g.Node {
			return ui.Row(h.A(h.Href(messagePath(r, m, "")), g.Text(cmp.Or(m.Subject, "(no subject)"))),
				g.Text(strings.Join(m.To, ", ")), h.Code(g.Text(m.Code)), g.Text(m.Channel+", "+m.Provider), ui.When(m.At))
		}))
	})
	if !out.Found {
		list = ui.Empty("No message", report.Advice(out.Next))
	}
	v.body = g.Group{
		ui.Filters("messages", ui.Field("Recipient", "to", r.FormValue("to"), h.Type("search")), ui.Button(ui.Plain, "Search")),
		ui.Live("messages", list, g.If(out.Truncated, h.P(h.Class("muted"), g.Textf("These are the newest %d of %d. Search for a recipient to see older ones.", len(out.Messages), out.Total)))),
	}
	return v, nil
}

func askedMessage(r *request) (*message.Message, error) {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64) // no message has 0
	out, err := invoke[rehearsal.Messages](r, "read_captured_messages", rehearsal.ReadMessages{To: r.FormValue("to"), After: max(id, 1) - 1, Limit: mostMessages, IncludeBody: true})
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(out.Messages, func(m message.Message) bool { return m.ID == id }); i >= 0 {
		return &out.Messages[i], nil
	}
	return nil, fault.InvalidArgument.New("that message is not among the newest %d", mostMessages).Then("Search for its recipient under Messages.")
}

func showMessage(r *request) (*view, error) {
	m, err := askedMessage(r)
	if err != nil {
		return nil, err
	}
	fact := func(label string, values ...string) ui.Fact {
		joined := strings.TrimSpace(strings.Join(values, "\n"))
		return ui.Fact{Label: label, Value: g.If(joined != "", g.Text(joined))}
	}
	facts := []ui.Fact{fact("From", m.From), fact("To", m.To...), fact("Code", append([]string{m.Code}, m.OtherCodes...)...)}
	for _, link := range append([]message.Link{m.Link}, m.OtherLinks...) {
		facts = append(facts, fact("Link", link.URL), fact("From this machine", link.Outside))
	}
	link := cmp.Or(m.Outside, m.URL)
	return &view{
		title: cmp.Or(m.Subject, "(no subject)"), lead: g.Group{g.Text(m.Channel + " by " + m.Provider + " · "), ui.When(m.At)},
		actions: g.Group{g.If(m.Code != "", ui.Copy("Copy the code", m.Code)), g.If(link != "", ui.Copy("Copy the link", link))},
		body: g.Group{
			ui.Card("", ui.Facts(append(facts, fact("Attachments", m.AttachmentNames...))...)),
			report.Section("Text", len(m.Body), ui.Code("Its text", m.Body)),
			report.Section("HTML, with nothing loaded", len(m.HTML), h.IFrame(h.Class("mail"), h.Title("Its HTML"), g.Attr("sandbox", ""), h.Src(messagePath(r, *m, "/html")))),
		},
	}, nil
}

// serveMessage gives the application's own markup. Its policy sandboxes it even where it is opened outside the frame.
func serveMessage(r *request) (*view, error) {
	m, err := askedMessage(r)
	if err != nil {
		return nil, err
	}
	return &view{file: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'")
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("X-DNS-Prefetch-Control", "off")
		_, _ = io.WriteString(w, m.HTML) // the tab may have been closed
	}}, nil
}
