package console

import (
	"slices"
	"strconv"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/golden"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/report"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
	"github.com/greenroom-dev/greenroom/proto/sdk/masking"
)

func goldenRoutes() []route {
	return []route{{"GET /goldens", listGoldens}, {"GET /masking", offerMasking}, {"POST /masking", planMasking}}
}

func listGoldens(r *request) (*view, error) {
	shelf, err := golden.Open(r.Context(), r.call.Access)
	if err != nil {
		return nil, err
	}
	listing, err := shelf.List(r.Context())
	if err != nil {
		return nil, err
	}
	v := &view{title: "Goldens", lead: g.Text("Masked, verified copies of production. Every rehearsal runs on a branch of one.")}
	damaged := g.If(len(listing.Unread) > 0, ui.Notice(ui.Warn, g.Text("These are damaged, or from a newer Greenroom: "+text.List(listing.Unread)+".")))
	if len(listing.Goldens) == 0 {
		v.body = g.Group{damaged, ui.Empty("No golden yet", ui.Prose("Make one with `greenroom golden refresh`, or fetch a published one with `greenroom golden pull`."))}
		return v, nil
	}
	fates := goldenFates(r, listing)
	v.body = g.Group{damaged, report.Folded(listing.Goldens, 10, func(some []*golden.Golden) g.Node {
		return h.Div(h.Class("stack"), g.Map(some, func(one *golden.Golden) g.Node {
			return goldenCard(one, one == listing.Newest(), shelf.Stale(one.Record), fates[one.Version])
		}))
	})}
	return v, nil
}

// goldenFates says, by version, when retention would remove each.
func goldenFates(r *request, listing *golden.Listing) map[string]g.Node {
	keep, fates := r.call.Database.Golden, map[string]g.Node{}
	for _, one := range listing.Goldens {
		if one.Status != golden.OtherProject {
			fates[one.Version] = g.Group{g.Text("Ends "), ui.When(one.Created.Add(time.Duration(keep.MaxAge))), g.Textf(", or once there are %d newer ones", keep.Retain)}
		}
	}
	remove, spare := listing.Expired(keep, time.Now())
	for _, fate := range remove {
		fates[fate.Version] = ui.Prose("Over, since " + fate.Reason + ". `greenroom golden prune` removes it.")
	}
	for _, fate := range spare {
		fates[fate.Version] = g.Text("Kept for now: " + fate.Reason + ".")
	}
	return fates
}

func goldenCard(one *golden.Golden, newest bool, stale string, fate g.Node) g.Node {
	from := one.From
	if one.Partial {
		from += ", in part"
	}
	return h.Article(h.Class("card"),
		h.Div(h.Class("row"), h.H2(g.Text(one.Version)), report.Badge(one.Status), g.If(newest, ui.Badge(ui.Info, "new branches use it")), g.If(one.Published, ui.Badge(ui.Plain, "published"))),
		g.If(newest && stale != "", ui.Notice(ui.Warn, ui.Prose("It is out of date: "+stale+". Run `greenroom golden refresh`."))),
		ui.Facts(
			ui.Fact{Label: "Made", Value: g.Group{ui.When(one.Created), g.Text(", from the " + from + ", on Postgres " + strconv.Itoa(one.Postgres))}},
			ui.Fact{Label: "Size", Value: g.Textf("%s in %s; %s on disk", text.Count(int(one.Rows()), "row"), text.Count(len(one.Tables), "table"), text.Bytes(one.Bytes))},
			ui.Fact{Label: "Retention", Value: fate},
		),
		g.If(len(one.Branches) > 0, ui.Table("Branches", []string{"Branch", "Made", "Expires"}, g.Map(one.Branches, func(b database.Branch) g.Node {
			return ui.Row(h.Code(g.Text(strings.TrimPrefix(b.Name, "git "))), ui.When(b.Created), g.If(!b.Expires.IsZero(), ui.When(b.Expires)))
		}))),
	)
}

func maskingPage(r *request, body ...g.Node) *view {
	return &view{
		title: "Masking", lead: g.Text("What becomes of each column of production. The plan shows no value."),
		body: g.Group{ui.Post("masking", h.Class("filters"), ui.Field("Table, or all", "table", r.FormValue("table")), ui.Button(ui.Good, "Make the plan")), g.Group(body)},
	}
}

// offerMasking makes no plan, since that starts a database and may read production's catalogue.
func offerMasking(r *request) (*view, error) {
	return maskingPage(r, ui.Empty("See which columns no rule covers", g.Text("Making the plan opens this branch's database, or production where there is no golden. It masks nothing."))), nil
}

func planMasking(r *request) (*view, error) {
	if r.call.Barred != nil {
		return nil, r.call.Barred
	}
	plan, err := invoke[rehearsal.Masking](r, "inspect_data_masking", rehearsal.InspectMasking{Question: "plan", Table: r.PostFormValue("table")})
	if err != nil {
		return nil, err
	}
	var guessed, covered []rehearsal.MaskedColumn
	for _, column := range plan.Columns {
		if column.Origin == masking.ByGuess {
			guessed = append(guessed, column)
		} else {
			covered = append(covered, column)
		}
	}
	others := slices.DeleteFunc(plan.Findings.Items, func(f verdict.Finding) bool { return f.Rule == policy.ColumnGuessed })
	return maskingPage(r, report.Verdict(plan.Result),
		report.Section("Columns that no rule covers", len(guessed),
			h.P(ui.Prose("These are masked by a guess. `greenroom mask init` writes the guesses as rules for you to review.")), report.Folded(guessed, 100, maskedColumns)),
		report.Findings(others), report.Section("Covered columns", len(covered), report.Folded(covered, 50, maskedColumns)),
	), nil
}

func maskedColumns(columns []rehearsal.MaskedColumn) g.Node {
	return ui.Table("Columns", []string{"Column", "Transform", "By", "Why"}, g.Map(columns, func(c rehearsal.MaskedColumn) g.Node {
		tone := ui.Plain
		if c.Origin == masking.ByGuess {
			tone = ui.Warn
		}
		return ui.Row(h.Code(g.Text(c.Column)), g.Text(c.Transform), ui.Badge(tone, c.Origin), g.Text(c.Reason))
	}))
}
