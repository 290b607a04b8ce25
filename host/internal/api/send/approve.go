package send

import (
	"context"

	"github.com/greenroom-dev/greenroom/host/internal/api/session"
	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

// An Errand is all that one call may send.
type Errand struct {
	// Name is that of the chain or the tests, if they are one.
	Name    string
	Intents []*Intent
	// Sources say where each value that is not known yet will come from.
	Sources []string
	// Basis is whatever else decides what is sent. An approval holds only while it is the same.
	Basis []string
}

// Approve returns once an errand may go, asking a person one question where any of it needs that.
func (t *Trip) Approve(ctx context.Context, errand *Errand) error {
	intents := errand.Intents
	var most session.Cost
	for _, intent := range intents {
		each := intent.cost()
		most.Sends, most.Writes = most.Sends+intent.Most*each.Sends, most.Writes+intent.Most*each.Writes
	}
	if err := session.Afford(t.Workspace, t.Session, most); err != nil {
		return err
	}
	if err := t.TrustChanges(ctx); err != nil {
		return err
	}
	asks := false
	for _, intent := range intents {
		waiver, err := t.waive(ctx, intent.Prepared)
		if err != nil {
			return err
		}
		if intent.open { // Realize has the last word
			waiver = t.Caller.Waive(approval.Send{Rule: intent.rule, Writes: intent.Writes, Own: true, Loopback: true, SessionAllowed: t.sessionAllowed()})
		}
		asks, t.Audit.Decision = asks || waiver == approval.NotWaived, string(waiver)
	}
	if asks {
		return t.ask(ctx, t.card(errand))
	}
	return nil
}

func (t *Trip) ask(ctx context.Context, card *approval.Card) error {
	decision, err := t.Ask(ctx, card)
	if t.approved = err == nil; decision == approval.AllowedSession {
		t.Session, err = session.Change(t.Access, t.Session.ID, func(s *store.Session) { s.AllowedFor = t.Caller.Connection })
	}
	return err
}

func (t *Trip) sessionAllowed() bool {
	return t.Session != nil && t.Session.AllowedFor == t.Caller.Connection
}

func (p *Prepared) cost() session.Cost {
	if p.Writes {
		return session.Cost{Sends: 1, Writes: 1}
	}
	return session.Cost{Sends: 1}
}

func (t *Trip) waive(ctx context.Context, p *Prepared) (approval.Waiver, error) {
	waiver := t.Caller.Waive(approval.Send{
		Rule: p.rule, Writes: p.Writes, Own: p.target.provider != nil || t.Env.Stage != nil, Loopback: p.staysLocal(),
		SessionAllowed: t.sessionAllowed(),
	})
	// An agent can edit the manifest and its specs, so a provider is the project's own
	// only once a person has seen where it is. Loopback is spared that until the first acceptance.
	ownMatters := waiver == approval.ByAllowReads || waiver == approval.ByEnvironment
	switch {
	case !ownMatters || t.Env.Stage != nil || p.staysLocal() && t.Ledger.Empty():
		return waiver, nil
	case p.target.origin == "":
		return waiver, t.TrustOrigin(ctx, p.target.provider.Name, workspace.Origin(p.wire.URL))
	}
	return waiver, t.Trust(ctx)
}
