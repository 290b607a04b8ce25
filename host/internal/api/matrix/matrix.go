// Package matrix answers "who can call what?": it sends each endpoint as each
// sender, and says which answers deserve a look.
package matrix

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
	"github.com/greenroom-dev/greenroom/host/internal/api/chain"
	"github.com/greenroom-dev/greenroom/host/internal/api/identity"
	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/api/step"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// A Matrix is the result of check_access.
type Matrix struct {
	Summary   string     `json:"summary"`
	Senders   []string   `json:"senders"`
	Endpoints []Endpoint `json:"endpoints"`
	Total     int        `json:"total"`
	Findings  []Finding  `json:"findings"`
}

// An Endpoint is one row, with a result for each sender.
type Endpoint struct {
	ID      string                 `json:"id"`
	Results schema.Ordered[Result] `json:"results"`
}

// A Result is one cell. It has a Status or an Error.
type Result struct {
	// Status is the first answer's, before any redirect.
	Status *int `json:"status,omitzero"`
	// StatusText comes with a failure, which a 200 may be.
	StatusText string `json:"statusText,omitempty"`
	RunID      string `json:"runId,omitempty"`
	// Unexpected marks a success that `allowed` does not list.
	Unexpected bool   `json:"unexpected,omitzero"`
	Error      string `json:"error,omitempty"`
}

// A cell is one sender's request to one endpoint, and what came of it.
type cell struct {
	Result

	row      *row
	column   string
	allowed  bool
	call     *chain.Call
	prepared *send.Prepared

	succeeded, redirected bool
	blame                 protocol.Blame
	// otherOrg says that the token was not for the column's org.
	otherOrg bool
	// afterWrite says that another sender's write went through first.
	afterWrite  bool
	tenant, org string
	// body stands for a successful answer's body. It is "" for an empty one.
	body string
}

// Check asks for one approval, and then sends every cell.
func Check(ctx context.Context, trip *send.Trip, catalogs *catalog.Cache, q *Question) (*Matrix, error) {
	rows, err := q.rows(ctx, trip, catalogs)
	if err != nil {
		return nil, err
	}
	columns, err := q.columns(trip, rows)
	if err != nil {
		return nil, err
	}
	plan := chain.NewPlan(trip)
	for _, r := range rows {
		if err := r.prepare(ctx, plan, columns); err != nil {
			return nil, err
		}
	}
	if err := plan.Approve(ctx, ""); err != nil {
		return nil, err
	}
	sendAll(ctx, trip, inSendingOrder(rows))
	return report(rows, columns), ctx.Err()
}

// prepare fails for a request that nobody could send. A sender who cannot authenticate costs one cell.
func (r *row) prepare(ctx context.Context, plan *chain.Plan, columns []string) error {
	for i, column := range columns {
		sender, org, _ := strings.Cut(column, "/")
		c := &cell{row: r, column: column, allowed: slices.Contains(r.allowed, column) || slices.Contains(r.allowed, sender)}
		var err error
		c.call, err = plan.Call(ctx, step.Spec{Request: send.Request{EndpointID: r.ID(), Overrides: r.overrides, AuthProvider: r.authFor(sender), Sender: sender, Org: org, MaxEvents: 1}})
		switch anonymous := i == 0; {
		case err == nil:
			c.prepared = c.call.Foreseen()
		case identity.Halts(err):
			return err
		case anonymous:
			failure := *fault.From(err)
			failure.Detail = r.ID() + ": " + failure.Detail
			return &failure
		default:
			c.Error = identity.Sentence(err)
		}
		r.cells = append(r.cells, c)
	}
	return nil
}

// inSendingOrder puts reads first, then the writes that should be refused, and
// deletions last: once a thing is gone, everyone gets the same answer.
func inSendingOrder(rows []*row) []*cell {
	var cells []*cell
	for _, r := range rows {
		cells = append(cells, slices.DeleteFunc(slices.Clone(r.cells), func(c *cell) bool { return c.prepared == nil })...)
	}
	rank := func(c *cell) int {
		deletes := c.row.Endpoint.Method == http.MethodDelete
		return slices.Index([]bool{!c.prepared.Writes, !c.allowed && !deletes, !c.allowed, !deletes, true}, true)
	}
	slices.SortStableFunc(cells, func(a, b *cell) int { return rank(a) - rank(b) })
	return cells
}

func sendAll(ctx context.Context, trip *send.Trip, cells []*cell) {
	written := false
	refusedLogins := map[string]string{} // trying one again could lock the account
	for _, c := range cells {
		who := fmt.Sprint(c.prepared.As())
		if c.Error = refusedLogins[who]; c.Error != "" || ctx.Err() != nil {
			continue
		}
		trip.Caller.Report("%s as %s", c.row.ID(), c.column)
		result, err := c.call.Go(ctx)
		if err != nil {
			c.Error = text.Line(trip.Host.Redactor.String(fault.From(err).Detail), 300)
			if fault.LoginRefused.Is(err) {
				refusedLogins[who] = c.Error
			}
			continue
		}
		c.read(result.Outcome)
		c.afterWrite, c.Unexpected = written, c.succeeded && !c.otherOrg && c.row.allowed != nil && !c.allowed
		written = written || c.succeeded && c.prepared.Writes && c.call.PrerunChain == "" // which gives each sender a thing of their own
	}
}

func (c *cell) read(outcome *send.Outcome) {
	run := outcome.Run
	c.Status, c.RunID, c.blame = run.Status, run.ID, outcome.Blame
	if c.otherOrg = outcome.OtherOrg; run.Failed {
		c.StatusText = outcome.StatusText
	}
	if len(outcome.Redirects) > 0 {
		c.Status = &outcome.Redirects[0].Status
	}
	// A redirect may lead to the thing itself, or to a login page.
	c.redirected = *c.Status/100 == 3 && !run.Failed
	c.succeeded = !run.Failed && !c.redirected
	if as := run.As; as != nil {
		c.org = cmp.Or(as.TokenOrg, as.Org)
		if !strings.Contains(c.column, "/") {
			c.tenant = c.prepared.Tenant()
		}
	}
	if c.succeeded {
		c.body = bodyOf(outcome)
	}
}
