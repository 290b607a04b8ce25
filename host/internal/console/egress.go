package console

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/egress"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/report"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

func showEgress(r *request) (*view, error) {
	firewall, err := invoke[rehearsal.Firewall](r, "inspect_egress_firewall", rehearsal.InspectEgress{})
	if err != nil {
		return nil, err
	}
	calls := ui.Empty("No environment is running", ui.Prose("Run `greenroom up`. Each call that the application makes to the outside then appears here."))
	if t := firewall.Traffic; t != nil {
		slices.SortStableFunc(t.Recent, func(a, b egress.Decision) int { return b.At.Compare(a.At) })
		calls = g.Group{
			g.If(t.TotalHosts == 0, ui.Empty("The application has called nothing", g.Text("Use it, and each call to the outside appears here with what became of it."))),
			report.Findings(firewall.Findings.Items),
			report.Section("Latest decisions", len(t.Recent), ui.Table("Latest decisions", []string{"Decision", "Request", "Why", "When"}, g.Map(t.Recent, decisionRow))),
			report.Destinations(t.Destinations()),
		}
	}
	return &view{
		title: "Egress", lead: g.Text("What this branch's application tried to reach, and what the gateway did about it."),
		body: ui.Live("egress", calls, egressRules(firewall.Policy)),
	}, nil
}

func decisionRow(d egress.Decision) g.Node {
	return ui.Row(report.Badge(d.Mode), g.Group{ui.Method(d.Method), h.Code(g.Text(" " + d.Address() + d.Path))}, g.Text(egress.Because(d.Rule, string(d.Reason))), ui.When(d.At))
}

func egressRules(policy egress.Policy) g.Node {
	var rows g.Group
	for i, rule := range policy.Rules {
		if rule.Port != 0 {
			rule.Host += ":" + strconv.Itoa(rule.Port)
		}
		only := cmp.Or(strings.Join(slices.Concat(rule.Methods, rule.Paths), " "), "all")
		rows = append(rows, ui.Row(g.Text(strconv.Itoa(i+1)), h.Code(g.Text(rule.Host)), g.Text(only), report.Badge(rule.Mode)))
	}
	rows = append(rows, ui.Row(nil, g.Text("Anything else"), nil, report.Badge(policy.Default)))
	return report.Section("The manifest's rules", len(rows), ui.Table("Rules", []string{"Rule", "Host", "Requests", "Mode"}, rows))
}
