package console

import (
	"net/http"
	"slices"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

func approvalRoutes() []route {
	return []route{
		{"GET /{$}", func(*request) (*view, error) { return goTo("approvals") }},
		{"GET /approvals", showApprovals},
		{"POST /approvals/answer", answer},
		{"POST /approvals/accept", accept},
		// What a page with nothing live on it asks for, to keep its count of approvals.
		{"GET /waiting", func(*request) (*view, error) { return &view{}, nil }},
		{"GET /", func(*request) (*view, error) {
			return &view{title: "No such page", status: http.StatusNotFound, body: ui.Empty("Nothing is here", g.Text("Choose a page from the menu."))}, nil
		}},
	}
}

func showApprovals(r *request) (*view, error) {
	pending, terms := r.call.Pending(), r.call.Terms()
	cards := g.Map(pending, func(card *approval.Card) g.Node { return showCard(card, "approvals/answer") })
	if !r.accepted && !slices.ContainsFunc(pending, func(card *approval.Card) bool { return card.ID == terms.ID() }) {
		cards = append(cards, showCard(r.call.ManifestCard(terms), "approvals/accept"))
	}
	if len(cards) == 0 {
		cards = g.Group{ui.Empty("Nothing is waiting", ui.Prose("A call that needs you appears here as soon as an agent makes it. A client that can ask you itself does that instead. To add one, run `greenroom connect`."))}
	}
	late, _ := strconv.ParseBool(r.FormValue("late"))
	return &view{
		title: "Approvals", lead: g.Text("What is approved is what is sent. An answer is for one exact call."),
		body: g.Group{g.If(late, ui.Notice(ui.Warn, g.Text("That one had been answered, had changed or had expired, so your answer did not count."))), ui.Live("cards", cards)},
	}, nil
}

func showCard(card *approval.Card, action string) g.Node {
	choice := func(decision approval.Decision, label string, tone ui.Tone) g.Node {
		return ui.Button(tone, label, h.Name("decision"), h.Value(string(decision)))
	}
	facts := make([]ui.Fact, len(card.Facts))
	for i, fact := range card.Facts {
		facts[i] = ui.Fact{Label: fact.Label, Value: g.Text(text.Clean(fact.Value))}
	}
	detail, allow := ui.Code("What would be sent", text.Clean(card.Detail)), "Allow"
	if card.Manifest {
		detail, allow = ui.Diff("What has changed", text.Clean(card.Detail)), "Accept"
	}
	return h.Article(h.ID("card-"+card.ID+card.Filing), h.Class("card ask"),
		h.H2(g.Text(text.Clean(card.Title))), ui.Facts(facts...), g.If(card.Detail != "", detail),
		ui.Post(action, h.Class("row"), ui.Hidden("id", card.ID), ui.Hidden("filing", card.Filing),
			choice(approval.Allowed, allow, ui.Good),
			g.If(card.Session, choice(approval.AllowedSession, "Allow for this session", ui.Plain)),
			g.If(card.Filing != "", choice(approval.Denied, "Deny", ui.Bad)),
		),
	)
}

func answer(r *request) (*view, error) {
	pending, decision := r.call.Pending(), approval.Decision(r.PostFormValue("decision"))
	i := slices.IndexFunc(pending, func(card *approval.Card) bool {
		return card.ID == r.PostFormValue("id") && card.Filing == r.PostFormValue("filing")
	})
	if i < 0 {
		return answered(r, false, decision, nil)
	}
	if decision != approval.Allowed && decision != approval.Denied && (decision != approval.AllowedSession || !pending[i].Session) {
		return nil, fault.InvalidArgument.New("this card does not offer that answer")
	}
	counted, err := r.call.Gate.Inbox.Answer(pending[i], decision)
	// The call that asked may be gone, and the acceptance is the person's all the same.
	if terms := r.call.Terms(); counted && err == nil && pending[i].ID == terms.ID() && decision == approval.Allowed {
		err = r.call.Ledger.Accept(terms)
	}
	return answered(r, counted, decision, err)
}

// accept is for a manifest that no call is waiting for. It takes only the terms that were shown.
func accept(r *request) (*view, error) {
	terms := r.call.Terms()
	if terms.ID() != r.PostFormValue("id") {
		return answered(r, false, approval.Allowed, nil)
	}
	return answered(r, true, approval.Allowed, r.call.Ledger.Accept(terms))
}

func answered(r *request, counted bool, decision approval.Decision, err error) (*view, error) {
	switch {
	case err != nil:
		return nil, err
	case !counted:
		return goTo("approvals?late=1")
	}
	r.call.Audit.Decision = string(decision)
	return goTo("approvals")
}
