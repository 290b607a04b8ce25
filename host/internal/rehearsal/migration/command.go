package migration

import (
	"context"
	"fmt"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/golden"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// runCommand runs the base's command unjudged, and then the working tree's.
func (r *Rehearsal) runCommand(ctx context.Context, m *verdict.Measurements, t *trial, migrations database.Migrations) error {
	caught, err := r.catchUp(ctx, t)
	if err != nil {
		return err
	}
	if caught != nil && caught.Failed() {
		if !caught.Command.Guessed {
			t.report = r.reportOf(caught)
			return nil
		}
		m.Say("The base has no migrations.command, and this one does not work on its code, so all that the golden lacks is judged.")
		return r.startOver(ctx, t, migrations)
	}
	t.rewind = func(*golden.Branch) error { return nil }
	if err := r.watch(ctx, t, migrations); err != nil || caught == nil || caught.CaughtUp == 0 {
		return err
	}
	if r.OnBase && len(t.report.Pending) == 0 && !t.report.stopped() {
		return r.startOver(ctx, t, migrations)
	}
	t.report.CaughtUp = caught.CaughtUp
	t.rewind = func(before *golden.Branch) error { return CatchUp(ctx, r.Project, before, r.Base) }
	return nil
}

// catchUp returns nil where it is needless. On the base itself, with nothing edited, the base's migrations are the ones to judge.
func (r *Rehearsal) catchUp(ctx context.Context, t *trial) (caught *golden.Outcome, err error) {
	if r.Base == nil {
		return caught, nil
	}
	if r.OnBase {
		if differences, err := r.Base.Fork.Differences(ctx); err != nil || len(differences) == 0 {
			return caught, err
		}
	}
	return t.branch.CatchUp(ctx, r.Base.Fork)
}

// startOver judges all that the golden lacks, on a new branch.
func (r *Rehearsal) startOver(ctx context.Context, t *trial, migrations database.Migrations) (err error) {
	t.branch.Drop(ctx)
	if t.branch, err = t.branch.Sibling(ctx); err != nil {
		return err
	}
	t.rewind = func(*golden.Branch) error { return nil }
	return r.watch(ctx, t, migrations)
}

func (r *Rehearsal) watch(ctx context.Context, t *trial, migrations database.Migrations) error {
	out, err := t.branch.Run(ctx, golden.CommandOf(r.Project.Database.Migrations), database.WatchRequest{Migrations: migrations, Sizes: t.sizes.production()})
	if err == nil {
		t.report = r.reportOf(out)
	}
	return err
}

func (r *Rehearsal) reportOf(out *golden.Outcome) *Report {
	report := newReport(r.Project, out.Rehearsal)
	report.command, report.Output = out, out.Output
	return report
}

// findEnding says how a command ended. It reports whether that leaves nothing to say of a statement's failure.
func findEnding(m *verdict.Measurements, report *Report) (said bool) {
	out := report.command
	if report.Incomplete {
		m.Gaps = append(m.Gaps, "a session of the command was ended before it was seen to its end: it outlived the command, sent more than 200,000 statements or 256 MB, or could not be observed")
	}
	switch {
	case !out.Failed():
		findPassedOver(m, report)
	case out.Command.Revision != nil:
		m.Gaps = append(m.Gaps, fmt.Sprintf("the base's own command %s%s, so no pending migration was tried. Refresh the golden, in case production has its migrations by now. %s", out.Ending(), out.Cause(), AskForMessage))
	case out.Unbuilt || out.Exit.TimedOut && report.Failure == nil:
		m.Gaps = append(m.Gaps, "the command "+out.Ending()+". "+AskForMessage)
	case report.Failure != nil:
		return false
	case !report.Incomplete:
		report.place(m, "", 0, verdict.Finding{Rule: policy.MigrationFailed, Title: "It " + out.Ending(), Fix: AskForMessage})
	}
	return true
}

// findPassedOver is for a command that says it has succeeded, as psql does after an error.
func findPassedOver(m *verdict.Measurements, report *Report) {
	var first database.Statement
	var count int64
	for _, statement := range report.Statements {
		if statement.Outcome == database.Failed {
			if count++; count == 1 {
				first = statement
			}
		}
	}
	if count > 0 {
		report.place(m, first.File, first.Line, verdict.Finding{
			Rule: policy.MigrationFailed, Mild: true, Count: count, Title: "It failed, and the command went on and exited with 0",
			Fix: "Unless the migration expects that, make the command stop at an error, as psql does with -v ON_ERROR_STOP=1.",
		})
	}
}

// sayUnseen says what a command does not show, that a folder of SQL does.
func sayUnseen(m *verdict.Measurements, report *Report, sizes sizes) {
	unseen := "whether an applied migration was edited or a new one is out of order"
	if report.stopped() {
		unseen += "; what the command would have sent next"
	}
	if !sizes.whole {
		unseen += "; how a loop in its own code grows with production's rows"
	}
	m.Say("Not seen: %s.", unseen)
	if n := len(report.Bookkeeping); n > 0 {
		const most = 5
		var names []string
		for _, name := range report.Bookkeeping[:min(n, most)] {
			names = append(names, verdict.Name(name))
		}
		m.Say("Took %s for the runner's own, and did not observe: %s.", text.Count(n, "table"), text.List(names))
	}
}
