// Package invariant asks a branch's data the manifest's questions, none of which may return a row.
package invariant

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/golden"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// TimeLimit is how long one statement may run.
const TimeLimit = 2 * time.Minute

// Violated is the status of one that returned rows.
const Violated = "violated"

// An Outcome is what an agent may know of one invariant.
type Outcome struct {
	Name string `json:"name"`
	// Status is held, violated or error.
	Status  string   `json:"status"`
	Rows    *int64   `json:"rows,omitzero"`
	Columns []string `json:"columns,omitempty"`
	// Condition is Postgres's name for an error, such as undefined_table.
	Condition string `json:"condition,omitempty"`
}

// Around checks the invariants before and after some work, even where that fails. branch may be nil.
func Around(ctx context.Context, m *verdict.Measurements, branch *golden.Branch, invariants schema.Ordered[string], work func() error) error {
	if branch == nil || len(invariants) == 0 {
		return work()
	}
	before, after := &verdict.Measurements{}, &verdict.Measurements{}
	if _, err := Check(ctx, before, branch, invariants, nil); err != nil {
		return err
	}
	stopped := work()
	_, err := Check(ctx, after, branch, invariants, nil)
	Excuse(after, before)
	m.Add(after)
	return cmp.Or(stopped, err)
}

// Excuse leaves a run the blame only for a violation to which it has added rows.
func Excuse(after, before *verdict.Measurements) {
	for i, finding := range after.Findings {
		if slices.ContainsFunc(before.Findings, func(was verdict.Finding) bool { return was.Where == finding.Where && was.Count >= finding.Count }) {
			after.Findings[i].Rule, after.Findings[i].Title = policy.AlreadyBroken, finding.Title+". It was already broken before the run"
		}
	}
}

// Check runs each invariant. reveal, if set, is given the first rows of each that does not hold, for a person.
func Check(ctx context.Context, m *verdict.Measurements, branch *golden.Branch, invariants schema.Ordered[string], reveal func(name string, rows *database.Rows)) ([]Outcome, error) {
	const shownRows, shownColumns = 20, 20
	var outcomes []Outcome
	wanted, held := shownRows, 0
	if reveal == nil {
		wanted, m.Withheld = 0, append(m.Withheld, "the rows behind a violation, and Postgres's messages; `greenroom invariants` shows them to a person")
	}
	for name, statement := range invariants.All() {
		rows, err := branch.Query(ctx, statement, wanted, TimeLimit)
		if err != nil {
			return outcomes, err
		}
		outcome := Outcome{Name: name, Status: "held", Rows: &rows.Count}
		switch {
		case rows.Code != "":
			outcome = Outcome{Name: name, Status: "error", Condition: verdict.Name(cmp.Or(rows.Condition, rows.Code))}
			m.Gaps = append(m.Gaps, fmt.Sprintf("the invariant %s could not be checked (%s)", name, outcome.Condition))
		case rows.Count > 0:
			for _, column := range rows.Columns[:min(len(rows.Columns), shownColumns)] {
				outcome.Columns = append(outcome.Columns, verdict.Name(column))
			}
			outcome.Status = Violated
			m.Find(policy.InvariantBroken, name, rows.Count, fmt.Sprintf("It returned %s, with the columns %s", text.Count(int(rows.Count), "row"), text.List(outcome.Columns)),
				"Ask a person to run `greenroom invariants`, which shows the rows.")
		default:
			held++
		}
		if outcomes = append(outcomes, outcome); reveal != nil && outcome.Status != "held" {
			reveal(name, rows)
		}
	}
	m.Say("%d of %s held.", held, text.Count(len(invariants), "invariant"))
	m.Measure("invariants_held", float64(held), "invariants")
	return outcomes, nil
}
