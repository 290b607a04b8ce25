package console

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/report"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

func stageRoutes() []route {
	return []route{
		{"GET /environments", listStages},
		{"POST /environments/extend", extendStage},
		{"POST /environments/teardown", teardownStage},
		{"GET /egress", showEgress},
	}
}

func listStages(r *request) (*view, error) {
	all, err := invoke[rehearsal.Environments](r, "inspect_environments", rehearsal.InspectEnvironments{Scope: "machine"})
	if err != nil {
		return nil, err
	}
	var own, others g.Group
	for _, e := range all.Environments {
		if e.Owner == environment.ThisBranch {
			own = append(own, ownStage(r, e))
		} else {
			others = append(others, stageCard(e, nil, nil))
		}
	}
	if len(own) == 0 {
		own = g.Group{ui.Empty("Nothing runs for "+all.Branch, ui.Prose("Run `greenroom up`, or ask an agent to start the environment."))}
	}
	return &view{
		title: "Environments", lead: g.Text("The application, sealed, on a branch of the golden. Each ends by itself when it expires."),
		body: g.Group{
			g.If(r.FormValue("capped") == "true", ui.Notice(ui.Warn, ui.Prose("That is less than you asked for, since `runtime.max_ttl` allows no more."))),
			g.Map(all.Unobserved, func(why string) g.Node { return ui.Notice(ui.Warn, g.Text("A runtime could not be asked. "+why)) }),
			own, report.Section("Elsewhere on this machine", len(others), others),
		},
	}, nil
}

// ownStage also compares what runs with the checkout, which only this branch's can be.
func ownStage(r *request, e environment.Listed) g.Node {
	if e.State != "running" {
		return stageCard(e, nil, nil)
	}
	extend := ui.Post("environments/extend", h.Class("filters"),
		ui.Choices("Keep it for another", "hours", "4", ui.Option{Value: "1", Label: "hour"}, ui.Option{Value: "4", Label: "4 hours"}, ui.Option{Value: "24", Label: "day"}),
		ui.Button(ui.Plain, "Extend"))
	described, err := invoke[rehearsal.Described](r, "describe_environment", rehearsal.Here{})
	if err != nil {
		return stageCard(e, ui.Notice(ui.Warn, g.Text(fault.From(err).Detail)), extend)
	}
	if described.Description != nil && len(described.Services) > 0 {
		e.Services = described.Services
	}
	return stageCard(e, g.Map(described.Findings.Items, func(f verdict.Finding) g.Node {
		return ui.Notice(ui.Warn, report.Advice(f.Title+". "+f.Fix))
	}), extend)
}

func stageCard(e environment.Listed, notices, extend g.Node) g.Node {
	expires, err := time.Parse(time.RFC3339, e.ExpiresAt)
	behind := slices.ContainsFunc(e.Services, func(s environment.Service) bool { return s.OutOfDate })
	return h.Article(h.Class("card"),
		h.Div(h.Class("row"), h.H2(g.Text(cmp.Or(e.Branch, e.ID))), report.Badge(e.State), g.If(behind, ui.Badge(ui.Warn, "out of date")), g.If(e.InUse, ui.Badge(ui.Plain, "in use"))),
		notices,
		ui.Facts(
			ui.Fact{Label: "Project", Value: g.If(e.Project != "", g.Text(e.Project))}, ui.Fact{Label: "Folder", Value: g.If(e.Dir != "", h.Code(g.Text(e.Dir)))},
			ui.Fact{Label: "Runtime", Value: g.Text(e.Runtime)}, ui.Fact{Label: "Expires", Value: g.If(err == nil, ui.When(expires))},
		),
		g.If(len(e.Services) > 0, ui.Table("Services", []string{"Service", "Kind", "Status", "Address"}, g.Map(e.Services, serviceRow))),
		extend,
		h.Details(h.Summary(g.Text("Tear it down")), ui.Post("environments/teardown", h.Class("row"), ui.Hidden("id", e.ID),
			ui.Button(ui.Bad, "Tear down"), h.Span(h.Class("muted"), g.Text("Its services, logs, captured messages and database go for good.")))),
	)
}

func serviceRow(s environment.Service) g.Node {
	status := g.Group{report.Badge(s.Status), g.If(s.OutOfDate, h.Small(g.Text(" out of date")))}
	if s.ExitCode != nil {
		status = append(status, h.Small(g.Textf(" with %d", *s.ExitCode)))
	}
	return ui.Row(h.Strong(g.Text(s.Name)), g.Text(string(s.Kind)), status, h.Code(g.Text(s.URL)))
}

func extendStage(r *request) (*view, error) {
	if r.call.Barred != nil { // the manifest says how long is allowed
		return nil, r.call.Barred
	}
	hours, _ := strconv.Atoi(r.PostFormValue("hours")) // the tool refuses 0
	out, err := invoke[rehearsal.Extended](r, "extend_environment_lifetime", rehearsal.Extend{Hours: float64(hours)})
	if err != nil {
		return nil, err
	}
	return goTo("environments?capped=" + strconv.FormatBool(out.Capped))
}

func teardownStage(r *request) (*view, error) {
	result, err := rehearsal.TeardownByID(r.Context(), r.call, r.PostFormValue("id"))
	if err != nil {
		return nil, err
	}
	if result.Native == "pass" {
		return goTo("environments")
	}
	return &view{title: "Environments", body: report.Page(result, nil)}, nil
}
