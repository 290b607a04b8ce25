package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

func historyRoutes() []route {
	return []route{{"GET /history", showHistory}, {"GET /history/diff", showRunDiff}, {"GET /history/{id}", showStoredRun}}
}

func showHistory(r *request) (*view, error) {
	filter := store.RunFilter{
		Text: r.FormValue("q"), Method: r.FormValue("method"), Status: r.FormValue("status"),
		Provider: r.FormValue("provider"), Environment: r.FormValue("environment"), Source: r.FormValue("source"),
	}
	v := &view{title: "History", lead: g.Text("Every request that was sent from this checkout, newest first.")}
	return v, r.call.Store.View(func(tx *store.Tx) error {
		sessions, err := tx.BrowseSessions(store.Window{Limit: 30})
		if id := r.FormValue("session"); err == nil && id != "" {
			filter.Session, err = findSession(r, tx, id)
		}
		if err != nil {
			return err
		}
		found, err := tx.BrowseRuns(filter, r.window(50))
		v.body = g.Group{historyFilters(r, sessions.Rows), historyList(found, filter != store.RunFilter{}), windowLinks(r, found)}
		return err
	})
}

func historyFilters(r *request, sessions []*store.Session) g.Node {
	// choices offers what the address asks for too, which may be an old session or a gRPC method.
	choices := func(label, name string, options []ui.Option) g.Node {
		chosen := r.FormValue(name)
		options = slices.Insert(options, 0, ui.Option{Label: "Any"})
		if !slices.ContainsFunc(options, func(o ui.Option) bool { return o.Value == chosen }) {
			options = append(options, ui.Option{Value: chosen, Label: chosen})
		}
		return ui.Choices(label, name, chosen, options...)
	}
	named := func(names ...string) (options []ui.Option) {
		for _, name := range names {
			options = append(options, ui.Option{Value: name, Label: name})
		}
		return options
	}
	var titles []ui.Option
	for _, s := range sessions {
		titles = append(titles, ui.Option{Value: s.ID, Label: text.Line(s.Title, 24) + " (" + s.ID + ")"})
	}
	return ui.Filters("history", h.ID("history-filters"),
		ui.Field("Search", "q", r.FormValue("q"), h.Type("search"), h.Placeholder("URL or endpoint")),
		choices("Method", "method", named(http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete)),
		choices("Status", "status", append(named("2xx", "3xx", "4xx", "5xx"), ui.Option{Value: "failed", Label: "Failed"}, ui.Option{Value: "none", Label: "No answer"})),
		choices("Provider", "provider", named(r.call.Providers.Names()...)),
		choices("Environment", "environment", named(r.call.Environments.Names()...)),
		choices("Session", "session", titles),
		choices("Source", "source", named("mcp", "cli", "console")),
		ui.Button(ui.Plain, "Filter"),
	)
}

func historyList(found store.Found[store.Run], filtered bool) g.Node {
	switch {
	case len(found.Rows) > 0:
		return h.Form(h.Class("stack"), h.Action("history/diff"),
			ui.Table("Runs", []string{"Run", "Status", "Request", "Took#", "Environment", "From", "When"}, g.Map(found.Rows, historyRow)),
			h.Div(h.Class("row compare"), ui.Button(ui.Plain, "Compare"), h.Small(g.Text("Tick two runs to see how their answers differ."))),
		)
	case found.Short:
		return ui.Empty("No recent run matches", g.Text("Look further back, or change the filters."))
	case filtered:
		return ui.Empty("No run matches", g.Text("Change the filters, or "), h.A(h.Href("history"), g.Text("clear them")), g.Text("."))
	}
	return ui.Empty("No runs", g.Text("Ask an agent to call your API, or send a request from "), h.A(h.Href("endpoints"), g.Text("Endpoints")), g.Text("."))
}

func historyRow(run *store.Run) g.Node {
	return ui.Row(
		h.Label(h.Class("tick"), h.Input(h.Type("checkbox"), h.Name("run"), h.Value(run.ID)), g.Text(run.ID)),
		storedStatus(run),
		g.Group{
			h.Class("request"), ui.Method(run.Method), g.Text(" "),
			h.A(h.Class("mono"), h.Href("history/"+url.PathEscape(run.ID)), g.Text(text.Line(cmp.Or(run.Path, "/"), 120))),
		},
		ui.Number(tookText(run.DurationMs)), g.Text(run.Environment), h.Small(g.Text(run.SourceDetail)), ui.When(run.At),
	)
}

// storedStatus names a failure whose number does not show it.
func storedStatus(run *store.Run) g.Node {
	switch {
	case run.Status == nil:
		return ui.Badge(ui.Bad, "no answer")
	case run.Failed && *run.Status < http.StatusBadRequest:
		return ui.Badge(ui.Bad, text.Line(storedStatusText(run), 30))
	case run.Tests != nil && len(run.Tests.Failed) > 0:
		return g.Group{ui.Status(*run.Status), g.Text(" "), ui.Badge(ui.Bad, text.Count(len(run.Tests.Failed), "check")+" failed")}
	}
	return ui.Status(*run.Status)
}
