package console

import (
	"cmp"
	"net/url"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/api/describe"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

func (r *request) described(id string) (*describe.Description, error) {
	return invoke[describe.Description](r, "describe_endpoint", api.DescribeEndpoint{EndpointID: id})
}

func showEndpoint(r *request) (*view, error) {
	d, err := r.described(r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	if path := r.URL.Query().Get("part"); path != "" {
		return showSchemaPart(r, d, path)
	}
	env, err := r.destination()
	if err != nil {
		return nil, err
	}
	if active, err := r.call.Active(); err == nil && active.Name != env.Name {
		d.URL = d.Path // the description has the active one's server, and this form goes to another
	}
	form := valueForm{request: r, endpoint: d}
	return &view{
		title: cmp.Or(d.Summary, d.ID),
		lead: g.Group{
			ui.Method(d.Method), h.Span(h.Class("mono address"), g.Text(" "+d.URL+" ")),
			g.If(!strings.HasSuffix(d.URL, d.Path), h.Span(h.Class("mono address"), g.Text(d.Path+" "))), g.If(d.Deprecated, ui.Badge(ui.Warn, "deprecated")),
		},
		actions: g.If(len(r.sendersFor(env, d.Provider)) > 0, h.A(h.Class("button"), h.Href("access?"+url.Values{"endpoint": {d.ID}}.Encode()), g.Text("Check access"))),
		body: g.Group{
			g.If(d.Description != "", h.P(h.Class("spec-text"), ui.Prose(d.Description))),
			h.Div(h.Class("columns"), form.sendCard(env), h.Div(h.Class("stack"), form.answer(env), endpointReference(d))),
		},
	}, nil
}

func showSchemaPart(r *request, d *describe.Description, path string) (*view, error) {
	part, err := invoke[describe.Part](r, "describe_endpoint", api.DescribeEndpoint{EndpointID: d.ID, Path: path})
	if err != nil {
		return nil, err
	}
	return &view{
		title: part.Path, lead: g.Group{g.Text("A part of "), h.A(h.Href(endpointPath(d.ID)), g.Text(d.ID))},
		body: ui.Card("", g.If(part.Description != "", h.P(h.Class("spec-text"), ui.Prose(part.Description))), schemaFields(d, describe.Fields(part.Path, part.Schema))),
	}, nil
}

func endpointReference(d *describe.Description) g.Node {
	var parameters []describe.Field
	for _, p := range d.Parameters {
		parameters = append(parameters, describe.Field{Name: p.Name, Type: strings.TrimSpace(describe.TypeOf(p.Schema) + " in " + p.In), About: p.Description, Required: p.Required})
	}
	for _, name := range d.OtherParameters {
		parameters = append(parameters, describe.Field{Name: name, More: "parameters." + name})
	}
	return g.Group{
		g.If(len(parameters) > 0, ui.Card("Parameters", schemaFields(d, parameters))),
		g.If(len(d.BodySchema) > 0, ui.Card("Request body", h.Small(g.Text(strings.Join(d.BodyMediaTypes, ", "))), schemaFields(d, describe.Fields("", d.BodySchema)))),
		g.If(len(d.Responses) > 0, ui.Card("Responses", g.Map(d.Responses, func(response describe.Response) g.Node {
			tone := map[string]ui.Tone{"0": ui.Good, "2": ui.Good, "3": ui.Info, "4": ui.Warn, "5": ui.Bad}[response.Status[:min(len(response.Status), 1)]]
			title := g.Group{ui.Badge(tone, response.Status), g.Text(" "), ui.Prose(response.Description)}
			if len(response.Schema) == 0 {
				return h.P(title)
			}
			return h.Details(g.If(tone == ui.Good || len(d.Responses) == 1, g.Attr("open")), h.Summary(title), schemaFields(d, describe.Fields("", response.Schema)))
		}))),
	}
}

func schemaFields(d *describe.Description, fields []describe.Field) g.Node {
	if len(fields) == 0 {
		return nil
	}
	return h.Ul(h.Class("schema"), g.Map(fields, func(f describe.Field) g.Node {
		return h.Li(
			h.Div(h.Class("row"), g.If(f.Name != "", h.Strong(h.Class("mono"), g.Text(f.Name))), h.Small(g.Text(f.Type)), g.If(f.Required, h.Small(h.Class("required"), g.Text("required"))),
				g.If(f.More != "", h.A(h.Href(endpointPath(d.ID)+"?"+url.Values{"part": {f.More}}.Encode()), g.Text("Open"), ui.Unseen(" "+f.More)))),
			g.If(f.About != "", h.P(h.Class("muted"), ui.Prose(f.About))), schemaFields(d, f.Fields),
		)
	}))
}
