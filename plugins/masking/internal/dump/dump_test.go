package dump

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/greenroom-dev/greenroom/plugins/masking/internal/programs"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest/pgtest"
)

// The functions, the comment and the default hold what would be rows and commands anywhere else.
const schema = `
	CREATE TABLE "A ""b"".c" ("x, y" text DEFAULT E'it''s; \\', "new
line" int);
	INSERT INTO "A ""b"".c" VALUES (E'\\.', 1), (E'-- PostgreSQL database dump complete\n\\! true', NULL);
	CREATE TABLE users (id serial PRIMARY KEY, name text, shout text GENERATED ALWAYS AS (upper(name)) STORED);
	INSERT INTO users (name) VALUES ('Zoë hunter2'), (repeat('hunter2', 50000));
	CREATE TABLE nothing ();
	INSERT INTO nothing DEFAULT VALUES;
	COMMENT ON TABLE users IS E'one;\nCOPY public.users (id) FROM stdin;\n\\! true\n';
	CREATE FUNCTION f() RETURNS void LANGUAGE plpgsql AS $f$ BEGIN
INSERT INTO nothing DEFAULT VALUES; -- it's $$
INSERT INTO nothing DEFAULT VALUES;
END;
$f$;
	CREATE FUNCTION g() RETURNS void LANGUAGE sql BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; INSERT INTO nothing DEFAULT VALUES; END;
	CREATE RULE r AS ON DELETE TO users DO (INSERT INTO nothing DEFAULT VALUES; INSERT INTO nothing DEFAULT VALUES);
	SELECT lo_from_bytea(7000, 'hunter2');
	ANALYZE;`

func pgDump(t *testing.T, db *pgtest.Database, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "dump")
	if out, err := db.Server.Command(t.Context(), "pg_dump", append(args, "--file="+path, db.Name)...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return path
}

