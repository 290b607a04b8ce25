// Package migration rehearses pending migrations on a throwaway branch, and turns what they did into measurements.
package migration

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/golden"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/invariant"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// A Rehearsal is one check of a checkout's migrations.
type Rehearsal struct {
	Shelf *golden.Shelf
	// Project has the migrations, production's sizes and the invariants.
	Project *project.Project
	Policy  policy.Policy
	// Base is nil where the checkout has none. OnBase says that it is the branch which is checked out.
	Base   *git.Base
	OnBase bool
	// Reveal, if set, is given what only a person may see.
	Reveal func(*Report)
	// Afterwards, if set, takes what the invariants come to, apart from the rest.
	Afterwards *verdict.Measurements
	// MayBeIdle says that it is no gap if nothing is pending.
	MayBeIdle bool

	// NonePending is set by Check.
	NonePending bool
}

// A Report has the statements' text and the server's messages.
type Report struct {
	*database.Rehearsal

	// Dir is the migrations' folder, from the manifest's.
	Dir string
	// Estimates has one for each of Locks.
	Estimates []Estimate
}

func newReport(p *project.Project, seen *database.Rehearsal) *Report {
	dir, _ := filepath.Rel(p.Dir, p.Path(p.Database.Migrations.Dir)) // both are absolute
	return &Report{Rehearsal: seen, Dir: filepath.ToSlash(dir)}
}

// Queue is the lock that a run which measures time holds, so that no other on the machine disturbs it.
func Queue(home string) string { return filepath.Join(home, "measuring.lock") }

// Check rehearses every pending migration, and then asks the invariants.
func (r *Rehearsal) Check(ctx context.Context, m *verdict.Measurements) error {
	migrations, err := golden.MigrationsOf(r.Project)
	if err != nil {
		return err
	}
	req := database.MigrateRequest{Migrations: migrations, JudgeBase: r.OnBase, Timeout: time.Duration(r.Project.Database.Migrations.Timeout)}
	if r.Base != nil {
		if req.Base, err = golden.FolderAt(ctx, r.Base.Fork, migrations.Dir); err != nil {
			return err
		}
		defer os.RemoveAll(req.Base)
	}
	if r.Base != nil && r.Base.Tip != r.Base.Fork.Commit {
		tip, err := git.Open(ctx, r.Project.Dir, r.Base.Tip)
		if err == nil {
			req.Tip, err = golden.FolderAt(ctx, tip, migrations.Dir)
		}
		if err != nil {
			return err
		}
		defer os.RemoveAll(req.Tip)
	}
	sdk.Report(ctx, sdk.Progress{Phase: "branching"})
	branch, err := r.Shelf.Throwaway(ctx)
	if err != nil {
		return err
	}
	defer branch.Drop(ctx)
	branch.Describe(m)
	sizes := sizesOf(branch.Golden.Record, r.Project.Database.ProductionRows)
	req.Sizes = sizes.production()
	seen, err := branch.Migrate(ctx, req)
	if err != nil {
		return err
	}
	sizes.divide(seen.Partitions)
	report := newReport(r.Project, seen)
	report.Estimates = sizes.estimate(seen)
	r.NonePending = len(seen.Pending) == 0
	r.measure(m, report, sizes)
	if r.Reveal != nil {
		r.Reveal(report)
	}
	if r.NonePending || seen.Failure != nil || len(r.Project.Invariants) == 0 {
		return nil
	}
	sdk.Report(ctx, sdk.Progress{Phase: "checking invariants"})
	req.BaseOnly, req.JudgeBase = true, req.JudgeBase && seen.CaughtUp == 0
	return r.checkInvariants(ctx, cmp.Or(r.Afterwards, m), branch, req)
}

// checkInvariants asks what held before the migrations only of those that fail after them, which spares a passing run that time.
func (r *Rehearsal) checkInvariants(ctx context.Context, m *verdict.Measurements, after *golden.Branch, catchUp database.MigrateRequest) error {
	outcomes, err := invariant.Check(ctx, m, after, r.Project.Invariants, nil)
	if err != nil {
		return err
	}
	var before *golden.Branch
	for _, outcome := range outcomes {
		if outcome.Status != invariant.Violated {
			continue
		}
		if before == nil {
			after.Drop(ctx) // so that the disk need not hold both
			if before, err = after.Sibling(ctx); err != nil {
				return err
			}
			defer before.Drop(ctx)
			if _, err := before.Migrate(ctx, catchUp); err != nil {
				return err
			}
		}
		statement, _ := r.Project.Invariants.Get(outcome.Name)
		rows, err := before.Query(ctx, statement, 0, invariant.TimeLimit)
		if err != nil {
			return err
		}
		blame(m, outcome.Name, rows.Count)
	}
	return nil
}
