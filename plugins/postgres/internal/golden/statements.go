package golden

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/lint"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

const statsModule = "pg_stat_statements"

// counting is for a golden's server that has the module. Only a branch's owner is tracked, by a setting of that role.
var counting = []string{
	"shared_preload_libraries=" + statsModule,
	statsModule + ".track=none", statsModule + ".track_utility=off", statsModule + ".save=off", statsModule + ".max=10000",
}

// openTotals puts the extension where no branch has it and only a superuser can use it, and frees the room that dropped branches took.
var openTotals = []string{
	"SET LOCAL client_min_messages = error",
	"SELECT pg_advisory_xact_lock(" + totalsLock + ")",
	"CREATE SCHEMA IF NOT EXISTS totals",
	"CREATE EXTENSION IF NOT EXISTS pg_stat_statements SCHEMA totals",
	`SELECT totals.pg_stat_statements_reset(0, dbid, 0)
		FROM (SELECT dbid FROM totals.pg_stat_statements(false) EXCEPT SELECT oid FROM pg_database) dropped`,
}

const readTotals = `SELECT queryid, left(coalesce(query, ''), 40000), calls, (total_exec_time * 1e6)::bigint, rows,
		shared_blks_hit + shared_blks_read + local_blks_hit + local_blks_read + temp_blks_read
	FROM totals.pg_stat_statements
	WHERE userid = $1::regrole AND dbid = (SELECT oid FROM pg_database WHERE datname = $2) AND toplevel AND calls > 0
	ORDER BY total_exec_time DESC, queryid`

// Statements gives the totals of what a branch's owner has run.
func Statements(ctx context.Context, req *database.StatementsRequest) (*database.Statements, error) {
	v, err := enter(ctx, req.Golden)
	if err != nil {
		return nil, err
	}
	defer v.leave()
	b, err := v.serveBranch(ctx, req.Branch)
	if err != nil {
		return nil, err
	}
	out := &database.Statements{}
	if out.Unavailable, err = v.whyUncounted(ctx); out.Unavailable != "" || err != nil {
		return out, err
	}
	if err := pg.Exec(ctx, v.conn, openTotals...); err != nil {
		return nil, err
	}
	rows, _ := v.conn.Query(ctx, readTotals, b.Copy.owner(), b.Copy.branch()) // ForEachRow returns the error
	var s database.StatementTotal
	var nanoseconds int64
	_, err = pgx.ForEachRow(rows, []any{&s.ID, &s.Text, &s.Calls, &nanoseconds, &s.Rows, &s.Blocks}, func() error {
		if outline := lint.OutlineOf(s.Text); !isHousekeeping(outline) {
			s.Text, s.Verb, s.Tables, s.Time = clip(s.Text), outline.Verb, outline.Tables, time.Duration(nanoseconds)
			out.Statements = append(out.Statements, s)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return out, v.conn.QueryRow(ctx, "SELECT stats_reset, dealloc FROM totals.pg_stat_statements_info").Scan(&out.Since, &out.Evictions)
}

func (v *visit) whyUncounted(ctx context.Context) (string, error) {
	var loaded, installed bool
	err := v.conn.QueryRow(ctx, `SELECT current_setting('shared_preload_libraries') = $1, EXISTS (SELECT FROM pg_available_extensions WHERE name = $1)`, statsModule).
		Scan(&loaded, &installed)
	switch {
	case err != nil || loaded && installed:
		return "", err
	case installed:
		return fmt.Sprintf("The golden's server was started without %s. It tries again at its next start: refresh the golden, or leave it unused for %.0f minutes.", statsModule, idleAfter.Minutes()), nil
	case v.Image.ID != "":
		return "The golden's image lacks " + statsModule + ". Set database.image to one that has it, and refresh the golden.", nil
	}
	return fmt.Sprintf("Postgres %d here lacks %s. Install its contrib package, and refresh the golden.", v.Version, statsModule), nil
}

// isHousekeeping is true of a pool's ping, and of a look at the catalogue, such as Greenroom takes in a migration's session.
func isHousekeeping(o lint.Outline) bool {
	if o.Verb != "SELECT" {
		return false
	}
	names := o.Tables
	if len(names) == 0 {
		names = o.Functions
	}
	return !slices.ContainsFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, "pg_") && !strings.HasPrefix(name, "information_schema.") && !slices.Contains(sessionFunctions, name)
	})
}

var sessionFunctions = []string{"now", "version", "set_config", "current_setting", "current_schema", "current_schemas", "current_database", "to_regclass"}
