// Package workflow does the manifest's workflows in a browser, tries each failure again on fresh
// data, and then asks the invariants what the pages could not show.
package workflow

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/golden"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/invariant"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/run"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/visit"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// A Run does workflows on one environment. Its caller keeps any start away from that.
type Run struct {
	Access    *workspace.Access
	Pipeline  *send.Pipeline
	Env       *environment.Environment
	Workflows schema.Ordered[project.Workflow]
	// Watch, if set, hears of each step as it ends. Reveal, if set, is given the Report, which is for a person.
	Watch  func(workflow string, a *Attempt, step Step)
	Reveal func(*Report)

	browser *visit.Browser
	folder  *visit.Folder
	// data is nil where there is no database.
	data *golden.Branch
	// retried has what the invariants found in the throwaways.
	retried  []verdict.Finding
	sessions int
}

// Choose returns the named workflows in the manifest's order, or with no names all of them.
func Choose(all schema.Ordered[project.Workflow], names []string) (schema.Ordered[project.Workflow], error) {
	for _, name := range names {
		if _, ok := all.Get(name); !ok {
			return nil, fault.InvalidArgument.New("there is no workflow %q; the manifest has: %s", text.Line(name, 80), text.List(all.Names())).
				At("workflows").Then("Name some of those, or none for all.")
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(w schema.Entry[project.Workflow]) bool { return len(names) > 0 && !slices.Contains(names, w.Name) }), nil
}

// Check measures. What was found before an error still counts.
func (r *Run) Check(ctx context.Context, m *verdict.Measurements) (err error) {
	m.Golden = r.Env.Golden
	sdk.Report(ctx, sdk.Progress{Phase: "starting the browser"})
	if r.browser, err = visit.Launch(ctx, r.Access); err != nil {
		findNoVerdict(m, len(r.Workflows), true)
		return err
	}
	defer r.browser.Quit(ctx)
	if r.folder, err = visit.NewFolder(ctx, r.Access.Workspace); err != nil {
		return err
	}
	if r.data, err = r.Env.Database(ctx, r.Access); err != nil {
		return err
	}
	served, after := r.Env.Serves(), &verdict.Measurements{}
	report := &Report{Run: run.ID(ctx), At: time.Now().UTC(), Browser: text.Line(r.browser.Version, 100), Folder: r.folder.Dir}
	err = invariant.Around(ctx, after, r.data, r.Access.Invariants, func() error { return r.doAll(ctx, m, report) })
	if ctx.Err() != nil {
		return ctx.Err()
	}
	r.tell(m, report, err != nil)
	r.addInvariants(m, after)
	if now := (&verdict.Measurements{}); served { // so one that is down has died under the workflows
		err = cmp.Or(err, r.Env.Judge(ctx, now))
		m.Findings = append(m.Findings, now.Findings...)
	}
	if r.Reveal != nil {
		r.Reveal(report)
	}
	return cmp.Or(err, r.folder.Report(report))
}

// doAll blocks all that follow an error.
func (r *Run) doAll(ctx context.Context, m *verdict.Measurements, report *Report) (err error) {
	for name, workflow := range r.Workflows.All() {
		outcome := &Outcome{Name: name, Status: Blocked}
		report.Workflows = append(report.Workflows, outcome)
		if err == nil {
			err = r.do(ctx, m, outcome, &workflow)
		}
	}
	return err
}

func (r *Run) do(ctx context.Context, m *verdict.Measurements, o *Outcome, workflow *project.Workflow) error {
	sdk.Report(ctx, sdk.Progress{Phase: "doing " + o.Name})
	first, err := r.attempt(ctx, r.Env, o, workflow)
	if err == nil && first.fails() {
		sdk.Report(ctx, sdk.Progress{Phase: "trying " + o.Name + " again on fresh data"})
		err = r.retry(ctx, m, o, workflow)
	}
	if err == nil {
		o.Status = statusOf(o.Attempts, workflow.Unchecked() == "")
	}
	return err
}

// retry has a throwaway for each failure, so that no other workflow's rows are in its way.
func (r *Run) retry(ctx context.Context, m *verdict.Measurements, o *Outcome, workflow *project.Workflow) error {
	fresh, err := environment.Beside(ctx, r.Access, &verdict.Measurements{}, r.data)
	if fresh != nil {
		defer fresh.Discard(ctx, m)
	}
	var data *golden.Branch
	if err == nil {
		data, err = fresh.Database(ctx, r.Access)
	}
	if err != nil {
		failure := fault.From(run.Explain(r.Access.Workspace, err))
		o.Attempts = append(o.Attempts, &Attempt{Retry: true, Trouble: &visit.Trouble{Problem: browser.NoAnswer, Why: text.Line(failure.Detail, 200), Fix: failure.Next}})
		return ctx.Err()
	}
	after := &verdict.Measurements{}
	err = invariant.Around(ctx, after, data, r.Access.Invariants, func() error {
		_, err := r.attempt(ctx, fresh, o, workflow)
		return err
	})
	r.retried = append(r.retried, after.Findings...)
	return err
}

// statusOf is given a retry wherever the first attempt failed. checked says that the workflow ends in an expectation.
func statusOf(attempts []*Attempt, checked bool) Status {
	first, last := attempts[0], attempts[len(attempts)-1]
	switch {
	case last.fails():
		return Failed
	case last.Trouble != nil && !first.fails():
		return Blocked
	case last.Trouble != nil || !checked:
		return Unverified
	case first.fails():
		return Flaky
	}
	return Passed
}
