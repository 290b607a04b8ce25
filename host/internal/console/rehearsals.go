package console

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/report"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/run"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

func rehearsalRoutes() []route {
	return []route{
		{"GET /rehearsals", listRehearsals},
		{"GET /rehearsals/{id}", showRehearsal},
		{"GET /rehearsals/{id}/screenshots/{name}", serveScreenshot},
		{"POST /rehearsals/cancel", cancelRehearsal},
	}
}

func rehearsalPath(id string) string { return "rehearsals/" + url.PathEscape(id) }

// rehearsalTitle says what a run is of.
func rehearsalTitle(tool string) string {
	return cmp.Or(map[string]string{
		"ci": "The whole change", "rehearse_change": "The whole change", "rehearse_migration_safety": "Migrations", "run_load_test": "Load test",
		"run_browser_workflows": "Browser workflows", "start_environment": "Start the environment", "teardown_environment": "Tear down the environment",
		"prepare_golden": "Prepare a golden", "apply_data_masking": "Apply the masking",
	}[tool], strings.TrimSuffix(text.Sentence(strings.ReplaceAll(tool, "_", " ")), "."))
}

func listRehearsals(r *request) (*view, error) {
	const perPage = 25
	skip, _ := strconv.Atoi(r.FormValue("skip")) // anything else is the first page
	skip = max(skip, 0)
	runs, more, err := run.List(r.call.Workspace, skip, perPage)
	if err != nil {
		return nil, err
	}
	list := ui.Table("Rehearsals", []string{"Result", "Rehearsal", "Branch", "By", "Started"}, g.Map(runs, rehearsalRow))
	if len(runs) == 0 {
		list = ui.Empty("No rehearsal yet", ui.Prose("Ask an agent to rehearse its change, or run `greenroom ci`. A run appears here as soon as it starts."))
	}
	turn := func(label string, to int) g.Node {
		return h.A(h.Class("button"), h.Href("rehearsals?skip="+strconv.Itoa(to)), g.Text(label))
	}
	return &view{
		title: "Rehearsals", lead: g.Text("What was tried on a masked copy of production, by any agent or command in this checkout."),
		body: ui.Live("runs", list, h.Div(h.Class("row"), g.If(skip > 0, turn("Newer", max(0, skip-perPage))), g.If(more, turn("Older", skip+perPage)))),
	}, nil
}

func rehearsalRow(record run.Record) g.Node {
	state, about := report.Badge(record.Verdict), record.Summary
	if run.Pending(record.Result) {
		state, about = report.Badge(record.Status), record.Phase
	} else if record.Findings.Total > 0 && len(record.Findings.Items) > 0 {
		about = text.Count(record.Findings.Total, "finding") + ": " + record.Findings.Items[0].Title
	}
	link := h.A(h.Href(rehearsalPath(record.RunID)), h.Strong(g.Text(rehearsalTitle(record.Tool))))
	return ui.Row(state, g.Group{h.Class("gist"), link, h.Div(h.Small(g.Text(text.Line(about, 140))))}, h.Code(g.Text(record.Branch)), h.Small(h.Class("client"), g.Text(record.Client)), ui.When(record.At))
}

func showRehearsal(r *request) (*view, error) {
	record, err := run.Read(r.call.Workspace, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	v := &view{title: rehearsalTitle(record.Tool), lead: g.Group{g.Text(record.RunID + " · " + record.Client + " · "), ui.When(record.At)}}
	if run.Pending(record.Result) {
		v.body = ui.Live("run", rehearsalProgress(record), ui.Post("rehearsals/cancel", ui.Hidden("id", record.RunID), ui.Button(ui.Bad, "Cancel")))
	} else { // with the same id, this takes the place of the live part
		v.body = h.Div(h.ID("run"), h.Class("stack"), report.Page(record.Result, browserEvidence(r, record.RunID)))
	}
	return v, nil
}

func rehearsalProgress(record *run.Record) g.Node {
	last := record.Phase[strings.LastIndexByte(record.Phase, ' ')+1:]
	percent, counted := strings.CutSuffix(last, "%")
	phase := strings.TrimSuffix(text.Sentence(record.Phase), ".")
	if record.Status == run.Queued {
		phase = "Waiting for another run to end"
	}
	return h.Section(h.Class("card verdict info"), h.H2(g.Text(strings.ToUpper(record.Status))), h.P(g.Text(phase)),
		h.Progress(h.Aria("label", "Progress"), h.Max("100"), g.If(counted, h.Value(percent))))
}

// cancelRehearsal does not wait, since the run's page shows when it has stopped.
func cancelRehearsal(r *request) (*view, error) {
	id := r.PostFormValue("id")
	if err := run.Cancel(r.call.Workspace, id); err != nil && !fault.RunEnded.Is(err) {
		return nil, err
	}
	r.call.Audit.Run = id
	return goTo(rehearsalPath(id))
}
