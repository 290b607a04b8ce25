package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

const dumped = `\restrict abc
\set ON_ERROR_STOP on
DROP DATABASE IF EXISTS shop;
CREATE DATABASE shop;
\connect shop
SET transaction_timeout = 0;
SET default_tablespace = fast;
BEGIN;
CREATE SCHEMA app AUTHORIZATION somebody;
CREATE EXTENSION IF NOT EXISTS "uuid-ossp" WITH SCHEMA app;
CREATE EXTENSION moddatetime SCHEMA app;
COMMIT;
COMMENT ON EXTENSION moddatetime IS 'x';
CREATE ROLE boss SUPERUSER LOGIN PASSWORD 'x';
ALTER DATABASE shop SET search_path TO app, public;
CREATE TABLE app.a (id int PRIMARY KEY, note text, owner text);
CREATE TABLE app.b (a int REFERENCES app.a);
ALTER TABLE app.a OWNER TO somebody;
ALTER TABLE app.a RENAME owner TO keeper;
GRANT SELECT ON app.a TO missing;
CREATE POLICY p ON app.a TO authenticated, "Anon", PUBLIC USING (true);
CREATE FUNCTION app.f() RETURNS text LANGUAGE sql AS $body$ SELECT 'a;
b' $body$;
SET session_replication_role = replica;
INSERT INTO app.b VALUES (1);
SET session_replication_role = DEFAULT;
ALTER TABLE app.b DISABLE TRIGGER ALL;
INSERT INTO app.b VALUES (2);
ALTER TABLE app.b ENABLE TRIGGER ALL;
COPY app.a (id, note) FROM stdin;
1	é;'
2	\N
\.
\unrestrict abc
`

func TestASeedIsReadAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	k := start(t)
	draft := k.draft()
	windows := strings.ReplaceAll(dumped, "\n", "\r\n")
	for _, saved := range []string{dumped, "\uFEFF" + windows, must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows))} {
		k.check(nil, k.seed(saved))
		expect(t, draft.URL, "SELECT note, keeper IS NULL, f(), (SELECT count(*) FROM b) FROM a WHERE id = 1", "é;' t a;\nb 2")
		expect(t, draft.URL, "SELECT rolsuper, rolcanlogin FROM pg_roles WHERE rolname = 'boss'", "f f")
		run(t, draft.AdminURL, "DROP SCHEMA app CASCADE")
	}
}

func TestASeedsErrorHasItsLineAndNoValue(t *testing.T) {
	t.Parallel()
	k := start(t)
	draft := k.draft()
	k.check(nil, k.seed("CREATE TABLE t (n int PRIMARY KEY, s text UNIQUE); CREATE TABLE child (n int REFERENCES t)"))
	for script, want := range map[string]string{
		"\nINSERT INTO t VALUES\n(1, 'é'),\n('canary', '');":                                                    "seed.sql:4: the statement failed with invalid_text_representation (SQLSTATE 22P02)",
		"\nCOPY t FROM stdin;\n1\ta\ncanary\tb\n\\.\n":                                                          "seed.sql:4: the statement failed with invalid_text_representation",
		"INSERT INTO t VALUES (1, 'canary'), (2, 'canary')":                                                     "seed.sql:1: the statement failed with unique_violation",
		"DO $$ BEGIN RAISE 'canary'; END $$":                                                                    "raise_exception",
		"SET session_replication_role = replica; RESET session_replication_role;\nINSERT INTO child VALUES (9)": "seed.sql:2: the statement failed with foreign_key_violation",
		"SELECT 1;\nSELECT 'canary;\n\n":                                                                        "seed.sql:2: a quote starts here",
		"\nBEGIN;\nSELECT 1;":                                                                                   "seed.sql:2: a transaction starts here",
		"SELECT 'canary\xe9'":                                                                                   "character_not_in_repertoire",
		"\\! echo canary":                                                                                       `seed.sql:1: psql's command \! is not run`,
		"\\i canary.sql":                                                                                        `\i is not run`,
		"\\copy t FROM 'canary.csv'":                                                                            `\copy is not run`,
		"COPY t FROM PROGRAM 'true'":                                                                            "insufficient_privilege",
		"SET ROLE postgres; SELECT pg_read_file('PG_VERSION')":                                                  "insufficient_privilege",
		"CREATE EXTENSION dblink;\nSELECT dblink_get_connections()":                                             "seed.sql:2: the statement failed with insufficient_privilege",
		"CREATE EXTENSION file_fdw;\nCREATE SERVER s FOREIGN DATA WRAPPER file_fdw":                             "seed.sql:2: the statement failed with insufficient_privilege",
		"CREATE EXTENSION no_such":                                                                              `lacks the extension "no_such"`,
		"BEGIN; CREATE DOMAIN d AS int;\nCREATE EXTENSION bloom":                                                `seed.sql:2: the extension "bloom" needs a superuser`,
		"PGDMP\x01\x0e\x00":                                                                                     "an archive of pg_dump's",
		"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x0b":                                                          "cannot be read to its end",
	} {
		refusal(t, k.seed(script), want)
	}
	for file, want := range map[string]string{t.TempDir(): "not a file", filepath.Join(t.TempDir(), "typo.sql"): "no such file"} {
		_, err := k.Seed(t.Context(), &database.SeedRequest{Golden: k.ref, File: file})
		refusal(t, err, want)
	}
	expect(t, draft.URL, "SELECT count(*) FROM pg_namespace WHERE nspname ~ 'greenroom'", "0")
}

func TestRealSeedsLoadAndSurvivePublishing(t *testing.T) {
	t.Parallel()
	corpus := must(filepath.Abs(filepath.Join(cmp.Or(os.Getenv("GREENROOM_CORPUS"), "../../../shared/corpus"), "postgres")))
	if _, err := os.Stat(corpus); err != nil {
		t.Skipf("no corpus of real databases; set GREENROOM_CORPUS: %v", err)
	}
	for _, c := range []struct{ files, query, want string }{
		{"pagila-schema.sql pagila-data.sql.gz", "SELECT count(*), (SELECT count(*) FROM customer_list) FROM rental", "16044 599"},
		{"chinook.sql.gz", "SELECT count(*), sum(total) FROM invoice JOIN customer USING (customer_id)", "412 2328.60"},
	} {
		k := start(t)
		k.draft()
		for file := range strings.FieldsSeq(c.files) {
			must(k.Seed(t.Context(), &database.SeedRequest{Golden: k.ref, File: filepath.Join(corpus, file)}))
		}
		k.seal()
		expect(t, k.branch("b").URL, c.query, c.want)
		expect(t, pull(t, k.publish()).branch("b").URL, c.query, c.want)
	}
}
