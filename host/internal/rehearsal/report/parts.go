package report

import (
	"fmt"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/figure"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

// Findings lists some, in their order.
func Findings(all []verdict.Finding) g.Node {
	return Section("Findings", len(all), Folded(all, 8, func(some []verdict.Finding) g.Node {
		return h.Ul(h.Class("findings"), g.Map(some, func(f verdict.Finding) g.Node {
			about := strings.TrimPrefix(f.Check+" · "+string(f.Rule), " · ")
			if f.Count > 1 {
				about += fmt.Sprintf(" · ×%d", f.Count)
			}
			return h.Li(h.Div(Badge(f.Level)), h.Div(
				h.P(h.Strong(ui.Prose(f.Title))), g.If(f.Fix != "", h.P(ui.Prose(f.Fix))),
				h.P(h.Class("muted"), h.Span(h.Class("mono"), g.Text(f.Where)), h.Small(g.Text(" · "+about))),
			))
		}))
	}))
}

func checks(all []verdict.Check) g.Node {
	return Section("Checks", len(all), ui.Table("Checks", []string{"Check", "Status", "What it came to"}, g.Map(all, func(c verdict.Check) g.Node {
		return ui.Row(h.Strong(g.Text(c.Name)), Badge(c.Status), ui.Prose(c.Summary))
	})))
}

func frictions(f *verdict.Frictions) g.Node {
	if f == nil {
		return nil
	}
	return Section("Friction, which fails nothing", len(f.Items), Folded(f.Items, 20, func(some []verdict.Friction) g.Node {
		return ui.Table("Friction", []string{"Kind", "Where", "What", "Goals"}, g.Map(some, func(f verdict.Friction) g.Node {
			return ui.Row(Badge(f.Kind), g.Group{h.Code(g.Text(f.Page)), h.Div(g.Text(f.Control))}, g.Text(f.What), g.Text(strings.Join(f.Goals, ", ")))
		}))
	}))
}

// Destinations lists what the application called.
func Destinations(all []figure.Destination) g.Node {
	return Section("Outbound calls", len(all), ui.Table("Outbound calls", []string{"Decision", "Destination", "Why", "Calls#"}, g.Map(all, func(d figure.Destination) g.Node {
		return ui.Row(Badge(d.Mode), h.Code(g.Text(d.Address)), g.Text(d.Reason), ui.Number(strconv.FormatInt(d.Count, 10)))
	})))
}

func metrics(all []verdict.Metric) g.Node {
	return Section("Metrics", len(all), Folded(all, 8, func(some []verdict.Metric) g.Node {
		return ui.Table("Metrics", []string{"Metric", "Value#", "Threshold#", "Against it"}, g.Map(some, func(m verdict.Metric) g.Node {
			limit, against := "", g.Node(nil)
			if m.Threshold != nil {
				if limit, against = amount(*m.Threshold, m.Unit), ui.Badge(ui.Good, "within"); m.Value > *m.Threshold {
					against = ui.Badge(ui.Bad, "over")
				}
			}
			name, route, _ := strings.Cut(m.Name, " /")
			name = strings.TrimSuffix(strings.ReplaceAll(name, "_", " ")+" /"+route, " /")
			return ui.Row(g.Text(name), ui.Number(amount(m.Value, m.Unit)), ui.Number(limit), against)
		}))
	}))
}

func amount(value float64, unit string) string {
	if unit == "share" {
		return fmt.Sprintf("%.4g%%", 100*value)
	}
	return strconv.FormatFloat(value, 'f', -1, 64) + " " + unit
}

func evidence(all []verdict.Reference) g.Node {
	const most = 500
	return g.If(len(all) > 0, h.Details(h.Summary(g.Textf("Evidence (%d)", len(all))),
		ui.Table("Evidence", []string{"Kind", "Name", "Detail"}, g.Map(all[:min(len(all), most)], func(e verdict.Reference) g.Node {
			return ui.Row(g.Text(e.Kind), h.Code(g.Text(e.Name)), g.Text(e.Detail))
		})),
		g.If(len(all) > most, h.P(h.Class("muted"), g.Textf("These are the first %d.", most))),
	))
}
