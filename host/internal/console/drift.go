package console

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

func driftRoutes() []route { return []route{{"GET /drift", showDrift}, {"POST /drift", dismissDrift}} }

func dismissDrift(r *request) (*view, error) {
	_, err := api.DropDrift(r.call, []string{r.PostFormValue("finding")}, (*store.Tx).DismissDrift)
	if fault.NotFound.Is(err) {
		err = fault.From(err).Then("Open Drift again to see those that are left.")
	}
	if err != nil {
		return nil, err
	}
	query := r.URL.Query()
	query.Set("dismissed", "1")
	return goTo("drift?" + query.Encode())
}

func showDrift(r *request) (*view, error) {
	query := r.URL.Query()
	found, err := invoke[api.Drift](r, "get_drift", api.GetDrift{Provider: query.Get("provider"), Kind: query.Get("kind"), Page: api.Page{Limit: rowsPerPage, Offset: r.skipped()}})
	if err != nil {
		return nil, err
	}
	list := ui.Table("Drift", []string{"Endpoint", "Status", "What differed", "Times#", "Last seen", "Action"}, g.Map(found.Findings, func(f api.DriftFinding) g.Node {
		path := h.Span(h.Class("mono"), g.Text(f.Path))
		if f.EndpointID != "" {
			path = h.A(h.Href(endpointPath(f.EndpointID)), path)
		}
		return ui.Row(g.Group{ui.Method(f.Method), g.Text(" "), path}, ui.Status(f.Status), g.Text(f.Words()), ui.Number(strconv.Itoa(f.Count)), runLink(f.RunID, ui.When(f.At)),
			ui.Post("drift?"+query.Encode(), ui.Button(ui.Plain, "Dismiss", h.Name("finding"), h.Value(f.ID), h.Aria("label", "Dismiss: "+f.Words()))))
	}))
	if len(found.Findings) == 0 {
		list = ui.Empty("No drift found", g.Text("Each answer is held to its spec as it comes. Send some requests, and what differs appears here."))
	}
	kinds := ui.Choices("Kind", "kind", query.Get("kind"), ui.Option{Label: "All"},
		ui.Option{Value: store.TypeMismatch, Label: "Wrong type"}, ui.Option{Value: store.MissingRequired, Label: "Missing field"},
		ui.Option{Value: store.UndocumentedField, Label: "Undocumented field"}, ui.Option{Value: store.UndeclaredStatus, Label: "Undeclared status"})
	return &view{
		title: "Drift", lead: g.Text("Where real answers differed from their spec, newest first."),
		body: g.Group{
			g.If(query.Has("dismissed"), ui.Notice(ui.Info, ui.Prose("Dismissed for good. `greenroom drift restore` lets dismissed findings come back."))),
			g.If(found.Total > 0 || len(query) > 0, ui.Filters("drift", r.providerChoices(), kinds, ui.Button(ui.Plain, "Show"))), list, r.turnPages(rowsPerPage, found.Total),
		},
	}, nil
}
