package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// watch runs a command on a new branch. It has failed if it returns an error.
func (k *keeper) watch(t *testing.T, dir string, command func(conn *pgx.Conn) error) *database.Rehearsal {
	t.Helper()
	branch := k.pending(t).Branch
	access := must(k.Watch(t.Context(), &database.WatchRequest{Golden: k.ref, Branch: branch, Migrations: database.Migrations{Dir: dir}}))
	conn := must(pgx.Connect(t.Context(), access.URL))
	err := command(conn)
	pg.Close(conn)
	return must(k.Watched(t.Context(), &database.WatchedRequest{Golden: k.ref, Branch: branch, Failed: err != nil}))
}

// sending is a command that sends each text as a simple query.
func sending(t *testing.T, texts ...string) func(*pgx.Conn) error {
	t.Helper()
	return func(conn *pgx.Conn) error {
		for _, text := range texts {
			if err := pg.Exec(t.Context(), conn, text); err != nil {
				return err
			}
		}
		return nil
	}
}

func lintsOf(seen *database.Rehearsal) (all []string) {
	for _, lint := range seen.Lints {
		all = append(all, fmt.Sprintf("%s %s:%d %v", lint.Rule, lint.File, lint.Line, lint.Waived))
	}
	return all
}

func TestACommandIsWatched(t *testing.T) { //nolint:gocognit // its parts share one golden
	t.Parallel()
	k := start(t).build(store + "CREATE TABLE schema_migrations_lock (held bool); INSERT INTO schema_migrations_lock VALUES (false)")
	const all = "AccessExclusive reads_and_writes"

	t.Run("in either protocol it is seen to do what replayed SQL is", func(t *testing.T) {
		for _, c := range []struct{ sql, want string }{
			{"ALTER TABLE users ALTER age SET NOT NULL", "users " + all + " 0-0; 0:users scanned"},
			{"CREATE INDEX CONCURRENTLY ON users (email)|DROP INDEX CONCURRENTLY users_age", "0:users scanned indexed"},
			{"VACUUM FULL tiny|TRUNCATE empty", "tiny " + all + " 0-0; empty " + all + " 1-1; 0:tiny rewrote"},
			{
				"BEGIN|SET TRANSACTION ISOLATION LEVEL SERIALIZABLE|LOCK tiny|UPDATE orders SET user_id = 1|COMMIT|UPDATE orders SET user_id = 2",
				"tiny " + all + " 0-1; orders RowExclusive row_writes 1-1; orders RowExclusive row_writes 2-2; 1:orders scanned 5000; 2:orders scanned 5000",
			},
			{"GRANT ALL ON tiny TO nobody_here|CREATE POLICY p ON empty TO someone USING (true)", "empty " + all + " 1-1"},
			{"CREATE UNIQUE INDEX CONCURRENTLY canary ON users (email)", "line 1 unique_violation; "},
			{"INSERT INTO tiny VALUES (3, 3)|INSERT INTO tiny VALUES (3, 3)", "0:tiny 1; line 2 unique_violation tiny_pkey"},
			{"CREATE TABLE t (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)|INSERT INTO t VALUES (1), (1)", "line 2 unique_violation"},
			{"UPDATE nothing SET n = 1", "line 1 undefined_table"},
		} {
			texts := strings.Split(c.sql, "|")
			extended := func(conn *pgx.Conn) (err error) {
				for i := 0; i < len(texts) && err == nil; i++ {
					_, err = conn.PgConn().ExecParams(t.Context(), texts[i], nil, nil, nil, nil).Close()
				}
				return err
			}
			for protocol, command := range []func(*pgx.Conn) error{sending(t, texts...), extended} {
				if seen := certain(k.watch(t, "", command)); observed(seen) != c.want || seen.Incomplete {
					t.Errorf("%s, in protocol %d\n got %s\nwant %s", c.sql, protocol, observed(seen), c.want)
				}
			}
		}
	})

	t.Run("it is answered as the server would answer", func(t *testing.T) {
		seen := k.watch(t, "", func(conn *pgx.Conn) error {
			url, ctx := conn.Config().ConnString(), t.Context()
			denied(t, url, "INSERT INTO tiny VALUES (3, 3); SELECT 1/0", "division_by_zero")
			denied(t, url, "SELECT 1; CREATE INDEX CONCURRENTLY ON tiny (v)", "active_sql_transaction")
			denied(t, url, "SELECT 'unclosed", "syntax_error")
			denied(t, strings.Replace(url, "/branch_", "/spare_", 1), "SELECT 1", "invalid_catalog_name")
			expect(t, url, "SELECT 1;\r\nSELECT count(*), length('\r\n') FROM tiny", "2 2")
			must(conn.CopyFrom(ctx, pgx.Identifier{"tiny"}, []string{"id"}, pgx.CopyFromRows([][]any{{7}, {8}})))
			batch := &pgx.Batch{}
			batch.Queue("UPDATE tiny SET v = $1 WHERE id = $2", 5, 7)
			batch.Queue("UPDATE tiny SET v = $1 WHERE v IS NULL", 6)
			must(0, conn.SendBatch(ctx, batch).Close())
			must(0, conn.Ping(ctx))
			if got := must(pg.Column[int](ctx, conn, "SELECT id FROM users WHERE id > $1", 10)); len(got) != 4990 {
				t.Errorf("got %d rows", len(got))
			}
			expect(t, url, "SELECT v FROM tiny WHERE id > 2 ORDER BY id", "5 6")
			return nil
		})
		if got := observed(seen); seen.Failure != nil || seen.Incomplete || !strings.Contains(got, ":tiny 2") || !strings.Contains(got, ":tiny 1; ") || !strings.Contains(got, ":tiny scanned 1") {
			t.Errorf("observed %s in %+v", got, seen)
		}
	})

	books := []string{
		"SELECT pg_advisory_lock(1)", "CREATE TABLE IF NOT EXISTS public.schema_migrations (version text)", "BEGIN", "LOCK TABLE schema_migrations",
		`UPDATE "schema_migrations_lock" SET held = true`, "SELECT * FROM schema_migrations",
	}
	t.Run("its bookkeeping is no migration", func(t *testing.T) {
		seen := k.watch(t, "", func(conn *pgx.Conn) error {
			denied(t, conn.Config().ConnString(), "SELECT FROM probed", "undefined_table")
			return sending(t, books...)(conn)
		})
		if len(seen.Pending)+len(seen.Statements)+len(seen.Locks)+len(seen.Lints) > 0 || len(seen.Bookkeeping) != 2 {
			t.Errorf("%+v", seen)
		}
	})

	t.Run("its lints name the files that its history does", func(t *testing.T) {
		dir := t.TempDir()
		for _, name := range []string{"1_index.rb", "2_drop.rb"} {
			must(0, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		}
		seen := k.watch(t, dir, sending(t, append(slices.Clone(books),
			"SET LOCAL lock_timeout = '1s'; SET LOCAL statement_timeout = '1min'", "CREATE INDEX ON users (email)", "INSERT INTO schema_migrations VALUES ('1')",
			"ALTER TABLE users ADD a int; ALTER TABLE orders DROP user_id; -- greenroom:allow drop_column unused", "INSERT INTO schema_migrations VALUES ('2')", "COMMIT")...))
		got := lintsOf(seen)
		if !slices.Equal(seen.Pending, []string{"1_index.rb", "2_drop.rb"}) || !slices.Contains(got, "index_not_concurrent 1_index.rb:1 false") || !slices.Contains(got, "drop_column 2_drop.rb:3 true") ||
			strings.Contains(strings.Join(got, ""), "timeout") {
			t.Errorf("%q in %q", got, seen.Pending)
		}
	})

	t.Run("a lock counts while the command is busy elsewhere", func(t *testing.T) {
		seen := k.watch(t, "", func(conn *pgx.Conn) error {
			must(0, sending(t, "BEGIN; LOCK tiny")(conn))
			run(t, conn.Config().ConnString(), "SELECT pg_sleep(0.3)")
			return nil
		})
		if len(seen.Locks) != 1 || seen.Locks[0].Held < 300*time.Millisecond {
			t.Errorf("%+v", seen.Locks)
		}
	})

	t.Run("its URL is no way to the server itself, nor to another role", func(t *testing.T) {
		k.watch(t, "", func(conn *pgx.Conn) error {
			config := conn.Config().Config.Copy()
			config.User = "greenroom_admin"
			other := must(pgconn.ConnectConfig(t.Context(), config))
			defer other.Close(t.Context())
			if other.ParameterStatus("is_superuser") != "off" {
				t.Error("it is a superuser")
			}
			denied(t, strings.Replace(conn.Config().ConnString(), "/"+filepath.Base(config.Host), "", 1), "SELECT 1", "invalid_password")
			return nil
		})
	})

	t.Run("one that is out of time is ended with its locks known", func(t *testing.T) {
		branch := k.pending(t).Branch
		conn := must(pgconn.Connect(t.Context(), must(k.Watch(t.Context(), &database.WatchRequest{Golden: k.ref, Branch: branch})).URL))
		defer conn.Conn().Close()
		conn.Exec(t.Context(), "LOCK tiny; SELECT pg_sleep(600)")
		direct := k.branch(branch).AdminURL
		eventually(t, "it sleeps", func() bool {
			return run(t, direct, "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND query ~ '600.$'") == "1"
		})
		seen := must(k.Watched(t.Context(), &database.WatchedRequest{Golden: k.ref, Branch: branch, Failed: true, TimedOut: true}))
		if got := observed(seen); got != "tiny "+all+" 0-1; line 2" || !seen.Failure.TimedOut {
			t.Errorf("observed %s", got)
		}
		expect(t, direct, "SELECT count(*), to_regnamespace('greenroom_helper') IS NULL FROM tiny", "2 t")
	})
}
