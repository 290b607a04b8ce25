package main

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/lock"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest/pgtest"
)

func awaitStop(t *testing.T, address string) {
	t.Helper()
	eventually(t, "the server has stopped", func() bool {
		_, err := os.Stat(must(url.Parse(address)).Query().Get("host"))
		return os.IsNotExist(err)
	})
}

func (k *keeper) path(names ...string) string {
	return filepath.Join(k.ref.Home, k.ref.ID, filepath.Join(names...))
}

func TestADraftBelongsToItsProcess(t *testing.T) {
	t.Parallel()
	k := start(t)
	maker := startAt(t, k.ref)
	draft := maker.draft()
	k.list()
	refusal(t, k.remove(), "another run")
	_, err := k.Draft(t.Context(), &database.DraftRequest{Golden: k.ref, Version: k.engine.Version})
	refusal(t, err, "another run")
	_, err = k.Seal(t.Context(), &database.SealRequest{Golden: k.ref})
	refusal(t, err, "no draft")
	expect(t, draft.URL, "SELECT 1", "1")

	maker.process.Stop() // with SIGKILL
	awaitStop(t, draft.URL)
	eventually(t, "the draft is deleted", func() bool { return k.files() == "" })

	for _, left := range []string{".draft-old/data", ".trash-old/data", "notes"} {
		k.check(nil, os.MkdirAll(filepath.Join(k.ref.Home, left), 0o700))
	}
	draft = k.draft()
	k.check(nil, k.remove())
	awaitStop(t, draft.URL)
	k.ref.ID = "notes"
	k.check(nil, k.remove())
	if got := k.list(); len(got) != 0 || k.files() != "notes" {
		t.Errorf("listed %v, and left %s", got, k.files())
	}
}

func TestBadRequestsMakeNothing(t *testing.T) {
	t.Parallel()
	k := start(t)
	for want, req := range map[string]database.DraftRequest{
		"letters, digits": {Golden: database.Ref{Home: k.ref.Home, ID: "../x"}, Version: k.engine.Version},
		"absolute":        {Golden: database.Ref{Home: "here", ID: "x"}, Version: k.engine.Version},
		"not supported":   {Golden: k.ref, Version: 13},
		"encoding":        {Golden: k.ref, Version: k.engine.Version, Locale: database.Locale{Encoding: "it's none"}},
	} {
		if _, err := k.Draft(t.Context(), &req); err == nil || !strings.Contains(err.Error(), want) || k.files() != "" {
			t.Errorf("got %v and %q, want %s", err, k.files(), want)
		}
	}
}

func TestALocaleIsMatchedOrNoted(t *testing.T) {
	t.Parallel()
	k := start(t)
	for _, c := range []struct {
		locale database.Locale
		want   string
		notes  int
	}{
		{database.Locale{}, "UTF8 É", 0},
		{database.Locale{Encoding: "LATIN1", Collate: "C", Ctype: "C", Provider: "libc"}, "LATIN1 é", 0},
		{database.Locale{Encoding: "UTF8", Collate: "xx_XX.utf8", Ctype: "xx_XX.utf8", Provider: "libc"}, "UTF8 É", 1},
	} {
		draft, err := k.Draft(t.Context(), &database.DraftRequest{Golden: k.ref, Version: k.engine.Version, Locale: c.locale})
		k.check(nil, err)
		expect(t, draft.URL+"&client_encoding=UTF8", "SELECT current_setting('server_encoding'), upper('é')", c.want)
		if len(draft.Notes) != c.notes {
			t.Errorf("%+v gave the notes %q", c.locale, draft.Notes)
		}
		k.check(nil, k.remove())
	}
}

func TestAFailedStatementLeavesNoValueOnDisk(t *testing.T) {
	t.Parallel()
	k := start(t)
	denied(t, k.draft().AdminURL, "SELECT 'canary@shop.example'::int", "invalid_text_representation")
	if hits := pgtest.Search(t, k.ref.Home, "canary@"); len(hits) > 0 {
		t.Error(hits)
	}
}

