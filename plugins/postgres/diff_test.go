package main

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// A diffCase has a table of its own, which its SQL calls @. The baselines run base, and the candidate runs change, or else base too.
type diffCase struct{ name, seed, base, change, want string }

const (
	three    = "CREATE TABLE @ (id int PRIMARY KEY, v text); INSERT INTO @ VALUES (1, 'a'), (2, 'b'), (3, NULL);"
	many     = "CREATE TABLE @ (id int PRIMARY KEY, v text); INSERT INTO @ SELECT i, repeat('x', 200) FROM generate_series(1, 6000) i;"
	tokens   = "CREATE TABLE @ (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), v text, token text DEFAULT md5(random()::text), at timestamptz DEFAULT now()); INSERT INTO @ (v) VALUES ('old');"
	twoRows  = "INSERT INTO @ (v) VALUES ('a'), ('a'), ('b');"
	document = "CREATE TABLE @ (id int PRIMARY KEY, v jsonb);"
	noisyDoc = `INSERT INTO @ VALUES (1, jsonb_build_object('at', now(), 'token', random(), 'by', jsonb_build_object(random(), 1), 'items', jsonb_build_array(1, E'a\\\t"')));`
	parted   = `CREATE TABLE @ (id int PRIMARY KEY, v text) PARTITION BY RANGE (id); CREATE TABLE @_low PARTITION OF @ FOR VALUES FROM (0) TO (10);
		CREATE TABLE @_high (v text, id int NOT NULL); ALTER TABLE @ ATTACH PARTITION @_high DEFAULT; INSERT INTO @ VALUES (1, 'a'), (2, 'b'), (11, 'c');`
)

