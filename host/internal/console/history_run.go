package console

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

func storedRun(tx *store.Tx, id string) (*store.Run, error) {
	run, err := tx.Run(id)
	if err == nil && run == nil {
		err = fault.NotFound.New("there is no run %q", text.Line(id, 80)).Then("Choose one under History, which keeps the newest %d.", store.KeptRuns)
	}
	return run, err
}

func showStoredRun(r *request) (*view, error) {
	var run *store.Run
	var drift []*store.Drift
	err := r.call.Store.View(func(tx *store.Tx) (err error) {
		if run, err = storedRun(tx, r.PathValue("id")); err == nil {
			drift, err = tx.Drift()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	drift = slices.DeleteFunc(drift, func(d *store.Drift) bool {
		return d.RunID != run.ID && (d.EndpointID == "" || d.EndpointID != run.EndpointID || run.Status == nil || d.Status != *run.Status)
	})
	return &view{
		title: run.Method + " " + cmp.Or(run.Path, "/"), lead: g.Text(run.ID + ", as it was stored. Secrets are masked."),
		actions: g.If(run.Curl != "", ui.Copy("Copy as curl", run.Curl)),
		body: g.Group{
			g.If(run.Error != "", ui.Notice(ui.Bad, g.Text(run.Error))),
			g.If(run.Veil != nil, ui.Notice(ui.Warn, g.Text("This may hold production's rows. An agent is not shown its values."))),
			ui.Card("", storedFacts(run)), storedChecks(run.Tests),
			h.Div(h.Class("columns"), storedRequest(run), storedResponse(run)),
			g.If(len(run.Log) > 0, ui.Card("Hook output", ui.Code("Hook output", strings.Join(run.Log, "\n")))),
			storedDrift(drift),
		},
	}, nil
}

func storedFacts(run *store.Run) g.Node {
	var as store.As
	if run.As != nil {
		as = *run.As
	}
	return ui.Facts(
		ui.Fact{Label: "Status", Value: storedStatus(run)}, ui.Fact{Label: "URL", Value: h.Code(g.Text(run.URL))},
		ui.Fact{Label: "Endpoint", Value: linkUnder("endpoints", run.EndpointID)}, textFact("Step", run.Step),
		textFact("Sent", run.At.Local().Format(time.RFC1123)), textFact("Took", tookText(run.DurationMs)),
		textFact("Environment", run.Environment), textFact("Identity", as.Label()), textFact("The token's organization", as.TokenOrg),
		textFact("From", run.SourceDetail+" ("+run.Source+")"), ui.Fact{Label: "Session", Value: linkUnder("activity", run.Session)},
	)
}

func storedChecks(tests *store.Tests) g.Node {
	if tests == nil {
		return nil
	}
	listed := tests.Results
	if len(listed) == 0 {
		listed = tests.Failed
	}
	return ui.Card(fmt.Sprintf("Checks: %d of %d passed", tests.Passed, tests.Total), g.Map(listed, func(test store.Test) g.Node {
		outcome := ui.Badge(ui.Bad, "failed")
		if test.Passed {
			outcome = ui.Badge(ui.Good, "passed")
		}
		return h.P(h.Class("wraps"), outcome, g.Text(" "+test.Name+" "), h.Small(g.Text(test.Message)))
	}))
}

func storedRequest(run *store.Run) g.Node {
	curl := h.P(h.Class("muted"), g.Text("One curl command cannot repeat it: it is not HTTP, or its body is an upload or larger than 16 KB."))
	if run.Curl != "" {
		curl = ui.Code("The request as curl", run.Curl)
	}
	return ui.Card("Request",
		h.H3(g.Text("As it was written")), ui.Code("The request as it was written", text.LayOut(string(run.Request))),
		h.H3(g.Text("As curl")), curl,
	)
}

func storedResponse(run *store.Run) g.Node {
	if run.Status == nil {
		return ui.Card("Response", h.P(h.Class("muted"), g.Text("No answer came.")))
	}
	var headers []ui.Fact
	for name, value := range gjson.ParseBytes(run.Headers).ForEach {
		headers = append(headers, ui.Fact{Label: name.Str, Value: g.Text(value.String())})
	}
	body := ui.Code("The response's body", storedBody(run))
	if run.Binary != nil || run.BodyPrefix == "" {
		body = h.P(h.Class("muted wraps"), g.Text(cmp.Or(storedBody(run), "It has no body.")))
	}
	return ui.Card("Response", body,
		g.If(onlyPrefix(run), h.Small(g.Textf("History keeps the first %d of its %d characters.", utf8.RuneCountInString(run.BodyPrefix), run.BodyChars))),
		g.If(run.Cut != "", h.Small(g.Text("Reading it was cut short: "+run.Cut+"."))),
		g.If(len(headers) > 0, g.Group{h.H3(g.Text("Headers")), h.Div(h.Class("mono headers"), ui.Facts(headers...))}),
	)
}

func onlyPrefix(run *store.Run) bool {
	return run.Binary == nil && run.BodyChars > utf8.RuneCountInString(run.BodyPrefix)
}

func storedBody(run *store.Run) string {
	if b := run.Binary; b != nil {
		return fmt.Sprintf("The body is binary, and is not kept: %s of %s, with SHA-256 %s.", text.Bytes(b.Size), cmp.Or(b.MediaType, "no stated type"), b.SHA256)
	}
	return text.LayOut(run.BodyPrefix)
}

func storedStatusText(run *store.Run) string {
	if run.Status == nil {
		return "no answer: " + run.Error
	}
	return strings.TrimSpace(strconv.Itoa(*run.Status) + " " + run.StatusText)
}

func storedDrift(findings []*store.Drift) g.Node {
	return g.If(len(findings) > 0, g.Group{
		h.Div(h.Class("heading"), h.H2(g.Text("Drift at this endpoint and status")), h.A(h.Href("drift"), g.Text("All drift"))),
		ui.Table("Drift", []string{"Field", "The spec says", "The answer had", "Last seen in"}, g.Map(findings[:min(len(findings), 50)], func(d *store.Drift) g.Node {
			return ui.Row(h.Code(g.Text(cmp.Or(d.FieldPath, "status"))), g.Text(d.Expected), g.Text(d.Actual), linkUnder("history", d.RunID))
		})),
	})
}