func TestAServerOutlivesItsPluginAndStopsWhenIdleOrDeleted(t *testing.T) {
	t.Parallel()
	first := start(t).build(users)
	branch := first.branch("b").URL
	first.process.Stop()
	run(t, branch, "DELETE FROM users WHERE id = 1")

	k := startAt(t, first.ref)
	eventually(t, "the idle server stops", func() bool {
		k.check(nil, os.Chtimes(k.path("server.lock"), time.Time{}, time.Now().Add(-time.Hour)))
		return !lock.Held(k.path("server.lock"))
	})
	if len(k.list()[0].Branches) != 1 || lock.Held(k.path("server.lock")) {
		t.Error("listing lost the branch, or started the server")
	}
	if got := k.branch("b").URL; got != branch {
		t.Error("the branch's URL has changed")
	}
	expect(t, branch, "SELECT count(*) FROM users", "2")

	eventually(t, "the golden is deleted", func() bool { return os.RemoveAll(k.path()) == nil })
	awaitStop(t, branch)
}

func TestAServedBranchKeepsAnIdleServerRunningUntilItIsDropped(t *testing.T) {
	t.Parallel()
	k := start(t).build(users)
	served := k.branchWith(database.BranchRequest{Name: "b", Serve: time.Hour}).URL
	k.branchWith(database.BranchRequest{Name: "b", Serve: time.Nanosecond})
	age := func() { k.check(nil, os.Chtimes(k.path("server.lock"), time.Time{}, time.Now().Add(-time.Hour))) }
	for range 2 { // a sweep shows that the supervisor has been round, and so has looked at the time
		k.branchWith(database.BranchRequest{Name: "brief", Lease: time.Nanosecond})
		eventually(t, "a sweep", func() bool { age(); return len(must(filepath.Glob(k.path("branches", "*.json")))) == 1 })
	}
	expect(t, served, "SELECT count(*) FROM users", "3")
	k.check(k.Drop(t.Context(), &database.DropRequest{Golden: k.ref, Name: "b"}))
	eventually(t, "the server stops", func() bool { age(); return !lock.Held(k.path("server.lock")) })
}

func TestAGoldenRecoversFromACrash(t *testing.T) {
	t.Parallel()
	k := start(t).build(users + `
		CREATE UNLOGGED TABLE keys (n int PRIMARY KEY); CREATE UNLOGGED TABLE cache (n int REFERENCES keys);
		INSERT INTO keys VALUES (1); INSERT INTO cache VALUES (1);
		CREATE FUNCTION inner_one(text) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT $1';
		CREATE FUNCTION outer_one(text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN public.inner_one($1); END';
		CREATE INDEX ON users (outer_one(name));
		CREATE OR REPLACE FUNCTION outer_one(text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN inner_one($1); END';`)
	run(t, k.branch("b").URL, "SET synchronous_commit = on; DELETE FROM users WHERE id = 1")
	orphan := k.path("data", "base", "999999")
	k.check(nil, os.Mkdir(orphan, 0o755))
	pid, _, _ := strings.Cut(string(must(os.ReadFile(k.path("data", "postmaster.pid")))), "\n")
	k.check(nil, syscall.Kill(must(strconv.Atoi(pid)), syscall.SIGQUIT))
	eventually(t, "the server has ended", func() bool { return !lock.Held(k.path("server.lock")) })

	expect(t, k.branch("b").URL, "SELECT count(*) FROM users", "2")
	expect(t, k.branchWith(database.BranchRequest{Name: "new", Fresh: true}).URL,
		"SELECT count(*), (SELECT count(*) FROM cache), (SELECT count(*) FROM pg_class WHERE relpersistence = 'u' AND relkind = 'r') FROM users", "3 1 2")
	eventually(t, "the half-made copy is deleted", func() bool {
		_, err := os.Stat(orphan)
		return os.IsNotExist(err)
	})
}

func needRoot(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 || runtime.GOOS != "linux" {
		t.Skip("this needs root on Linux")
	}
}

func mount(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "mount", args...).CombinedOutput(); err != nil {
		t.Skipf("this needs the right to mount: %s", out)
	}
	t.Cleanup(func() { _ = exec.Command("umount", "-l", args[len(args)-1]).Run() }) //nolint:noctx // the test's has ended
}

