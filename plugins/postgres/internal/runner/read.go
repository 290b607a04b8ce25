package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// Read returns what the runner of a folder would do to a database, which it only reads. The journal may be nil.
func Read(ctx context.Context, conn *pgx.Conn, had Journal, req *database.MigrateRequest) (*Plan, error) {
	work, err := openFolder(req.Migrations.Dir)
	if err != nil {
		return nil, err
	}
	defer work.close()
	var base *folder
	if req.Base != "" {
		if base, err = openFolder(req.Base); err != nil {
			return nil, inBase(err)
		}
		defer base.close()
	}
	db, err := readCatalog(ctx, conn, req.Migrations.Table)
	if err != nil {
		return nil, err
	}
	r, err := detect(ctx, db, req.Migrations, work, base)
	if err != nil {
		return nil, err
	}
	s := &survey{runner: r, db: db, hasBase: base != nil, had: had}
	var ignored []string
	s.work, ignored = r.list(work)
	if base != nil {
		s.base, _ = r.list(base) // its faults may be what this change mends
	}
	if err := r.checkListing(work, base, s.work, ignored); err != nil {
		return nil, err
	}
	if err := s.consult(ctx, req.Migrations.Table); err != nil {
		return nil, err
	}
	s.chooseBaseline()
	plan, err := s.plan(req.JudgeBase)
	if err == nil && req.Tip != "" {
		plan.Rivals, err = s.rivals(req.Tip)
	}
	return plan, err
}

// consult finds what the database has applied, or is taken to have.
func (s *survey) consult(ctx context.Context, override string) (err error) {
	db := s.db
	if s.history, err = db.history(ctx, s.runner, override, slices.Concat(s.work, s.base)); err != nil {
		return err
	}
	switch h := s.history; {
	case h == nil:
	case h.foreign && (override != "" || !s.hasBase):
		return invalid("", 0, setTable+" Its rows must not be masked.", "no column of %s has the name or the number of any of these migrations", h)
	case h.foreign:
	case h.empty() && len(db.tables) > 1 && len(s.base) > 0: // as a dump of the schema alone leaves it
	default:
		return nil
	}
	s.history = nil
	switch {
	case len(db.tables) == 0:
		s.history = db.newHistory(s.runner, override)
	case override != "" && !slices.ContainsFunc(db.tables, parseTable(override).names):
		return invalid("", 0, setTable, "the database has no table %s", override)
	case !s.hasBase:
		return invalid("", 0, setTable+" If it keeps none, name a base revision, whose migrations are then taken as applied.",
			"nothing says which migrations are pending: the database has tables but no %s history, and there is no base revision", s.runner.name)
	}
	return nil
}

// chooseBaseline keeps the latest migration that replaces others, if the database is to start from one, and drops the rest.
func (s *survey) chooseBaseline() {
	from, chosen := s.base, ""
	if len(from) == 0 {
		from = s.work
	}
	if h := s.history; h != nil && h.empty() {
		for _, e := range from {
			if e.replaces != "" {
				chosen, h.through, h.baseline = e.id, e.replaces, e.replaces
			}
		}
	}
	unused := func(e *entry) bool { return e.replaces != "" && e.id != chosen }
	s.work, s.base = slices.DeleteFunc(s.work, unused), slices.DeleteFunc(s.base, unused)
}

func inBase(err error) error {
	if failure, ok := errors.AsType[*sdk.Error](err); ok {
		failure.Message = "in the base revision, " + failure.Message
	}
	return err
}
