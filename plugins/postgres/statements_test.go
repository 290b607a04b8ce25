package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

func (k *keeper) statements(branch string) *database.Statements {
	k.t.Helper()
	totals, err := k.Statements(k.t.Context(), &database.StatementsRequest{Golden: k.ref, Branch: branch})
	k.check(nil, err)
	return totals
}

func TestStatementsAreThoseOfOneBranchsApplication(t *testing.T) {
	t.Parallel()
	k := start(t).build(users + `CREATE SCHEMA shop; CREATE TABLE shop."Orders" (user_id int); CREATE FUNCTION work() RETURNS int LANGUAGE sql AS 'SELECT 1'`)
	one, other := k.branch("one"), k.branch("other")
	dir := t.TempDir()
	k.check(nil, os.WriteFile(filepath.Join(dir, "1_note.sql"), []byte("ALTER TABLE users ADD note text;"), 0o600))
	must(k.Migrate(t.Context(), &database.MigrateRequest{Golden: k.ref, Branch: "other", Base: t.TempDir(), Migrations: database.Migrations{Dir: dir}}))
	for _, s := range k.statements("other").Statements {
		if !slices.ContainsFunc(s.Tables, func(table string) bool { return strings.HasSuffix(table, "schema_migrations") }) {
			t.Errorf("a migration's observer is counted: %s", s.Text)
		}
	}

	run(t, other.URL, "DELETE FROM users")
	run(t, one.AdminURL, "SELECT max(id) FROM users")
	must(k.Query(t.Context(), &database.QueryRequest{Golden: k.ref, Branch: "one", SQL: "SELECT min(id) FROM users"}))
	run(t, one.URL, `BEGIN; SELECT 1; SELECT now(); SET work_mem = '8MB'; SELECT count(*) FROM pg_class; COMMIT; DISCARD PLANS;
		SELECT id FROM users WHERE name <> 'canary'; SELECT id FROM users WHERE name <> 'a'; SELECT work();
		WITH named AS (SELECT id FROM users u WHERE now() > now() - interval '1 day' FOR UPDATE OF u) INSERT INTO shop."Orders" SELECT id FROM named`)
	totals := k.statements("one")
	var got []string
	for _, s := range totals.Statements {
		got = append(got, fmt.Sprint(s.Verb, s.Tables, s.Calls, s.Rows, s.Blocks > 0 || s.Tables == nil))
		if s.ID == 0 || s.Time <= 0 || s.Text == "" || strings.Contains(s.Text, "canary") {
			t.Errorf("got %+v", s)
		}
	}
	slices.Sort(got)
	if d := cmp.Diff([]string{"INSERT[shop.Orders users] 1 3 true", "SELECT[] 1 1 true", "SELECT[users] 2 3 true"}, got); d != "" || totals.Since.IsZero() {
		t.Errorf("%s%+v", d, totals)
	}

	expect(t, one.URL, "SELECT count(*) FROM pg_proc WHERE proname ~ 'pg_stat_statements'", "0")
	denied(t, one.URL, "SET pg_stat_statements.track = none", "insufficient_privilege")
	control := func(url string) string { return url + "&dbname=postgres" }
	denied(t, control(one.URL), "SELECT FROM totals.pg_stat_statements", "insufficient_privilege")

	k.check(k.Drop(t.Context(), &database.DropRequest{Golden: k.ref, Name: "other"}))
	eventually(t, "a dropped branch's totals make room", func() bool {
		return k.statements("one").Since.Equal(totals.Since) && run(t, control(one.AdminURL), "SELECT count(DISTINCT dbid) FROM totals.pg_stat_statements") == "1"
	})
	_, err := k.Statements(t.Context(), &database.StatementsRequest{Golden: k.ref, Branch: "other"})
	refusal(t, err, "has no branch")
}

func TestAServerThatCannotLoadTheModuleStartsAndSaysSo(t *testing.T) {
	t.Parallel()
	k := start(t)
	bin := must(os.MkdirTemp("", "bin")) //nolint:usetesting // the server's user must be able to enter it
	t.Cleanup(func() { _ = os.RemoveAll(bin) })
	k.check(nil, os.Chmod(bin, 0o755))
	for _, program := range []string{"initdb", "pg_dump", "pg_restore"} {
		k.check(nil, os.Symlink(filepath.Join(k.engine.Bin, program), filepath.Join(bin, program)))
	}
	script := fmt.Sprintf("#!/bin/sh\ncase \"$*\" in *preload*) set -- \"$@\" -c shared_preload_libraries=absent;; esac\nexec '%s/postgres' \"$@\"\n", k.engine.Bin)
	k.check(nil, os.WriteFile(filepath.Join(bin, "postgres"), []byte(script), 0o755))
	k = startAt(t, k.ref, "GREENROOM_POSTGRES_BIN="+bin).build(users)
	expect(t, k.branch("b").URL, "SELECT count(*) FROM users", "3")
	if got := k.statements("b"); !strings.Contains(got.Unavailable, "started without pg_stat_statements") || len(got.Statements) > 0 {
		t.Errorf("got %+v", got)
	}
}
