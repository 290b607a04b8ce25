package console

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/api/matrix"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

// An accessForm asks who can call the endpoints that the page's link names.
type accessForm struct {
	*request

	env       *project.Environment
	endpoints []valueForm
	senders   []string
}

func accessRoutes() []route {
	return []route{{"GET /access", showAccess}, {"POST /access", showAccess}}
}

func newAccessForm(r *request) (f *accessForm, err error) {
	const mostEndpoints = 100
	f = &accessForm{request: r, senders: []string{project.Anonymous}}
	if f.env, err = r.destination(); err != nil {
		return nil, err
	}
	ids := withoutRepeats(r.URL.Query()["endpoint"])
	if len(ids) > mostEndpoints {
		return nil, fault.ArgumentTooLarge.New("that is %d endpoints, and the limit is %d", len(ids), mostEndpoints).Then("Choose fewer at a time.")
	}
	for i, id := range ids {
		d, err := r.described(id)
		if err != nil {
			return nil, err
		}
		f.endpoints = append(f.endpoints, valueForm{r, d, fmt.Sprint(i, ".")})
		f.senders = append(f.senders, r.sendersFor(f.env, d.Provider)...)
	}
	f.senders = withoutRepeats(append(f.senders, strings.Fields(strings.ReplaceAll(r.URL.Query().Get("others"), ",", " "))...))
	return f, nil
}

func showAccess(r *request) (*view, error) {
	v := &view{title: "Access", lead: g.Text("Send each endpoint as each sender, and see who gets through.")}
	f, err := newAccessForm(r)
	if err != nil {
		return nil, err
	}
	if len(f.env.Auth) == 0 {
		v.body = ui.Empty("There is nobody to send as", ui.Prose("Add `auth` with some `senders` to `greenroom.yaml`, and give a provider that `auth`."))
		return v, nil
	}
	chooser, err := f.chooser()
	var result g.Node
	if r.Method == http.MethodPost {
		if out, err := f.check(); err != nil {
			result = r.refusal(err)
		} else {
			result = accessMatrix(out)
		}
	}
	v.body = g.Group{result, chooser, g.Iff(len(f.endpoints) > 0, f.question)}
	return v, err
}

func checkbox(name, value string, checked bool, label ...g.Node) g.Node {
	return h.Label(h.Class("check"), h.Input(h.Type("checkbox"), h.Name(name), h.Value(value), g.If(checked, h.Checked())), g.Group(label))
}

// chooser lists the endpoints that are chosen, and then others that match the search.
func (f *accessForm) chooser() (g.Node, error) {
	const size = 15
	found, err := f.foundEndpoints(size)
	if err != nil {
		return nil, err
	}
	var chosen []string
	var rows g.Group
	row := func(id, method, path, summary string, checked bool) {
		rows = append(rows, checkbox("endpoint", id, checked, ui.Method(method), h.Span(h.Class("mono address"), g.Text(path)), h.Small(g.Text(summary))))
	}
	for _, e := range f.endpoints {
		chosen = append(chosen, e.endpoint.ID)
		row(e.endpoint.ID, e.endpoint.Method, e.endpoint.Path, e.endpoint.Summary, true)
	}
	for _, e := range found.Endpoints {
		if !slices.Contains(chosen, e.ID) {
			row(e.ID, e.Method, e.Path, e.Summary, false)
		}
	}
	query := f.URL.Query()
	open := len(chosen) == 0 || query.Has("q") && !query.Has("chosen")
	return h.Details(h.Class("card"), g.If(open, g.Attr("open")), h.Summary(h.Strong(g.Text("Endpoints")), h.Small(g.Textf(" %d chosen", len(chosen)))),
		h.Form(h.Class("stack"), h.Action("access"), h.Div(h.Class("filters"), f.endpointSearch(), ui.Button(ui.Plain, "Search")), warningNotices(found.Warnings),
			h.Div(h.Class("checks"), rows), g.If(found.Total == 0, h.P(h.Class("muted"), g.Text("No endpoint matches. Try fewer words."))), f.turnPages(size, found.Total),
			ui.Field("Senders that the manifest does not list", "others", query.Get("others"), h.Placeholder("id, id/org")),
			h.Div(ui.Button(ui.Good, "Use these", h.Name("chosen"), h.Value("1"))),
		)), nil
}

// sends reports whether a sender is a column. Anonymous always is.
func (f *accessForm) sends(sender string) bool {
	return f.Method != http.MethodPost || sender == project.Anonymous || slices.Contains(f.PostForm["sender"], sender)
}

func (f *accessForm) question() g.Node {
	link := url.Values{"endpoint": f.URL.Query()["endpoint"], "others": f.URL.Query()["others"]}
	allowed := g.Map(f.endpoints, func(e valueForm) g.Node {
		cells := g.Map(f.senders, func(sender string) g.Node {
			return checkbox(e.prefix+"allowed", sender, slices.Contains(f.PostForm[e.prefix+"allowed"], sender), ui.Unseen(sender+" may call "+e.endpoint.ID))
		})
		return ui.Row(append(g.Group{h.Span(h.Class("mono"), g.Text(e.endpoint.ID))}, cells...)...)
	})
	return ui.Post("access?"+link.Encode(), h.Class("stack"),
		ui.Card("Senders", h.Div(h.Class("row"), g.Map(f.senders[1:], func(sender string) g.Node { return checkbox("sender", sender, f.sends(sender), g.Text(sender)) }),
			h.Small(g.Text("Each endpoint is also sent anonymously.")))),
		ui.Card("Who should get through", h.Small(g.Text("Anyone else who does is a finding. With nobody ticked, only tenants that get the same body are.")),
			ui.Table("Who should get through", append([]string{"Endpoint"}, f.senders...), allowed)),
		h.Div(h.Class("columns"), g.Map(f.endpoints, func(e valueForm) g.Node {
			usual, rest := e.fields()
			return ui.Card("", h.H2(ui.Method(e.endpoint.Method), g.Text(" "+e.endpoint.Path)), usual, e.more(rest))
		})),
		h.P(h.Class("muted"), g.Text("Writes are really sent, once for each sender.")), sendButton("Check access", f.env),
	)
}

func (f *accessForm) check() (*matrix.Matrix, error) {
	in, allowed := api.CheckAccess{Environment: f.env.Name}, &matrix.Allowed{}
	unsent := func(sender string) bool { return !f.sends(sender) }
	in.Senders = slices.DeleteFunc(slices.Clone(f.senders), unsent)
	for _, e := range f.endpoints {
		overrides, err := e.overrides()
		if err != nil {
			failure := *fault.From(err)
			failure.Detail = "for " + e.endpoint.ID + ", " + failure.Detail
			return nil, &failure
		}
		written, _ := text.Marshal(overrides) // it was read from JSON and text
		in.EndpointIDs, in.Overrides = append(in.EndpointIDs, e.endpoint.ID), in.Overrides.With(e.endpoint.ID, written)
		if ticked := f.PostForm[e.prefix+"allowed"]; len(ticked) > 0 {
			in.Allowed, allowed.ByEndpoint = allowed, append(allowed.ByEndpoint, schema.Entry[[]string]{Name: e.endpoint.ID, Value: slices.DeleteFunc(slices.Clone(ticked), unsent)})
		}
	}
	return invoke[matrix.Matrix](f.request, "check_access", in)
}