func diffCases() []diffCase {
	return []diffCase{
		{"untouched", many, "", "", ""},
		{"rolled_back", three, "", "SAVEPOINT s; DELETE FROM @; ROLLBACK TO s", ""},
		{"rewritten_alike", many, "", "UPDATE @ SET v = v", ""},
		{"rewritten", many, "", "UPDATE @ SET v = 'y'", "~6000 v(0 null, 6000)"},
		{"other_row_deleted", many, "DELETE FROM @ WHERE id = 3000", "DELETE FROM @ WHERE id = 3001", "-1 +1"},
		{"far_apart", many, "UPDATE @ SET v = 'y' WHERE id = 1", "UPDATE @ SET v = 'y' WHERE id IN (1, 5999); DELETE FROM @ WHERE id = 2500", "-1 ~1 v(0 null, 1)"},
		{"truncated", three, "", "TRUNCATE @", "-3"},
		{"rows", three, "INSERT INTO @ VALUES (4, 'd')", `INSERT INTO @ VALUES (5, E'e\t\\N'); UPDATE @ SET v = CASE id WHEN 3 THEN '' END WHERE id IN (1, 3)`, "-1 +1 ~2 v(1 null, 1)"},
		{"dropped", three, "", "DROP TABLE @", "lost -3"},
		{"created", "", "", three, "added +3"},
		{"columns", three, "", "ALTER TABLE @ DROP v, ADD w int", "v(lost text>) w(added >integer)"},
		{"readded", three, "", "ALTER TABLE @ DROP v, ADD v text", "~2 v(2 null, 0)"},
		{"defaults", three, "ALTER TABLE @ ADD w int DEFAULT 1", "ALTER TABLE @ ADD w int DEFAULT 2", "~3 w(0 null, 3)"},
		{"relabelled", "CREATE TYPE @_e AS ENUM ('a'); CREATE TABLE @ (id int PRIMARY KEY, v @_e[]); INSERT INTO @ VALUES (1, '{a}');", "", "ALTER TYPE @_e RENAME VALUE 'a' TO 'b'", "~1 v(0 null, 1)"},
		{
			"retyped", `CREATE TABLE @ (id int PRIMARY KEY, n numeric, at date, j json); INSERT INTO @ VALUES (1, 1.5, '2020-01-01', '{"b":1,"a":2}'), (2, 1.555, NULL, NULL);`, "",
			"ALTER TABLE @ ALTER id TYPE numeric(9,1), ALTER n TYPE numeric(9,2), ALTER at TYPE timestamp, ALTER j TYPE jsonb",
			"~1 id(retyped integer>numeric(9,1)) n(retyped numeric>numeric(9,2))(0 null, 1) at(retyped date>timestamp without time zone) j(retyped json>jsonb)",
		},
		{"key_dropped", three, "", "ALTER TABLE @ DROP CONSTRAINT @_pkey; INSERT INTO @ VALUES (1, 'a')", "+1"},
		{"no_key", "CREATE TABLE @ (v text); INSERT INTO @ VALUES ('a'), ('a'), ('a'), (NULL), ('');", "INSERT INTO @ VALUES ('a')", "DELETE FROM @ WHERE ctid = '(0,1)'; INSERT INTO @ VALUES (NULL)", "-2 +1"},
		{"no_columns", "CREATE TABLE @ (); INSERT INTO @ DEFAULT VALUES;", "", "INSERT INTO @ DEFAULT VALUES", "+1"},
		{"partitions", parted, "", "UPDATE @ SET v = 'z' WHERE id = 11; TRUNCATE @_low", "-2 ~1 v(0 null, 1)"},
		{"partitioned", three, "", "DROP TABLE @;" + parted, "-1 +1"},
		{"inherited", three + "CREATE TABLE @_child () INHERITS (@);", "", "UPDATE ONLY @ SET v = 'z' WHERE id = 1", "~1 v(0 null, 1)"},
		{"hidden", three + "ALTER TABLE @ ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY p ON @ FOR INSERT WITH CHECK (true);", "", "INSERT INTO @ VALUES (4)", "+1"},
		{
			"types", `CREATE TABLE @ (id text COLLATE "POSIX" PRIMARY KEY, f float8, b bytea, a int[], p point, j json, first int GENERATED ALWAYS AS (a[1]) STORED);
				INSERT INTO @ VALUES ('a', 0.1, '\x00', '{1}', '(1,2)', '{"a":1,"b":2}'), ('A', 'NaN', '', '{}', NULL, 'null');`, "",
			`UPDATE @ SET f = f + 2e-17, b = b || b, a = array_replace(a, 1, 2), j = j::jsonb::json`, "~1 f(0 null, 1) b(0 null, 1) a(0 null, 1) first(0 null, 1) noise[j]",
		},
		{"unreadable", `CREATE TABLE @ (v json); INSERT INTO @ VALUES ('"\u0000"');`, "", "ALTER TABLE @ ALTER v TYPE jsonb USING '1'", "unread untranslatable_character v(retyped json>jsonb)"},
		{"a_migrations", three, "", "INSERT INTO @ VALUES (4)", "history +1"},
		{"declared", three, "", "INSERT INTO @ VALUES (4)", "history +1"},

		{"random_keys", tokens, twoRows, "", "noise[id token]"},
		{"random_key_unwritten", tokens, twoRows, "INSERT INTO @ (v) VALUES ('a'), ('b')", "-1 noise[id token]"},
		{"random_key_nulled", tokens, twoRows, twoRows + "UPDATE @ SET token = NULL WHERE v = 'b'", "~1 token(1 null, 0) noise[id token]"},
		{"random_key_replaced", tokens, twoRows, twoRows + "UPDATE @ SET id = gen_random_uuid() WHERE v = 'old'", "-1 +1 noise[id token]"},
		{"noise_by_row", three, "UPDATE @ SET v = random() WHERE id = 1", "UPDATE @ SET v = random() WHERE id < 3", "~1 v(0 null, 1) noise[v]"},
		{"noise_nulled", three, "UPDATE @ SET v = random()", "UPDATE @ SET v = nullif(id, 1) * random()", "~1 v(1 null, 0) noise[v]"},
		{"time_unwritten", three, "UPDATE @ SET v = clock_timestamp() WHERE id = 1", "SELECT", "~1 v(0 null, 1)"},
		{"coarse_time", three, "UPDATE @ SET v = $FROM", "UPDATE @ SET v = $FROM + interval '1s'", "noise[v]"},
		{"coarse_key", "CREATE TABLE @ (at timestamptz PRIMARY KEY, v text);", "INSERT INTO @ VALUES ($FROM, random())", "INSERT INTO @ VALUES ($FROM + interval '1s', random())", "noise[v]"},
		{"json_noise", document, noisyDoc, "", "noise[v]"},
		{"json_changed", document, noisyDoc, noisyDoc + "UPDATE @ SET v = jsonb_set(v, '{items,0}', '2')", "~1 v(0 null, 1)"},
		{"json_noise_lost", document, noisyDoc, noisyDoc + "UPDATE @ SET v = v - 'token'", "~1 v(0 null, 1)"},
		{"json_no_key", "CREATE TABLE @ (id int, v jsonb);", noisyDoc + noisyDoc, noisyDoc + "UPDATE @ SET v = v - 'items';" + noisyDoc, "-1 +1 noise[v]"},
	}
}

