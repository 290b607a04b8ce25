package console

import (
	"fmt"
	"net/url"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/api/chain"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

// A chainDrawing shows an outline. ran says that it is a run's, and so has outcomes.
type chainDrawing struct{ ran bool }

// chainFigure is a chain as a graph, beside a list that says the same.
func chainFigure(outline *chain.Outline, ran bool) g.Node {
	d := chainDrawing{ran}
	return h.Div(h.Class("flow"), ui.Graph("The chain as a graph", d.flows(outline, "end")...), ui.Card("Nodes", d.lists(outline)))
}

func (d chainDrawing) flows(outline *chain.Outline, end string) []ui.Flow {
	flows := []ui.Flow{{End: end, Repeats: end == "repeat", Boxes: d.boxes(outline.Nodes)}}
	if len(outline.Teardown) > 0 {
		flows = append(flows, ui.Flow{Title: "Teardown, however it ends", End: "end", Boxes: d.boxes(outline.Teardown)})
	}
	return flows
}

func (d chainDrawing) boxes(points []*chain.Point) (boxes []ui.Box) {
	for _, p := range points {
		box := ui.Box{Title: p.ID, Detail: p.Does, Note: string(p.Kind), Round: p.Kind == chain.KindBranch}
		if d.ran {
			box.Tone, box.Note = nodeStatus(p.Outcome)
		} else if p.When != "" {
			box.Note = "conditional"
		}
		if p.Outcome.Passes > 0 {
			box.Note += " · " + tookText(p.Outcome.DurationMs)
		}
		if p.Outcome.RunID != "" {
			box.Link = "history/" + url.PathEscape(p.Outcome.RunID)
		}
		for _, edge := range p.Edges {
			box.Arrows = append(box.Arrows, ui.Arrow{To: edge.To, Label: edge.If, Tone: map[string]ui.Tone{chain.OnFailure: ui.Bad}[edge.If]})
		}
		if p.Inner != nil {
			box.Inner = d.flows(p.Inner, map[chain.Kind]string{chain.KindLoop: "repeat", chain.KindChain: "return"}[p.Kind])
		}
		boxes = append(boxes, box)
	}
	return boxes
}

func nodeStatus(o chain.Outcome) (ui.Tone, string) {
	switch {
	case o.Passes == 0:
		return ui.Plain, "not run"
	case o.Failed > 0 && o.Passes > 1:
		return ui.Bad, fmt.Sprintf("%d of %d failed", o.Failed, o.Passes)
	case o.Failed > 0:
		return ui.Bad, "failed"
	case o.Passes > 1:
		return ui.Good, fmt.Sprintf("done ×%d", o.Passes)
	}
	return ui.Good, "done"
}

func (d chainDrawing) lists(outline *chain.Outline) g.Node {
	if outline == nil {
		return nil
	}
	return g.Group{d.list(outline.Nodes), g.If(len(outline.Teardown) > 0, g.Group{h.H3(g.Text("Teardown")), d.list(outline.Teardown)})}
}

func (d chainDrawing) list(points []*chain.Point) g.Node {
	var items g.Group
	for i, p := range points {
		o, ways := p.Outcome, waysOn(points, i)
		var sent g.Node
		if o.RunID != "" {
			label := "no answer"
			if o.HTTPStatus != nil {
				label = statusLabel(*o.HTTPStatus, "")
			}
			sent = runLink(o.RunID, ui.Unseen("The request of "+p.ID+": "), g.Text(label))
		}
		items = append(items, h.Li(
			h.Div(h.Class("row"), h.Strong(g.Text(p.ID)), g.If(d.ran, ui.Badge(nodeStatus(o))), sent, g.If(o.Passes > 0, h.Small(g.Text(tookText(o.DurationMs))))),
			h.P(h.Class("mono muted"), g.Text(p.Does)), g.If(ways != "", h.P(h.Small(g.Text(ways)))),
			g.Map(o.Messages, func(message string) g.Node { return h.P(h.Class("failure"), g.Text(message)) }), d.lists(p.Inner),
		))
	}
	return h.Ol(h.Class("schema"), items)
}

// waysOn says when a node runs and where it leads, unless that is always and to the next.
func waysOn(points []*chain.Point, i int) string {
	var ways []string
	if when := points[i].When; when != "" {
		ways = append(ways, "only when "+when)
	}
	for _, edge := range points[i].Edges {
		to := "the end"
		if edge.To < len(points) {
			to = points[edge.To].ID
		}
		if edge.If != "" || edge.To != i+1 {
			ways = append(ways, strings.TrimPrefix(edge.If+": go to "+to, ": "))
		}
	}
	return strings.Join(ways, "; ")
}
