package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/golden"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest"
)

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, golden.SupervisorFlag) {
		main()
	}
	plugintest.Main(m, main)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A keeper is a plugin's process, and the golden that a test is about.
type keeper struct {
	database.Plugin

	t       *testing.T
	process *plugintest.Plugin
	engine  database.Engine
	ref     database.Ref
	image   string
}

// start runs the plugin with a home that only this user can enter.
func start(t *testing.T) *keeper {
	t.Helper()
	dir := must(os.MkdirTemp("", "goldens")) //nolint:usetesting // a server may be writing as it is deleted
	t.Cleanup(func() { eventually(t, "the home is deleted", func() bool { return os.RemoveAll(dir) == nil }) })
	return startAt(t, database.Ref{Home: filepath.Join(dir, "my home"), ID: "g-1"})
}

func startAt(t *testing.T, ref database.Ref, env ...string) *keeper {
	t.Helper()
	process := plugintest.Start(t, append([]string{"PATH=" + os.Getenv("PATH"), "GREENROOM_POSTGRES_BIN=" + os.Getenv("GREENROOM_POSTGRES_BIN")}, env...)...)
	k := &keeper{Plugin: process.Database(), t: t, process: process, ref: ref}
	engines := must(k.Engines(t.Context(), &database.EnginesRequest{}))
	if len(engines.Engines) == 0 {
		t.Fatalf("no Postgres; run %s", engines.Install)
	}
	k.engine = engines.Engines[0]
	return k
}

func (k *keeper) check(_ *database.Done, err error) {
	k.t.Helper()
	if err != nil {
		k.t.Fatal(err)
	}
}

func (k *keeper) draft() *database.Access {
	k.t.Helper()
	access, err := k.Draft(k.t.Context(), &database.DraftRequest{Golden: k.ref, Version: k.engine.Version, Image: k.image})
	k.check(nil, err)
	return access
}

func (k *keeper) seed(script string) error {
	path := filepath.Join(k.t.TempDir(), "seed.sql")
	k.check(nil, os.WriteFile(path, []byte(script), 0o600))
	_, err := k.Seed(k.t.Context(), &database.SeedRequest{Golden: k.ref, File: path})
	return err
}

func (k *keeper) seal() *database.Golden {
	k.t.Helper()
	sealed, err := k.Seal(k.t.Context(), &database.SealRequest{Golden: k.ref})
	k.check(nil, err)
	return sealed
}

// build makes the golden from a seed.
func (k *keeper) build(script string) *keeper {
	k.t.Helper()
	k.draft()
	k.check(nil, k.seed(script))
	k.seal()
	return k
}

func (k *keeper) branchWith(req database.BranchRequest) *database.Access {
	k.t.Helper()
	req.Golden = k.ref
	access, err := k.Branch(k.t.Context(), &req)
	k.check(nil, err)
	return access
}

func (k *keeper) branch(name string) *database.Access {
	k.t.Helper()
	return k.branchWith(database.BranchRequest{Name: name, Lease: time.Hour})
}

func (k *keeper) list() []database.Golden {
	return must(k.List(k.t.Context(), &database.ListRequest{Home: k.ref.Home})).Goldens
}

func (k *keeper) remove() error {
	_, err := k.Remove(k.t.Context(), &database.RemoveRequest{Golden: k.ref})
	return err
}

// files names what is in the home.
func (k *keeper) files() string {
	entries, _ := os.ReadDir(k.ref.Home)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

// try runs SQL, and returns the values of its last result.
func try(t *testing.T, url, sql string) (string, error) {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		return "", err
	}
	defer conn.Close(t.Context())
	results, err := conn.Exec(t.Context(), sql).ReadAll()
	if err != nil {
		return "", err
	}
	var values []string
	for _, row := range results[len(results)-1].Rows {
		for _, value := range row {
			values = append(values, string(value))
		}
	}
	return strings.Join(values, " "), nil
}

