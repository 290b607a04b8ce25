package report

import (
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/visit"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

// HTML returns the page of a run as one file. That is read by more people than a result is, so
// it leaves out the logs and the pages' words that a result has where an agent may see values.
func (r Report) HTML() []byte {
	shown := *r.Result
	shown.Findings.Items = slices.Clone(shown.Findings.Items)
	for i, f := range shown.Findings.Items {
		shown.Findings.Items[i].Title = visit.WithoutSeen(f.Title)
	}
	shown.Evidence.Items = slices.DeleteFunc(slices.Clone(shown.Evidence.Items), func(e verdict.Reference) bool { return e.Kind == "log" || e.Kind == "report" })
	return ui.File("Greenroom: "+string(r.Verdict), ui.Heading("Rehearsal of the change", g.Text("By Greenroom. It holds no value from a database."), nil), Page(&shown, nil))
}

// Page is all that a run came to. private, which is only for the console, comes after the figures.
func Page(r *verdict.Result, private g.Node) g.Node {
	return g.Group{
		Verdict(r), Findings(r.Findings.Items), g.Map(r.Figures.Locks, timeline), g.Map(r.Figures.Traffic, traffic), checks(r.Checks),
		frictions(r.Frictions), private, Destinations(r.Figures.Egress), metrics(r.Metrics), evidence(r.Evidence.Items),
	}
}

// Badge is a verdict, a level, a status or a gateway's mode, in its tone.
func Badge[Word ~string](word Word) g.Node {
	return ui.Badge(toneOf(string(word)), strings.ReplaceAll(string(word), "_", " "))
}

func toneOf(word string) ui.Tone {
	switch strings.ToLower(word) {
	case "pass", "passed", "reached", "done", "ready", "verified":
		return ui.Good
	case "fail", "failed", "block", "exited", "failing", "unanswered", "failed_verification", "missing":
		return ui.Bad
	case "warn", "inconclusive", "flaky", "blocked", "unverified", "allow", "expired", "needs_verification", "not_reached":
		return ui.Warn
	case "running", "starting", "sandbox", "capture", "mock":
		return ui.Info
	}
	return ui.Plain
}

// Verdict is the top of a run's page.
func Verdict(r *verdict.Result) g.Node {
	fact := func(label, value string) g.Node {
		return g.If(value != "", h.Span(g.Text(label+" "), h.Code(g.Text(value))))
	}
	return h.Section(h.Class("card verdict "+string(toneOf(string(r.Verdict)))),
		h.H2(g.Text(string(r.Verdict)), g.If(r.Native == "warn", h.Small(g.Text(" with warnings")))),
		h.P(Advice(r.Summary)),
		g.If(r.Branch != "", h.Div(h.Class("muted origin"),
			fact("Branch", r.Branch), fact("Commit", text.Prefix(r.Commit, 12)), fact("Base", r.Base), fact("Golden", r.Golden), g.If(r.Dirty, h.Span(g.Text("With uncommitted changes"))),
		)),
	)
}

// Advice is sentences that were written for an agent, with commands in place of its tools.
func Advice(words string) g.Node { return ui.Prose(fault.ForAPerson(words)) }

// Section is a part of a page under a title. It is absent where it would have nothing.
func Section(title string, count int, children ...g.Node) g.Node {
	return g.If(count > 0, h.Section(h.Class("stack part"), h.H2(g.Text(title)), g.Group(children)))
}

// Folded shows the first of some items, and the rest on request.
func Folded[T any](items []T, first int, show func([]T) g.Node) g.Node {
	if len(items) <= first+first/4 {
		return show(items)
	}
	return g.Group{show(items[:first]), h.Details(h.Summary(g.Textf("%d more", len(items)-first)), show(items[first:]))}
}