func summary(t database.TableDiff) string {
	words := []string{string(t.Change)}
	add := func(when bool, format string, args ...any) {
		if when {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(t.History, " history")
	add(t.Unread != "", " unread %s", t.Unread)
	add(t.RowsLost > 0, " -%d", t.RowsLost)
	add(t.RowsAdded > 0, " +%d", t.RowsAdded)
	add(t.RowsChanged > 0, " ~%d", t.RowsChanged)
	for _, c := range t.Columns {
		add(true, " %s", c.Name)
		add(c.Change != "", "(%s %s>%s)", c.Change, c.Was, c.Now)
		add(c.Nulled+c.Changed > 0, "(%d null, %d)", c.Nulled, c.Changed)
	}
	add(t.Noise != nil, " noise%v", t.Noise)
	return strings.TrimSpace(strings.Join(words, ""))
}

func TestDiffFindsWhatTheCandidateDidDifferently(t *testing.T) {
	t.Parallel()
	from := time.Now().Truncate(time.Second)
	const odd = `"My ""%s"."a.b"`
	seed := `CREATE SCHEMA "My ""%s"; CREATE TABLE ` + odd + ` ("order" int PRIMARY KEY, "x""y" text); INSERT INTO ` + odd + " VALUES (1, 'a');"
	base := ""
	change := "UPDATE " + odd + ` SET "x""y" = 'b';
		DO $$ BEGIN EXECUTE format('ALTER DATABASE %1$I SET bytea_output = escape; ALTER DATABASE %1$I SET extra_float_digits = -9', current_database()); END $$;`
	want := map[string]string{odd: `~1 x"y(0 null, 1)`}
	for _, c := range diffCases() {
		fill := strings.NewReplacer("@", c.name, "$FROM", fmt.Sprintf("to_timestamp(%d)", from.Unix())).Replace
		if c.change == "" {
			c.change = c.base
		}
		seed, base, change = seed+fill(c.seed), base+fill(c.base)+";", change+fill(c.change)+";"
		if c.want != "" {
			want[c.name] = c.want
		}
	}
	k := start(t).build(seed)
	candidate := k.branch("candidate")
	run(t, k.branch("base").URL, base)
	run(t, k.branch("again").URL, base)
	run(t, k.branch("same").URL, base)
	run(t, candidate.URL, "BEGIN;"+change+"COMMIT")
	req := database.DiffRequest{Golden: k.ref, Baseline: "base", Candidate: "candidate", Again: "again", From: from, To: time.Now().Add(time.Second), Samples: 2, History: "public.declared"}
	diff := func(edit func(*database.DiffRequest)) (map[string]string, map[string][]database.RowSample) {
		req := req
		edit(&req)
		found, err := k.Diff(t.Context(), &req)
		k.check(nil, err)
		summaries, samples := map[string]string{}, map[string][]database.RowSample{}
		for _, table := range found.Tables {
			summaries[table.Name], samples[table.Name] = summary(table), table.Samples
		}
		return summaries, samples
	}

	got, samples := diff(func(*database.DiffRequest) {})
	if d := cmp.Diff(want, got); d != "" {
		t.Error(d)
	}
	if got, want := fmt.Sprint(samples["rows"]), "[{lost id=4 [{v d }]} {changed id=1 [{v a \\N}]} {changed id=3 [{v \\N }]} {added id=5 [{v  e\t\\N}]}]"; got != want {
		t.Errorf("got samples %q, want %q", got, want)
	}
	if got := samples["rewritten"]; len(got) != 2 || got[1].Key != "id=2" {
		t.Errorf("got samples %v, want the first two", got)
	}
	same, _ := diff(func(req *database.DiffRequest) { req.Candidate = "same" })
	for name, got := range same {
		if !strings.HasPrefix(got, "noise") {
			t.Errorf("the baseline differs from itself in %s: %s", name, got)
		}
	}
	if alone, _ := diff(func(req *database.DiffRequest) { req.Again = "" }); alone["random_keys"] != "-3 +3" || alone["rows"] != want["rows"] || alone["coarse_time"] != "noise[v]" {
		t.Errorf("with one baseline: %v", alone)
	}

	_, err := k.Diff(t.Context(), &database.DiffRequest{Golden: k.ref, Baseline: "base", Candidate: "absent"})
	refusal(t, err, "has no branch")
	_, err = k.Diff(t.Context(), &database.DiffRequest{Golden: k.ref, Baseline: "base", Candidate: "same", From: from})
	refusal(t, err, "window")

	locker := must(pgconn.Connect(t.Context(), candidate.URL))
	defer locker.Close(t.Context())
	k.check(nil, locker.Exec(t.Context(), "BEGIN; LOCK untouched").Close())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		_, err := k.Diff(ctx, &req)
		ended <- err
	}()
	const readers = "SELECT count(*) FROM pg_stat_activity WHERE usename ~ 'reader'"
	eventually(t, "it waits for the lock", func() bool { return run(t, candidate.AdminURL, readers+" AND wait_event_type = 'Lock'") == "1" })
	cancel()
	if <-ended == nil {
		t.Error("a cancelled comparison gave a result")
	}
	eventually(t, "its sessions end", func() bool { return run(t, candidate.AdminURL, readers) == "0" })
}
