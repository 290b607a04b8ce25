package migration

import (
	"context"
	"fmt"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/golden"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// Apply gives a lasting branch the SQL migrations that it lacks, and judges none. It does nothing for a project that
// has a command, or no migrations. Where ok is false, a finding or a gap says which one was not applied.
func Apply(ctx context.Context, m *verdict.Measurements, p *project.Project, branch *golden.Branch) (applied int, ok bool, err error) {
	if p.Database == nil || p.Database.Migrations == nil || p.Database.Migrations.Command != "" {
		return 0, true, nil
	}
	req := database.MigrateRequest{Unjudged: true, Timeout: time.Duration(p.Database.Migrations.Timeout)}
	if req.Migrations, err = golden.MigrationsOf(p); err != nil {
		return 0, false, err
	}
	base, err := branch.Base(ctx)
	if err != nil {
		return 0, false, err
	}
	seen, err := migrateFrom(ctx, branch, base, req)
	if err != nil {
		return 0, false, err
	}
	report := newReport(p, seen)
	findFailure(m, report, p)
	findUnreadable(m, report)
	for _, edited := range seen.Lints {
		report.place(m, edited.File, 0, verdict.Finding{
			Rule: policy.GoldenStale, Title: "This migration has been edited since the branch's database was given it", Fix: "Tear the environment down, and start it again.",
		})
	}
	if seen.Failure != nil || len(seen.Unreadable) > 0 {
		return 0, false, nil
	}
	return len(seen.Pending), true, nil
}

// CatchUp gives a new branch the base's migrations that the golden lacks.
func CatchUp(ctx context.Context, p *project.Project, branch *golden.Branch, base *git.Base) error {
	const next = "Refresh the golden, in case production has it by now."
	if p.Database.MigratesByCommand() {
		out, err := branch.CatchUp(ctx, base.Fork)
		if err == nil && out != nil && out.Failed() && !out.Command.Guessed {
			err = fault.BadDatabase.New("the base's own database.migrations.command %s%s", out.Ending(), out.Cause()).Then(next)
		}
		return err
	}
	migrations, err := golden.MigrationsOf(p)
	if err != nil {
		return err
	}
	seen, err := migrateFrom(ctx, branch, base, database.MigrateRequest{Migrations: migrations, BaseOnly: true, Timeout: time.Duration(p.Database.Migrations.Timeout)})
	if err == nil && seen.Failure != nil {
		err = fault.BadDatabase.New("the base's own %s fails on the golden", verdict.Path(seen.Failure.File)).Then(next)
	}
	return err
}

func findUnreadable(m *verdict.Measurements, report *Report) {
	if n := len(report.Unreadable); n > 0 {
		m.Gaps = append(m.Gaps, fmt.Sprintf("%s could not be applied, being code that only the runner can run; the first is %s. Set database.migrations.command", text.Count(n, "migration"), report.Where(report.Unreadable[0], 0)))
	}
}
