package source

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/masking/internal/pg"
	"github.com/greenroom-dev/greenroom/plugins/masking/internal/programs"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// The sections of a schema: what comes before the rows, and what comes after them.
const (
	Before = "pre-data"
	After  = "post-data"
)

// Schema runs pg_dump on the snapshot.
func (l *Live) Schema(ctx context.Context, with programs.Set, section string) (string, error) {
	var script, complaint bytes.Buffer
	err := with.Dump(ctx, l.url, programs.Call{Stdout: &script, Stderr: &complaint, Args: []string{
		"--schema-only", "--section=" + section, "--snapshot=" + l.snapshot, "--lock-wait-timeout=" + lockWait, "--no-password",
		"--encoding=" + l.Conn.PgConn().ParameterStatus("client_encoding"),
		"--no-owner", "--no-privileges", "--no-tablespaces", "--no-security-labels", "--no-toast-compression",
	}})
	if errors.Is(err, programs.ErrFailed) {
		return "", explain(complaint.String())
	}
	return script.String(), err
}

// explain tells which failure pg_dump reports, without repeating any of its words: they can hold the URL, or a value.
func explain(complaint string) error {
	const doing = "pg_dump could not read the source's schema: "
	switch has := func(text string) bool { return strings.Contains(complaint, text) }; {
	case has("version mismatch"):
		return sdk.Invalidf("database.version", doing+"it is older than the source's server").
			WithNext("Install the source's version of Postgres with greenroom doctor --fix, or name an image of it in database.image, and remove database.version.")
	case has("permission denied"):
		return sdk.Refusedf(doing + "the role may not read every table").WithNext("Grant the role pg_read_all_data.")
	case has("timeout") && has("LOCK TABLE"):
		return sdk.Unavailablef(doing + "another session holds a lock on a table").WithNext("Try again when that session has finished.")
	case has("snapshot"):
		return errSnapshot()
	case has("invalid URI"), has("invalid connection option"):
		return sdk.Invalidf("database.source", doing+"the URL has an option that it does not know").WithNext("Leave only libpq's options in the URL.")
	case has("certificate"):
		return sdk.Unavailablef(doing + "it does not trust the server's certificate").WithNext("Name the authority's file with sslrootcert in the URL.")
	case has("connect"):
		return sdk.Unavailablef(doing + "the connection failed or was lost").WithNext("Check that the server is up and within reach, and try again.")
	}
	return sdk.Unavailablef(doing + "its message is withheld, since it may quote a secret").WithNext("Run pg_dump --schema-only on the source yourself to see it.")
}

func errSnapshot() error {
	return sdk.Unavailablef("a second connection to the source could not join the first one's snapshot").
		WithNext("Try again. The URL must lead to one server, and not to a pooler or a balancer over several.")
}

func lostSnapshot(err error) error {
	if code := pg.Code(err); code == "22023" || code == "42704" || code == "55000" {
		return errSnapshot()
	}
	return pg.Fail("joining the source's snapshot", err)
}
