package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest/pgtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// files are a folder's, by their paths in it.
type files map[string]string

func (f files) with(name, text string) files {
	changed := maps.Clone(f)
	changed[name] = text
	return changed
}

// A site is a database, and the settings of the project that migrates it.
type site struct {
	t    *testing.T
	conn *pgx.Conn

	runner, table string
	judgeBase     bool
}

func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	conn := must(pgx.Connect(t.Context(), pgtest.Shared(t).NewDatabase(t).URL+"&default_query_exec_mode=exec"))
	t.Cleanup(func() { _ = conn.Close(context.WithoutCancel(t.Context())) })
	return &site{t: t, conn: conn}
}

func (s *site) exec(sql string) {
	s.t.Helper()
	if _, err := s.conn.PgConn().Exec(s.t.Context(), sql).ReadAll(); err != nil {
		s.t.Fatalf("%s: %v", sql, err)
	}
}

// reset empties the database, which is quicker than making another, and then runs some SQL.
func (s *site) reset(sql string) {
	s.t.Helper()
	s.exec("DROP SCHEMA IF EXISTS public, drizzle, supabase_migrations, app CASCADE; CREATE SCHEMA public;" + sql)
}

func (s *site) write(f files) string {
	dir := filepath.Join(s.t.TempDir(), "migrations")
	if _, marked := f["../config.toml"]; marked {
		dir = filepath.Join(dir, "..", "supabase", "migrations")
	}
	must(0, os.MkdirAll(dir, 0o700))
	for name, text := range f {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func (s *site) readDir(dir, base string) (*Plan, error) {
	return Read(s.t.Context(), s.conn, nil, &database.MigrateRequest{
		Migrations: database.Migrations{Dir: dir, Runner: s.runner, Table: s.table}, Base: base, JudgeBase: s.judgeBase,
	})
}

// read takes a nil base for no base revision.
func (s *site) read(work, base files) (*Plan, error) {
	if base == nil {
		return s.readDir(s.write(work), "")
	}
	return s.readDir(s.write(work), s.write(base))
}

func (s *site) plan(work, base files) *Plan {
	s.t.Helper()
	plan, err := s.read(work, base)
	if err != nil {
		s.t.Fatalf("%q: %v", work, err)
	}
	return plan
}

// migrate applies all that the database lacks.
func (s *site) migrate(work, base files) {
	s.t.Helper()
	plan := s.plan(work, base)
	for _, m := range slices.Concat(plan.CatchUp, plan.Pending) {
		for _, step := range m.Steps {
			s.exec(step.Text)
		}
	}
	if status := s.conn.PgConn().TxStatus(); status != 'I' {
		s.t.Fatalf("%q left a transaction open", work)
	}
}

func names(migrations []*Migration) (all []string) {
	for _, m := range migrations {
		if all = append(all, m.File); m.Unreadable {
			all[len(all)-1] += "!"
		}
	}
	return all
}

// summary leaves out the lists that are empty, and puts ! after a migration that is unreadable.
func summary(applied int, catchUp, pending, edited, late []string) string {
	text := fmt.Sprint(applied, " applied")
	for i, list := range [][]string{catchUp, pending, edited, late} {
		if len(list) > 0 {
			text += "; " + []string{"base", "pending", "edited", "late"}[i] + " " + strings.Join(list, " ")
		}
	}
	return text
}

func (s *site) expect(work, base files, want string) {
	s.t.Helper()
	p := s.plan(work, base)
	if got := summary(p.Applied, names(p.CatchUp), names(p.Pending), p.Edited, p.OutOfOrder); got != want {
		s.t.Errorf("%s, for %q:\n got %s\nwant %s", p.Runner, work, got, want)
	}
}

func (s *site) refuses(work, base files, want string) {
	s.t.Helper()
	_, err := s.read(work, base)
	refusal(s.t, err, want)
}

// refusal checks that an error is for the user, with a next step, and without the word canary. Its place is as in "a.sql:2: ".
func refusal(t *testing.T, err error, want string) {
	t.Helper()
	got, ok := errors.AsType[*sdk.Error](err)
	if !ok || got.Reason != sdk.Invalid || got.Next == "" || strings.Contains(got.Message+got.Next, "canary") ||
		!strings.Contains(fmt.Sprintf("%s:%d: %s", got.File, got.Line, got.Message), want) {
		t.Errorf("got %#v, want %q and a next step", err, want)
	}
}

// shape writes the first word of each statement, with the runner's own transactions as brackets and its record as +.
func shape(migrations []*Migration) string {
	var words []string
	for _, m := range migrations {
		for _, step := range m.Steps {
			switch {
			case !step.Own:
				words = append(words, step.Value(0))
			case step.Is("begin"):
				words = append(words, "[")
			case step.Is("commit"):
				words = append(words, "]")
			case step.Is("insert") && !strings.Contains(step.Text, "(0, true)"), step.Is("with"):
				words = append(words, "+")
			}
		}
	}
	return strings.Join(words, " ")
}

// A layout is how a runner's migrations are written.
type layout struct {
	runner, history string
	// name has a verb for the version.
	name, before, after string
	// ordered says that the runner objects to one that is late, and sums that it records checksums.
	ordered, sums bool
}

func layouts() []layout {
	return []layout{
		{runner: "sql", history: "public.schema_migrations", name: "%d_a.sql"},
		{runner: "prisma", history: "public._prisma_migrations", name: "%03d_a/migration.sql", sums: true},
		{runner: "drizzle", history: "drizzle.__drizzle_migrations", name: "%04d_a.sql", ordered: true, sums: true},
		{runner: "flyway", history: "public.flyway_schema_history", name: "V%d__a.sql", ordered: true, sums: true},
		{runner: "golang-migrate", history: "public.schema_migrations", name: "%d_a.up.sql", ordered: true},
		{runner: "goose", history: "public.goose_db_version", name: "%d_a.sql", before: "-- +goose Up\n", after: "\n-- +goose Down\nDROP TABLE never;\n", ordered: true},
		{runner: "dbmate", history: "public.schema_migrations", name: "%03d_a.sql", before: "-- migrate:up\n", after: "\n-- migrate:down\nDROP TABLE never;\n"},
		{runner: "supabase", history: "supabase_migrations.schema_migrations", name: "%03d_a.sql", ordered: true},
	}
}

func eachLayout(t *testing.T, test func(*site, layout)) {
	t.Helper()
	t.Parallel()
	for _, l := range layouts() {
		t.Run(l.runner, func(t *testing.T) { test(newSite(t), l) })
	}
}

func (l layout) files(versions ...int) (all []string) {
	for _, version := range versions {
		all = append(all, fmt.Sprintf(l.name, version))
	}
	return all
}

// folder has a migration of each version, which makes a table.
func (l layout) folder(versions ...int) files {
	f := files{}
	var entries []string
	for i, file := range l.files(versions...) {
		f[file] = fmt.Sprintf("%sCREATE TABLE t%d (\n  s text DEFAULT 'it''s; ? {table} \\'\n);%s", l.before, versions[i], l.after)
		entries = append(entries, fmt.Sprintf(`{"when": %d, "tag": %q}`, versions[i], stem(file)))
	}
	switch l.runner {
	case "drizzle":
		f[journal] = `{"entries": [` + strings.Join(entries, ",\n") + "]}"
	case "supabase":
		f["../config.toml"] = ""
	}
	return f
}

// of has a migration of each text, from version 1.
func (l layout) of(texts ...string) files {
	versions := []int{1, 2, 3}[:len(texts)]
	f := l.folder(versions...)
	for i, file := range l.files(versions...) {
		f[file] = l.before + texts[i] + l.after
	}
	return f
}

func layoutOf(runner string) layout {
	return layouts()[slices.IndexFunc(layouts(), func(l layout) bool { return l.runner == runner })]
}
