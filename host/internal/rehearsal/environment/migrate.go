package environment

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/plugin"
	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/migration"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/seal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// migrate applies what is pending, unless this database has already met these files. It reports whether none failed.
func (s *Start) migrate(ctx context.Context, m *verdict.Measurements) (bool, error) {
	if s.database == nil || s.ws.Database.Migrations == nil {
		return true, nil
	}
	if s.release != nil {
		err := migration.CatchUp(ctx, s.ws.Project, s.database, s.release)
		return err == nil, err
	}
	declared := s.ws.Database.Migrations
	stamp := project.Digest(s.database.URL, fmt.Sprint(*declared), s.sealed.Checkout.Stamp())
	if stamp == s.Migrated {
		return true, nil
	}
	sdk.Report(ctx, sdk.Progress{Phase: "migrating"})
	files := s.findEdits(m, declared)
	if declared.Command == "" {
		applied, ok, err := migration.Apply(ctx, m, s.ws.Project, s.database)
		if !ok {
			return false, err
		}
		if applied > 0 {
			m.Say("Applied %s.", text.Count(applied, "migration"))
		}
	} else if exit, err := s.sealed.Run(ctx, project.MigrationsLog, declared.Command, declared.Service, time.Duration(declared.Timeout)); err != nil {
		return false, err
	} else if seal.Failed(exit) {
		m.Find(policy.MigrationFailed, "database.migrations.command", 1, "It "+seal.Ending(exit), readLog(project.MigrationsLog))
		return false, nil
	}
	s.Migrated, s.Migrations = stamp, files
	return true, nil
}

// findEdits is for a command, whose runner passes over a migration that it has applied, whatever that says now.
// It returns the hashes to remember.
func (s *Start) findEdits(m *verdict.Measurements, declared *project.Migrations) map[string]string {
	if declared.Command == "" || declared.Dir == "" {
		return nil
	}
	files, dir := map[string]string{}, s.ws.Path(declared.Dir)
	for _, name := range git.Below(dir, ".") {
		files[name], _ = plugin.HashFile(filepath.Join(dir, name)) // one that cannot be read counts as edited
	}
	if s.database.IsNew {
		return files
	}
	for _, name := range slices.Sorted(maps.Keys(s.Migrations)) {
		if files[name] != s.Migrations[name] {
			m.Find(policy.Behind, verdict.Path(filepath.Join(declared.Dir, name)), 1, "This migration has been edited or removed since the branch's database was given it",
				"Call `teardown_environment`, and start again.")
		}
	}
	maps.Copy(files, s.Migrations)
	return files
}
