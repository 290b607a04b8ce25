package golden

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/containers/disk"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// handOver gives the owner what the admin made.
//
//go:embed handover.sql
var handOver string

// unanalyzed lists the tables that the planner knows nothing of.
const unanalyzed = `SELECT c.oid::regclass::text FROM pg_class c
	WHERE c.relowner = $1::regrole AND c.relkind IN ('r', 'm') AND c.relpersistence <> 't' AND pg_relation_size(c.oid) > 0
	AND NOT EXISTS (SELECT FROM pg_statistic WHERE starelid = c.oid)`

// Seal turns a draft into a golden. A draft that cannot be sealed is deleted.
func (k *Keeper) Seal(ctx context.Context, ref database.Ref) (*database.Golden, error) {
	d, err := k.takeDraft(ref)
	if err != nil {
		return nil, err
	}
	sdk.Report(ctx, sdk.Progress{Phase: "sealing"})
	if err := d.seal(ctx, filepath.Join(ref.Home, ref.ID)); err != nil {
		_ = d.discard(ctx)
		return nil, err
	}
	defer d.held.Close()
	golden := d.describe()
	_, _ = d.spawn() // for the first spare; a branch would meet any failure again
	return &golden, nil
}

func (d *draft) seal(ctx context.Context, sealed string) error {
	if err := d.close(ctx); err != nil {
		return err
	}
	if err := d.supervisor.stop(ctx); err != nil {
		return err
	}
	if err := d.server().Sync(ctx); err != nil {
		return err
	}
	if err := os.Rename(d.dir, sealed); err != nil {
		return err
	}
	d.dir = sealed
	return disk.Sync(filepath.Dir(sealed))
}

// close leaves the database as its branches should find it, and lets nobody in again.
func (d *draft) close(ctx context.Context) error {
	conn, err := d.manage(ctx, goldenDatabase)
	if err != nil {
		return err
	}
	defer pg.Close(conn)
	for _, step := range []string{
		"ALTER ROLE " + ownerRole + " NOLOGIN NOBYPASSRLS PASSWORD NULL",
		"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()",
		"ALTER DATABASE " + goldenDatabase + " OWNER TO CURRENT_USER",
		handOver,
		pg.Disarm,
	} {
		if err := pg.Exec(ctx, conn, step); err != nil {
			return err
		}
	}
	if d.Unlogged, err = pg.Column[string](ctx, conn, findUnlogged); err != nil {
		return err
	}
	if err := errors.Join(d.save(), setPersistence(ctx, conn, d.Unlogged, "LOGGED"), analyze(ctx, conn)); err != nil {
		return err
	}
	control, err := d.control(ctx)
	if err != nil {
		return err
	}
	defer pg.Close(control)
	return pg.Exec(ctx, control, "ALTER DATABASE "+goldenDatabase+" ALLOW_CONNECTIONS false IS_TEMPLATE false CONNECTION LIMIT -1")
}

// analyze does once what each branch would otherwise have to. It passes over a table with an index whose expression fails here.
func analyze(ctx context.Context, conn *pgx.Conn) error {
	tables, err := pg.Column[string](ctx, conn, unanalyzed, ownerRole)
	for _, table := range tables {
		if err := pg.Exec(ctx, conn, "VACUUM (FREEZE, ANALYZE) "+table); serious(err) {
			return err
		}
	}
	return err
}
