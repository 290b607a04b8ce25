package console

import (
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/api/matrix"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

// accessMatrix shows what each sender got, and then what that means.
func accessMatrix(out *matrix.Matrix) g.Node {
	tone := ui.Good
	for _, finding := range out.Findings {
		if tone != ui.Bad {
			tone, _ = accessRule(finding.Rule)
		}
	}
	grid := g.Map(out.Endpoints, func(e matrix.Endpoint) g.Node {
		cells := g.Map(out.Senders, func(sender string) g.Node { return accessCell(out, e, sender) })
		return ui.Row(append(g.Group{h.A(h.Class("mono"), h.Href(endpointPath(e.ID)), g.Text(e.ID))}, cells...)...)
	})
	findings := g.Map(out.Findings, func(f matrix.Finding) g.Node {
		return ui.Row(ui.Badge(accessRule(f.Rule)), h.Span(h.Class("mono"), g.Text(f.EndpointID)), g.Text(text.List(f.Senders)), ui.Prose(strings.NewReplacer("allowed does not list them", "are not ticked", "allowed lists them", "They are ticked", "its overrides", "its values").Replace(f.Detail)))
	})
	return g.Group{
		ui.Notice(tone, ui.Prose(out.Summary)), ui.Table("What each sender got", append([]string{"Endpoint"}, out.Senders...), grid),
		g.If(len(findings) > 0, ui.Table("Findings", []string{"Finding", "Endpoint", "Senders", "Why"}, findings)),
	}
}

func accessRule(rule matrix.Rule) (ui.Tone, string) {
	words := map[matrix.Rule]string{matrix.UnexpectedAccess: "should be refused", matrix.SameBody: "same body", matrix.UnexpectedRefusal: "should get through"}[rule]
	if words == "" {
		return ui.Warn, string(rule)
	}
	return ui.Bad, words
}

func accessCell(out *matrix.Matrix, e matrix.Endpoint, sender string) g.Node {
	result, _ := e.Results.Get(sender)
	var marks g.Group
	var worst ui.Tone
	for _, finding := range out.Findings {
		if finding.EndpointID == e.ID && slices.Contains(finding.Senders, sender) {
			tone, words := accessRule(finding.Rule)
			if marks = append(marks, h.Strong(g.Text(words))); worst != ui.Bad {
				worst = tone
			}
		}
	}
	status := h.Small(g.Text("no answer"))
	if result.Status != nil {
		status = runLink(result.RunID, g.Text(statusLabel(*result.Status, result.StatusText)))
	}
	return g.Group{h.Class("cell " + string(worst)), status, marks, g.If(result.Error != "", h.Small(g.Text(result.Error)))}
}
