package model

import (
	"cmp"
	"math"
	"strconv"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
)

// DefaultTokens is the monthly cap until a person sets one.
const DefaultTokens = 2_000_000

// The limits keep every sum far inside an int64.
const (
	mostTokens  = 1_000_000_000_000
	mostDollars = 1_000_000
	highestRate = 10_000
)

const budgetFile = "budget.json"

// A budget is what all calls together may use in a calendar month, in UTC.
type budget struct {
	Tokens int64 `json:"tokens"`
	// Dollars is 0 for no cap in money. It applies only to the model that the Prices are for.
	Dollars   float64  `json:"usd"`
	Prices    Prices   `json:"prices,omitzero"`
	PricesFor Endpoint `json:"prices_for,omitzero"`
}

// Prices are dollars for a million tokens. Only a person gives them: a list of ours would go stale unseen.
type Prices struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

func (b budget) prices(e Endpoint) (Prices, bool) {
	return b.Prices, b.PricesFor == e && b.Prices != Prices{}
}

// cost rounds up, to millionths of a dollar.
func (b budget) cost(e Endpoint, used Usage) spending {
	tokens := used.Input + used.Output
	prices, known := b.prices(e)
	if !known {
		return spending{Tokens: tokens, Unpriced: tokens}
	}
	return spending{Tokens: tokens, Microdollars: int64(math.Ceil(float64(used.Input)*prices.Input + float64(used.Output)*prices.Output))}
}

func (b budget) admit(e Endpoint, spent, call spending) error {
	after := spent.plus(call, 1)
	switch _, priced := b.prices(e); {
	case after.Tokens > b.Tokens:
		return fault.ModelCap.New("the monthly cap is reached: %d of %d tokens are used, and a call could take %d", spent.Tokens, b.Tokens, call.Tokens)
	case priced && b.Dollars > 0 && after.dollars() > b.Dollars:
		return fault.ModelCap.New("the monthly cap is reached: $%.4f of $%g is used, and a call could take $%.4f", spent.dollars(), b.Dollars, call.dollars())
	}
	return nil
}

// budget returns the caps in force. The variable is for a key from a variable, and cannot raise a cap that a person has set.
func (s *Settings) budget(byVariables bool) (budget, error) {
	b := budget{Tokens: DefaultTokens}
	set, err := load(s.path(budgetFile), &b)
	written := variable(capVariable)
	if err != nil || !byVariables || written == "" {
		return b, err
	}
	tokens, err := strconv.ParseInt(written, 10, 64)
	if err != nil || tokens < 0 || tokens > mostTokens {
		return b, fault.ModelSetting.New("%s is not a number of tokens", capVariable).Then("Set it to one such as 500000, or unset it.")
	}
	if !set || tokens < b.Tokens {
		b.Tokens = tokens
	}
	return b, nil
}

// A Change to the budget leaves what is nil as it was.
type Change struct {
	Tokens  *int64
	Dollars *float64
	// Prices are those of the model that is set now.
	Prices *Prices
}

func (c Change) check() error {
	within := func(n, most float64) bool { return n >= 0 && n <= most } // false for NaN
	switch {
	case c.Tokens != nil && !within(float64(*c.Tokens), mostTokens):
		return fault.Usage.New("the cap in tokens must be from 0 to %d", int64(mostTokens))
	case c.Dollars != nil && !within(*c.Dollars, mostDollars):
		return fault.Usage.New("the cap in dollars must be from 0 to %d", mostDollars)
	case c.Prices != nil && (!within(c.Prices.Input, highestRate) || !within(c.Prices.Output, highestRate)):
		return fault.Usage.New("a price must be from 0 to %d dollars for a million tokens", highestRate)
	}
	return nil
}

// SetBudget refuses a cap in dollars that could not be enforced.
func (s *Settings) SetBudget(change Change) error {
	b, err := s.budget(false)
	if err = cmp.Or(change.check(), err); err != nil {
		return err
	}
	if change.Tokens != nil {
		b.Tokens = *change.Tokens
	}
	if change.Dollars != nil {
		b.Dollars = *change.Dollars
	}
	if change.Prices != nil || change.Dollars != nil && b.Dollars > 0 {
		client, err := s.Open()
		if client == nil {
			return cmp.Or(err, error(fault.ModelSetting.New("no model is set, so there is none to price")))
		}
		if change.Prices != nil {
			b.Prices, b.PricesFor = *change.Prices, client.Endpoint
		}
		if _, known := b.prices(client.Endpoint); !known && b.Dollars > 0 {
			return fault.Usage.New("a cap in dollars needs the prices of %s", client.Model).Then("Add --input-price and --output-price, in dollars for a million tokens.")
		}
	}
	return save(s.path(budgetFile), b)
}