func run(t *testing.T, url, sql string) string {
	t.Helper()
	got, err := try(t, url, sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return got
}

func expect(t *testing.T, url, sql, want string) {
	t.Helper()
	if got := run(t, url, sql); got != want {
		t.Errorf("%s gave %q, want %q", sql, got, want)
	}
}

func denied(t *testing.T, url, sql, condition string) {
	t.Helper()
	if _, err := try(t, url, sql); pg.Condition(err) != condition {
		t.Errorf("%s gave %v, want %s", sql, err, condition)
	}
}

// refusal checks that an error is for the user, with a next step, and without the word canary.
func refusal(t *testing.T, err error, want string) {
	t.Helper()
	got, ok := errors.AsType[*sdk.Error](err)
	if !ok || !strings.Contains(got.Error(), want) || got.Next == "" || strings.Contains(got.Error()+got.Next, "canary") {
		t.Errorf("got %#v, want %q and a next step", err, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

const users = "CREATE TABLE users (id serial PRIMARY KEY, name text); INSERT INTO users (name) VALUES ('a'), ('b'), (NULL);"

func TestAGoldenIsDraftedSealedBranchedAndRemoved(t *testing.T) {
	t.Parallel()
	k := start(t)
	if got := k.list(); len(got) != 0 {
		t.Errorf("a home that is not there has %v", got)
	}
	draft := k.draft()
	k.check(nil, k.seed(users))
	if got := k.list(); len(got) != 0 {
		t.Errorf("a draft is listed: %v", got)
	}
	expect(t, draft.AdminURL, "SELECT current_setting('fsync'), current_setting('wal_level'), current_setting('listen_addresses')", "off minimal ")
	if sealed := k.seal(); sealed.ID != "g-1" || sealed.Version != k.engine.Version || sealed.Bytes < 1<<20 || sealed.Bytes > 45<<20 {
		t.Errorf("sealed %+v", sealed)
	}
	if _, err := try(t, draft.AdminURL, "SELECT 1"); err == nil {
		t.Error("the draft can still be reached")
	}
	_, err := k.Draft(t.Context(), &database.DraftRequest{Golden: k.ref, Version: k.engine.Version})
	refusal(t, err, "exists already")

	const name = `feature/'é"; ../x`
	one := k.branchWith(database.BranchRequest{Name: name, Lease: time.Hour, Hold: true})
	expect(t, one.URL, "INSERT INTO users DEFAULT VALUES RETURNING id", "4")
	expect(t, one.AdminURL, "SHOW fsync", "on")
	if again := k.branchWith(database.BranchRequest{Name: name, Lease: time.Second}); again.URL != one.URL {
		t.Error("one name gave two branches")
	}
	expect(t, k.branch("two").URL, "SELECT count(*) FROM users", "3")
	if got := k.list()[0].Branches; len(got) != 2 || got[0].Name != name || !got[0].Held || got[1].Held || got[0].Expires.Sub(got[0].Created) < time.Hour {
		t.Errorf("branches: %+v", got)
	}
	refusal(t, k.remove(), "in use")

	open := must(pgconn.Connect(t.Context(), one.URL))
	defer open.Close(t.Context())
	for _, name := range []string{name, "two", "two", "never"} {
		k.check(k.Drop(t.Context(), &database.DropRequest{Golden: k.ref, Name: name}))
	}
	if _, err := try(t, one.AdminURL, "SELECT 1"); err == nil {
		t.Error("a dropped branch can be reached")
	}
	eventually(t, "its session ends", func() bool { return open.Ping(t.Context()) != nil })
	k.check(nil, k.remove())
	k.check(nil, k.remove())
	if got := k.files(); got != "" {
		t.Errorf("left %s", got)
	}
	_, err = k.Branch(t.Context(), &database.BranchRequest{Golden: k.ref, Name: "x"})
	refusal(t, err, "not on this machine")
}