func TestAFullDiskLeavesTheLastGoldenAndNothingElse(t *testing.T) {
	needRoot(t)
	t.Parallel()
	home := t.TempDir()
	mount(t, "-t", "tmpfs", "-o", "size=130m,mode=0700", "tmpfs", home)
	k := startAt(t, database.Ref{Home: home, ID: "good"}).build(users)
	awaitSpare(t, k.branch("b").AdminURL)

	k.ref.ID = "big"
	k.draft()
	refusal(t, k.seed("CREATE TABLE big AS SELECT repeat('canary', 300) FROM generate_series(1, 100000)"), "disk is full")
	k.check(nil, k.remove())
	filler := filepath.Join(home, ".filler")
	free := must(k.List(t.Context(), &database.ListRequest{Home: home})).FreeBytes
	k.check(nil, os.WriteFile(filler, make([]byte, free-5<<20), 0o600))
	_, err := k.Draft(t.Context(), &database.DraftRequest{Golden: k.ref, Version: k.engine.Version})
	refusal(t, err, "disk is full")
	k.ref.ID = "good"
	_, err = k.Branch(t.Context(), &database.BranchRequest{Golden: k.ref, Name: "c", Fresh: true})
	refusal(t, err, "disk is full")
	k.check(nil, os.Remove(filler))

	if got := k.files(); got != "good" {
		t.Errorf("left %s", got)
	}
	expect(t, k.branch("c").URL, "SELECT count(*) FROM users", "3")
	k.check(nil, os.Remove(k.path("cluster.json")))
	eventually(t, "the server has ended", func() bool { return !lock.Held(k.path("server.lock")) })
}

// asUser runs a program as an ordinary user, who has the Postgres in bin.
func asUser(t *testing.T, bin, program string, args ...string) ([]byte, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = "/", []string{"GREENROOM_POSTGRES_BIN=" + bin}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 1, Gid: 1}}
	return cmd.CombinedOutput()
}

func othersCanRun(t *testing.T, bin string) bool {
	t.Helper()
	_, err := asUser(t, bin, filepath.Join(bin, "postgres"), "--version")
	return err == nil
}

func TestRootRunsProgramsFromAClosedFolderAsAnotherUser(t *testing.T) {
	needRoot(t)
	t.Parallel()
	k := start(t)
	closed := filepath.Dir(k.ref.Home)
	bin := k.engine.Bin
	if othersCanRun(t, bin) {
		prefix := filepath.Join(closed, "postgres")
		k.check(nil, os.Mkdir(prefix, 0o755))
		mount(t, "--bind", "-o", "ro", filepath.Dir(bin), prefix)
		bin = filepath.Join(prefix, filepath.Base(bin))
	}
	k = startAt(t, k.ref, "GREENROOM_POSTGRES_BIN="+bin).build(users)
	branch := k.branch("b")
	if got := run(t, branch.AdminURL, "SELECT pg_read_file('/proc/self/status')"); branch.Bin != bin || strings.Contains(got, "Uid:\t0") {
		t.Errorf("%s runs with %s", branch.Bin, got)
	}
	denied(t, branch.AdminURL, "SELECT pg_read_file('../cluster.json')", "insufficient_privilege")
	if mode := must(os.Stat(closed)).Mode().Perm(); mode != 0o700 {
		t.Errorf("the closed folder has the mode %o", mode)
	}
}

func TestAnOrdinaryUserNeedsNoRoot(t *testing.T) {
	needRoot(t)
	t.Parallel()
	bin := start(t).engine.Bin
	if !othersCanRun(t, bin) {
		t.Skipf("only root can run %s", bin)
	}
	dir := must(os.MkdirTemp("", "user")) //nolint:usetesting // the parent of a test's own is closed
	defer os.RemoveAll(dir)
	self := filepath.Join(dir, "test")
	must(0, os.Chmod(dir, 0o755))
	must(0, os.WriteFile(self, must(os.ReadFile(must(os.Executable()))), 0o755))
	out, err := asUser(t, bin, self, "-test.v", "-test.run=TestAGoldenIsDrafted|TestADraftBelongs")
	if err != nil || strings.Count(string(out), "--- PASS") != 2 {
		t.Errorf("%v\n%s", err, out)
	}
}