// edited returns the path of a changed copy of a file.
func edited(t *testing.T, path string, edit func([]byte) []byte) string {
	t.Helper()
	content, err := os.ReadFile(path)
	path = filepath.Join(t.TempDir(), "edited")
	if err := errors.Join(err, os.WriteFile(path, edit(content), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func zip(content []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write(content)
	_ = w.Close()
	return out.Bytes()
}

func half(content []byte) []byte { return content[:len(content)/2] }

func replace(pattern, with string) func([]byte) []byte {
	return func(content []byte) []byte {
		return regexp.MustCompile(pattern).ReplaceAllLiteral(content, []byte(with))
	}
}

func TestEveryFormatGivesTheSame(t *testing.T) {
	db := pgtest.Shared(t).NewDatabase(t)
	db.Exec(schema)
	plain, custom, tar := pgDump(t, db), pgDump(t, db, "-Fc"), pgDump(t, db, "-Ft")
	paths := map[string]string{
		"plain": plain, "custom": custom, "tar": tar, "directory": pgDump(t, db, "-Fd"), "gzip": pgDump(t, db, "-Z1"),
		"custom in gzip": edited(t, custom, zip), "tar in gzip": edited(t, tar, zip),
		"clean and create": pgDump(t, db, "--clean", "--create"), "Latin-1": pgDump(t, db, "--encoding=LATIN1"),
		"Windows-1252": pgDump(t, db, "-Fc", "--encoding=WIN1252"), "quoted": pgDump(t, db, "--quote-all-identifiers"),
		"CRLF": edited(t, plain, replace("\n", "\r\n")), "BOM": edited(t, plain, replace(`\A`, "\ufeff")),
		"no last newline": edited(t, plain, bytes.TrimSpace),
		"UTF-16": edited(t, plain, func(content []byte) []byte {
			content, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(content)
			return content
		}),
	}
	if db.Server.Version >= 18 {
		paths["statistics"] = pgDump(t, db, "--statistics")
	}
	want := map[string]string{
		"A \"b\".c: x, y|new\nline": "\\\\.\t1\n-- PostgreSQL database dump complete\\n\\\\! true\t\\N\n",
		"nothing: ":                 "\n",
		"users: id|name":            "1\tZoë hunter2\n2\t" + strings.Repeat("hunter2", 50000) + "\n",
	}
	for name, path := range paths {
		d, err := Open(t.Context(), path, programs.In(db.Server.Bin, ""))
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		got := map[string]string{}
		err = d.Each(t.Context(), func(table *Table, rows Rows) error {
			var out strings.Builder
			err := rows(&out)
			got[table.Name+": "+strings.Join(table.Columns, "|")] = out.String()
			return err
		})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: rows = %.100q, %v", name, got, err)
		}
		if d.Version != db.Server.Version || d.Bytes() < 350_000 || !slices.Equal(d.LargeObjects, []uint32{7000}) || len(d.Sequences) != 1 || d.Sequences[0].Value != 2 {
			t.Errorf("%s: version %d, %d bytes, objects %v, sequences %v", name, d.Version, d.Bytes(), d.LargeObjects, d.Sequences)
		}
		if sql := d.Before + d.After; strings.Contains(sql, "hunter2") || strings.Contains(sql, "68756e746572") || !strings.Contains(d.After, "PRIMARY KEY") {
			t.Errorf("%s: the schema has a value, or its key is out of place", name)
		}
		if name == "custom" || name == "CRLF" {
			restored := db.Server.NewDatabase(t)
			restored.Exec(regexp.MustCompile(`(?m)^ALTER (LARGE OBJECT|DATABASE).*`).ReplaceAllString(d.Before+d.After, ""))
			const facts = "SELECT obj_description('users'::regclass) || pg_get_functiondef('f'::regproc) || pg_get_functiondef('g'::regproc)"
			if got, want := restored.Value(facts), db.Value(facts); got != want {
				t.Errorf("%s: restored as %q", name, got)
			}
		}
	}
}

func TestLocale(t *testing.T) {
	db := pgtest.Shared(t).NewDatabase(t, "ENCODING 'LATIN1'", "LOCALE 'C'")
	d, err := Open(t.Context(), pgDump(t, db, "-Fc", "--encoding=UTF8"), programs.In(db.Server.Bin, ""))
	if err != nil {
		t.Fatal(err)
	}
	if l := d.Locale; l.Encoding != "LATIN1" || l.Collate != "C" || l.Ctype != "C" || l.Provider != "libc" {
		t.Errorf("locale = %+v", l)
	}
}

func TestBadDumps(t *testing.T) {
	db := pgtest.Shared(t).NewDatabase(t)
	db.Exec(schema)
	plain, custom, lacking := pgDump(t, db), pgDump(t, db, "-Fc", "-Z0"), pgDump(t, db, "-Fd")
	files, _ := filepath.Glob(lacking + "/*.dat.gz")
	if err := os.Remove(files[0]); err != nil {
		t.Fatal(err)
	}
	for i, c := range [][2]string{
		{pgDump(t, db, "--inserts"), "INSERT statements"},
		{pgDump(t, db, "-Fc", "--column-inserts"), "INSERT statements"},
		{pgDump(t, db, "--data-only"), "not their tables"},
		{pgDump(t, db, "--encoding=GB18030"), "encoding GB18030"},
		{edited(t, plain, half), "cut off"},
		{edited(t, plain, replace(`(?s)ALTER TABLE ONLY public.users\s+ADD.*`, "")), "cut off"},
		{edited(t, edited(t, plain, zip), half), "cut off"},
		{edited(t, custom, half), "cut off"},
		{edited(t, pgDump(t, db, "-Ft"), half), "cut off"},
		{lacking, "is missing"},
		{edited(t, custom, func(b []byte) []byte { b[6] = 99; return b }), "newer than the programs"},
		{edited(t, plain, replace(`database version \d+`, "database version 99")), "from Postgres 99"},
		{edited(t, plain, replace("SET row_security = off;", `\! echo hunter2`)), "psql command"},
		{edited(t, plain, replace("Zoë ", "\t")), "one field for each"},
		{edited(t, plain, replace("database dump\n", "database cluster dump\n")), "pg_dumpall"},
		{edited(t, plain, replace(`(?s).+`, "id,word\n1,hunter2\n")), "not a dump"},
		{edited(t, plain, replace(`(?s).+`, "")), "not a dump"},
		{t.TempDir(), "not a dump"},
		{plain + ".absent", "no such file"},
	} {
		_, err := Open(t.Context(), c[0], programs.In(db.Server.Bin, ""))
		if shown, ok := errors.AsType[*sdk.Error](err); !ok || shown.Next == "" || !strings.Contains(shown.Message, c[1]) || strings.Contains(shown.Message, "hunter2") {
			t.Errorf("case %d: %v, want %q", i, err, c[1])
		}
	}
}

func TestEachStopsForAnErrorOrAChange(t *testing.T) {
	db := pgtest.Shared(t).NewDatabase(t)
	db.Exec(schema)
	path := pgDump(t, db, "-Fc")
	d, err := Open(t.Context(), path, programs.In(db.Server.Bin, ""))
	if err != nil {
		t.Fatal(err)
	}
	if err := d.Each(t.Context(), func(*Table, Rows) error { return io.ErrShortWrite }); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("err = %v", err)
	}
	db.Exec("INSERT INTO nothing DEFAULT VALUES")
	if err := os.Rename(pgDump(t, db), path); err != nil {
		t.Fatal(err)
	}
	if err := d.Each(t.Context(), func(*Table, Rows) error { return nil }); err == nil || !strings.Contains(err.Error(), "changed") {
		t.Errorf("err = %v", err)
	}
}

// FuzzParse checks that a failure is fit to show, and that what is passed on reads the same again, with no rows in it.
func FuzzParse(f *testing.F) {
	const first, last = "-- PostgreSQL database dump\n", "\n-- PostgreSQL database dump complete\n"
	for _, seed := range []string{
		"CREATE TABLE a.b (c text);\nCOPY a.b (c) FROM stdin;\nx\n\\.\nALTER TABLE a.b /* /* ; */ */ ADD d int DEFAULT E'\\';';",
		"CREATE FUNCTION f() AS $a$;\n\\! x\n$a$; SELECT pg_catalog.setval('a', 1, true);",
		"\\restrict x\nCREATE FUNCTION g()\nBEGIN ATOMIC\n SELECT 1; -- '\nEND;\nCOPY \"\".\"\"  FROM stdin;\n\n\\.",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		var d, again Dump
		if err := parse(strings.NewReader(first+body+last), "f", &d, nil); err != nil {
			if shown, ok := errors.AsType[*sdk.Error](err); !ok || shown.Next == "" {
				t.Fatalf("err = %v", err)
			}
			return
		}
		if strings.Contains(body, "client_encoding") {
			return
		}
		err := parse(strings.NewReader(first+d.Before+d.After+last), "f", &again, nil)
		if err != nil || len(again.Tables) > 0 || again.Before != d.Before+d.After {
			t.Fatalf("%q is read again as %q, %v", d.Before+d.After, again.Before, err)
		}
	})
}
