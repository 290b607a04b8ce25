package chain

import (
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// An Outcome sums up the passes through one node. It is zero for one that the run did not reach.
type Outcome struct {
	// Passes leaves out those that were skipped.
	Passes     int     `json:"passes"`
	Failed     int     `json:"failed,omitzero"`
	DurationMs float64 `json:"durationMs"`
	// The rest is of the first pass that failed, or else of the last.
	HTTPStatus *int     `json:"httpStatus,omitzero"`
	RunID      string   `json:"runId,omitempty"`
	Messages   []string `json:"messages,omitempty"`
}

func (o *Outcome) add(row *Row) {
	const mostMessages = 3
	if o.Failed == 0 {
		o.HTTPStatus, o.RunID, o.Messages = row.HTTPStatus, row.RunID, row.Messages[:min(len(row.Messages), mostMessages)]
	}
	if row.Status == Errored {
		o.Failed++
	}
	o.Passes++
	o.DurationMs += row.DurationMs
}

func (o *Outline) fill(outcomes map[string]Outcome) {
	for _, point := range slices.Concat(o.Nodes, o.Teardown) {
		if point.Outcome = outcomes[point.ID]; point.Inner != nil {
			point.Inner.fill(outcomes)
		}
	}
}

// record keeps how a chain's run went, for the console.
func (run *Run) record(result *Result, start time.Time) (err error) {
	trip, outcomes := run.plan.trip, map[string]Outcome{}
	for _, row := range result.Nodes {
		if outcome := outcomes[row.ID]; row.Status != Skipped {
			outcome.add(row)
			outcomes[row.ID] = outcome
		}
	}
	outline := run.program.Outline(run.plan.Files(), trip.Host.Redactor)
	outline.fill(outcomes)
	kept := &store.ChainRun{
		Chain: result.Name, At: start, Environment: trip.Env.Name, Client: trip.Caller.Client,
		Status: result.Status, FailedNode: result.FailedNode, Error: result.Error, DurationMs: result.DurationMs,
	}
	if trip.Session != nil {
		kept.Session = trip.Session.ID
	}
	if kept.Outline, err = text.Marshal(outline); err != nil {
		return err
	}
	err = trip.Store.Update(func(tx *store.Tx) error { return tx.AddChainRun(kept) })
	result.Record = kept.ID
	return err
}
