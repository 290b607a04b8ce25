package model

import (
	"fmt"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
)

// A Description says whether exploration has a model. Having none is no failure.
type Description struct {
	Summary string `json:"summary"`
	// Planner is model or deterministic.
	Planner string `json:"planner"`
	*Endpoint
	// KeySource is keychain, variable or none.
	KeySource   string `json:"key_source,omitempty"`
	Fingerprint string `json:"key_fingerprint,omitempty"`
	Cap         *Cap   `json:"cap,omitzero"`
	// Notes qualify the rest. Problem is why a model that is set would not be called.
	Notes   []string     `json:"notes,omitempty"`
	Problem *fault.Error `json:"problem,omitzero"`
}

// A Cap is the month's. That in tokens always applies. What is used includes the worst case of calls that reported nothing.
type Cap struct {
	Month      string `json:"month"`
	Tokens     int64  `json:"tokens"`
	TokensUsed int64  `json:"tokens_used"`
	// DollarsApply says that a cap in dollars is set, and that the model has prices.
	DollarsApply bool     `json:"usd_applies"`
	Dollars      float64  `json:"usd,omitzero"`
	DollarsUsed  *float64 `json:"usd_used,omitzero"`
	Prices       *Prices  `json:"usd_per_million_tokens,omitzero"`
}

func (c *Cap) String() string {
	used := fmt.Sprintf("%d of %d tokens", c.TokensUsed, c.Tokens)
	if c.DollarsApply {
		used += fmt.Sprintf(" and $%.2f of $%g", *c.DollarsUsed, c.Dollars)
	}
	return used + " used in " + c.Month
}

// Describe calls no model.
func (s *Settings) Describe() *Description {
	d := &Description{Planner: "deterministic", Summary: "No model is set, so the deterministic planner explores."}
	client, err := s.Open()
	if client != nil {
		d.Endpoint, d.KeySource, d.Fingerprint = &client.Endpoint, client.keySource(), fingerprint(client.key)
		err = d.addCap(s, client)
	} else if err == nil {
		err = d.addCap(s, &Client{})
	}
	switch {
	case err != nil:
		d.Problem = fault.From(err)
		d.Summary = "The deterministic planner explores, because " + d.Problem.Detail + "."
	case client != nil:
		d.Planner, d.Summary = "model", fmt.Sprintf("%s plans exploration, with %s.", client.Endpoint, d.Cap)
	}
	return d
}

func (c *Client) keySource() string {
	switch {
	case c.key == "":
		return "none"
	case c.byVariables:
		return "variable"
	}
	return "keychain"
}

// addCap fails where the cap has no room for even the smallest of a planner's calls.
func (d *Description) addCap(s *Settings, c *Client) error {
	b, err := s.budget(c.byVariables)
	var spent spending
	if err == nil {
		_, err = load(s.ledger(s.month()), &spent)
	}
	if err != nil {
		return err
	}
	d.Cap = &Cap{Month: s.month(), Tokens: b.Tokens, TokensUsed: spent.Tokens, Dollars: b.Dollars}
	if d.Endpoint == nil {
		return nil
	}
	prices, priced := b.prices(c.Endpoint)
	if priced {
		d.Cap.DollarsApply, d.Cap.DollarsUsed, d.Cap.Prices = b.Dollars > 0, new(spent.dollars()), &prices
	}
	if !priced && b.Dollars > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("The cap of $%g does not apply, because this model has no prices. `greenroom model budget` takes them.", b.Dollars))
	}
	if priced && spent.Unpriced > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("The dollars leave out %d tokens that were used without prices.", spent.Unpriced))
	}
	if c.byVariables {
		d.Notes = append(d.Notes, "The model is that of "+nameVariable+". The cap counts in the state folder, so a job that starts without one starts at zero.")
	}
	return b.admit(c.Endpoint, spent, b.cost(c.Endpoint, Usage{2 * framing, AnswerTokens}))
}
