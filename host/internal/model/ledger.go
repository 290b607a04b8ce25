package model

import (
	"context"
	"errors"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/store"
)

// Usage counts the tokens of a call.
type Usage struct {
	Input  int64 `json:"input"`
	Output int64 `json:"output"`
}

// spending is a month's ledger, or one call's share of it.
type spending struct {
	Tokens       int64 `json:"tokens"`
	Microdollars int64 `json:"microdollars"`
	// Unpriced counts those of the Tokens that are not in the Microdollars.
	Unpriced int64 `json:"unpriced_tokens"`
}

func (s spending) plus(other spending, times int64) spending {
	return spending{
		max(0, s.Tokens+times*other.Tokens), max(0, s.Microdollars+times*other.Microdollars), max(0, s.Unpriced+times*other.Unpriced),
	}
}

func (s spending) dollars() float64 { return float64(s.Microdollars) / 1e6 }

func (s *Settings) month() string { return s.now().UTC().Format("2006-01") }

func (s *Settings) ledger(month string) string { return s.path("spent-" + month + ".json") }

// amend changes a month's ledger, under a lock that holds across processes.
func (s *Settings) amend(month string, change func(spending) (spending, error)) error {
	unlock, err := store.LockWithin(s.path("ledger.lock"), 30*time.Second)
	if errors.Is(err, context.DeadlineExceeded) {
		return fault.StateUnavailable.New("another process holds the model's ledger").Then("Resume or end the Greenroom that is stopped.")
	} else if err != nil {
		return err
	}
	defer unlock()
	var spent spending
	if _, err := load(s.ledger(month), &spent); err != nil {
		return err
	}
	if spent, err = change(spent); err != nil {
		return err
	}
	return save(s.ledger(month), spent)
}

// reserve books the worst that a call could use as spent, so that it stays so unless settle is called.
func (c *Client) reserve(worst Usage) (settle func(Usage) error, err error) {
	b, err := c.settings.budget(c.byVariables)
	if err != nil {
		return nil, err
	}
	month, held := c.settings.month(), b.cost(c.Endpoint, worst)
	err = c.settings.amend(month, func(spent spending) (spending, error) {
		return spent.plus(held, 1), b.admit(c.Endpoint, spent, held)
	})
	return func(used Usage) error {
		return c.settings.amend(month, func(spent spending) (spending, error) {
			return spent.plus(b.cost(c.Endpoint, used), 1).plus(held, -1), nil
		})
	}, err
}
