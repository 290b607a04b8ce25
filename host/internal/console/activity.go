package console

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/api/session"
	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

func activityRoutes() []route {
	return []route{{"GET /activity", showActivity}, {"GET /activity/sessions", showSessions}, {"GET /activity/{id}", showSession}}
}

func showActivity(r *request) (*view, error) {
	v := &view{title: "Activity", lead: g.Text("Every tool call and resource read in this checkout, as it ends.")}
	return v, r.call.Store.View(func(tx *store.Tx) error {
		sessions, err := session.Browse(tx, r.call.Access, store.Window{Limit: 4})
		if err != nil {
			return err
		}
		calls, err := auditTable(r, tx, nil)
		v.body = ui.Live("activity",
			g.If(len(sessions.Rows) > 0 && r.FormValue("from") == "", g.Group{
				h.Div(h.Class("heading"), h.H2(g.Text("Latest sessions")), h.A(h.Href("activity/sessions"), g.Text("All sessions"))),
				h.Div(h.Class("columns sessions"), g.Map(sessions.Rows, sessionCard)), h.H2(g.Text("Calls")),
			}),
			calls,
		)
		return err
	})
}

func showSessions(r *request) (*view, error) {
	v := &view{title: "Sessions", lead: g.Text("An agent opens one for each task.")}
	return v, r.call.Store.View(func(tx *store.Tx) error {
		found, err := session.Browse(tx, r.call.Access, r.window(20))
		list := h.Div(h.Class("columns sessions"), g.Map(found.Rows, sessionCard))
		if len(found.Rows) == 0 {
			list = ui.Empty("No sessions", ui.Prose("Ask an agent to call your API. To give it the tools, run `greenroom connect`."))
		}
		v.body = ui.Live("sessions", list, windowLinks(r, found))
		return err
	})
}

func sessionCard(s *store.Session) g.Node {
	return ui.Card("",
		h.Div(h.Class("heading"), h.H2(h.A(h.Href("activity/"+url.PathEscape(s.ID)), g.Text(text.Line(s.Title, 120)))), sessionBadge(s)),
		g.If(s.Goal != "", h.P(h.Class("muted"), g.Text(text.Line(s.Goal, 200)))),
		g.If(s.Summary != "", h.P(g.Text(text.Line(s.Summary, 300)))),
		h.Small(g.Text(s.Client+" · "+sessionTotals(s)+" · "), ui.When(s.StartedAt)),
	)
}

func sessionBadge(s *store.Session) g.Node {
	return ui.Badge(map[string]ui.Tone{"open": ui.Good}[s.Status()], s.Status())
}

func sessionTotals(s *store.Session) string {
	return text.Count(s.Totals.Sends, "send") + ", " + text.Count(s.Totals.Writes, "write") + ", " + strconv.Itoa(s.Totals.Failed) + " failed"
}

func findSession(r *request, tx *store.Tx, id string) (*store.Session, error) {
	found, err := session.Get(tx, r.call.Access, id)
	if fault.NoSession.Is(err) {
		err = fault.NotFound.New("there is no session %q", text.Line(id, 80)).Then("Choose one under Activity.")
	}
	return found, err
}

func showSession(r *request) (*view, error) {
	v := &view{}
	return v, r.call.Store.View(func(tx *store.Tx) error {
		s, err := findSession(r, tx, r.PathValue("id"))
		if err != nil {
			return err
		}
		calls, err := auditTable(r, tx, s)
		v.title, v.lead = s.Title, g.Text("Session "+s.ID+" of "+s.Client)
		v.actions = h.A(h.Class("button"), h.Href("history?session="+url.QueryEscape(s.ID)), g.Text("Its requests"))
		v.body = ui.Live("session", ui.Card("", ui.Facts(
			ui.Fact{Label: "State", Value: sessionBadge(s)}, textFact("Goal", s.Goal), textFact("Summary", s.Summary),
			textFact("Totals", sessionTotals(s)), textFact("Environment", s.Environment),
			ui.Fact{Label: "Sends as", Value: g.If(s.As != store.As{}, g.Text(s.As.Label()))},
			ui.Fact{Label: "Approval", Value: g.If(s.AllowedFor != "", g.Text("You allowed the whole session"))},
			ui.Fact{Label: "Started", Value: ui.When(s.StartedAt)}, ui.Fact{Label: "Ended", Value: g.If(!s.EndedAt.IsZero(), ui.When(s.EndedAt))},
		)), h.H2(g.Text("Calls")), calls)
		return err
	})
}

// auditTable lists one session's calls or, for nil, all.
func auditTable(r *request, tx *store.Tx, of *store.Session) (g.Node, error) {
	found, err := tx.BrowseActivity(of, r.window(50))
	if err != nil {
		return nil, err
	}
	if len(found.Rows) == 0 {
		advice := ui.Prose("What an agent or a command does appears here. To give an agent the tools, run `greenroom connect`.")
		return g.Group{ui.Empty("No calls", advice), windowLinks(r, found)}, nil
	}
	var rows g.Group
	for _, call := range found.Rows {
		rows = append(rows, auditRow(call))
		for _, id := range call.Printed {
			run, err := tx.Run(id)
			if err != nil {
				return nil, err
			}
			if run != nil {
				rows = append(rows, h.Tr(h.Class("printed"), h.Td(), h.Td(h.ColSpan("6"),
					h.Small(g.Text("Hook output of "), linkUnder("history", id)), ui.Code("Hook output of "+id, text.Clip(strings.Join(run.Log, "\n"), 600)))))
			}
		}
	}
	return g.Group{ui.Table("Calls", []string{"When", "Call", "Outcome", "Approval", "Took#", "Run", "Client"}, rows), windowLinks(r, found)}, nil
}

func auditRow(call *store.Activity) g.Node {
	tone := cmp.Or(map[string]ui.Tone{"ok": ui.Good, "asked": ui.Warn, "APPROVAL_REQUIRED": ui.Warn}[call.Outcome], ui.Bad)
	decision, section := g.Text(call.Decision), "history"
	if strings.HasSuffix(call.Decision, string(approval.Denied)) {
		decision = ui.Badge(ui.Bad, call.Decision)
	}
	if call.Rehearses() {
		section = "rehearsals"
	}
	return ui.Row(
		ui.When(call.At), h.Code(g.Text(call.Name)), ui.Badge(tone, call.Outcome), decision, ui.Number(tookText(call.DurationMs)),
		g.Group{linkUnder(section, call.Run), g.If(call.Sends > 1, h.Small(g.Textf(" last of %d", call.Sends)))},
		g.Group{g.Text(call.Client + " "), h.Small(linkUnder("activity", call.Session))},
	)
}
