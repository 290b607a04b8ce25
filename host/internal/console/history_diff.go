package console

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"
	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

func showRunDiff(r *request) (*view, error) {
	ids := r.URL.Query()["run"]
	if len(ids) != 2 {
		return nil, fault.InvalidArgument.New("a comparison takes two runs, not %d", len(ids)).Then("Go back, and tick exactly two.")
	}
	var older, newer *store.Run
	err := r.call.Store.View(func(tx *store.Tx) (err error) {
		if newer, err = storedRun(tx, ids[0]); err == nil {
			older, err = storedRun(tx, ids[1])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if older.At.After(newer.At) {
		older, newer = newer, older
	}
	part := func(title string, of func(*store.Run) string) g.Node {
		diff := udiff.Unified(older.ID, newer.ID, of(older)+"\n", of(newer)+"\n")
		if diff == "" {
			return h.P(h.Class("muted"), h.Strong(g.Text(title+": ")), g.Text("the same in both."))
		}
		_, hunks, _ := strings.Cut(diff, "@@\n")
		return ui.Card(title, ui.Diff("How they differ: "+title, hunks))
	}
	side := func(tone ui.Tone, sign string, run *store.Run) g.Node {
		return ui.Card("", h.H2(ui.Badge(tone, sign), g.Text(" "), linkUnder("history", run.ID)), storedFacts(run))
	}
	return &view{
		title: older.ID + " and " + newer.ID, lead: g.Text("How the newer answer differs from the older."),
		body: g.Group{
			h.Div(h.Class("columns"), side(ui.Bad, "− older", older), side(ui.Good, "+ newer", newer)),
			part("Status", storedStatusText),
			g.If(onlyPrefix(older) || onlyPrefix(newer), ui.Notice(ui.Warn, g.Text("History keeps only the start of a long body, so the rest is not compared."))),
			part("Body", storedBody), part("Headers", sortedHeaders),
		},
	}, nil
}

func sortedHeaders(run *store.Run) string {
	var lines []string
	for name, value := range gjson.ParseBytes(run.Headers).ForEach {
		lines = append(lines, strings.ToLower(name.Str)+": "+value.String())
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
