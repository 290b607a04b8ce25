package console

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strconv"

	"github.com/go-json-experiment/json"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/report"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/run"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/visit"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/workflow"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

// A goalVisit is what a page shows of an explore.Outcome.
type goalVisit struct {
	Name     string          `json:"name"`
	Reached  bool            `json:"reached"`
	Moves    []string        `json:"moves"`
	Evidence *visit.Evidence `json:"evidence"`
}

// browserEvidence is what a run's browser did and saw, while that is kept.
func browserEvidence(r *request, id string) g.Node {
	var kept struct {
		Workflows []workflow.Outcome `json:"workflows"`
		Goals     []goalVisit        `json:"goals"`
	}
	written, err := visit.FolderOf(r.call.Workspace, id).Read(visit.ReportFile)
	if err != nil {
		return nil // most runs have no browser
	}
	if json.Unmarshal(written, &kept, text.Lenient()) != nil {
		return ui.Notice(ui.Warn, g.Text("The browser's report of this run is damaged. Run it again for its steps and screenshots."))
	}
	return report.Section("In the browser", len(kept.Workflows)+len(kept.Goals),
		g.Map(kept.Workflows, func(o workflow.Outcome) g.Node {
			return visitCard(o.Name, string(o.Status), g.Map(o.Attempts, func(a *workflow.Attempt) g.Node { return showAttempt(id, a) }))
		}),
		g.Map(kept.Goals, func(goal goalVisit) g.Node {
			moves := h.Ol(h.Class("steps"), g.Map(goal.Moves, func(move string) g.Node { return h.Li(g.Text(move)) }))
			status := map[bool]string{true: "reached", false: "not_reached"}[goal.Reached]
			return visitCard(goal.Name, status, h.Div(h.Class("columns"), moves, showVisit(id, goal.Evidence)))
		}),
	)
}

func visitCard(name, status string, content g.Node) g.Node {
	return h.Article(h.Class("card"), h.Div(h.Class("row"), h.H3(g.Text(name)), report.Badge(status)), content)
}

func showAttempt(id string, a *workflow.Attempt) g.Node {
	var trouble g.Node
	if a.Trouble != nil {
		trouble = ui.Notice(ui.Bad, g.Text(text.Sentence(a.Trouble.Tell(true))+" "), report.Advice(a.Trouble.Fix))
	}
	steps := h.Ol(h.Class("steps"), g.Map(a.Steps, func(step workflow.Step) g.Node {
		return h.Li(g.Text(step.Action+" "), h.Small(g.Textf("%dms ", step.Millis)), g.If(!step.Done, report.Badge("failed")))
	}))
	return g.Group{
		g.If(a.Retry, h.H4(g.Text("Again, on fresh data"))),
		h.Div(h.Class("columns"), h.Div(h.Class("stack"), steps, trouble), h.Div(h.Class("stack"), g.Map(a.Sessions, func(e *visit.Evidence) g.Node { return showVisit(id, e) }))),
	}
}

func showVisit(id string, e *visit.Evidence) g.Node {
	if e == nil {
		return nil
	}
	picture := h.P(h.Class("muted"), g.Text("There is no screenshot: "+e.NoScreenshot+"."))
	if e.Screenshot != "" {
		at := rehearsalPath(id) + "/screenshots/" + url.PathEscape(e.Screenshot)
		picture = h.Figure(h.Class("shot"), h.A(h.Href(at), h.Img(h.Src(at), h.Alt("The last page"))), h.FigCaption(h.Small(g.Text(e.Persona+" "+e.URL))))
	}
	var failed, refused []string
	for _, request := range e.Failed {
		status := "no answer"
		if request.Status != 0 {
			status = strconv.Itoa(request.Status)
		}
		failed = append(failed, fmt.Sprintf("%s %s: %s", request.Method, request.URL, status))
	}
	for _, refusal := range e.Refused {
		refused = append(refused, refusal.Host+", "+text.Count(refusal.Count, "time"))
	}
	list := func(title string, lines []string) g.Node {
		return g.If(len(lines) > 0, h.Div(h.H4(g.Text(title)), h.Ul(h.Class("steps mono"), g.Map(lines, func(line string) g.Node { return h.Li(g.Text(line)) }))))
	}
	return h.Div(h.Class("stack"), picture, list("Console errors", e.Console), list("Failed requests", failed),
		list("Refused hosts", refused), list("Dialogs", e.Dialogs), list("Downloads", e.Downloads))
}

// serveScreenshot gives only a PNG, from the folder of one of the project's runs.
func serveScreenshot(r *request) (*view, error) {
	id, name := r.PathValue("id"), r.PathValue("name")
	var picture []byte
	_, err := run.Get(r.call.Workspace, id)
	if err == nil && path.Ext(name) == ".png" {
		picture, err = visit.FolderOf(r.call.Workspace, id).Read(name)
	}
	serve := http.NotFound
	if err == nil && picture != nil {
		serve = func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "image/png")
			_, _ = w.Write(picture) // the tab may have been closed
		}
	}
	return &view{file: serve}, nil
}
