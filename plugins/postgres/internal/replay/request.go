package replay

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/runner"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/sqlscript"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// A request is one statement that a command wants run.
type request struct {
	*sqlscript.Statement
	arguments

	// before and after are the comments around it, which may waive a rule.
	before, after string
	// adapted says that instead, which may be empty, is run in its place.
	adapted bool
	instead []string
}

func unknown() *request { return &request{Statement: &sqlscript.Statement{}} }

// split takes a text that it cannot read for one statement. The server refuses any that is really several.
func (r *relay) split(text string) (parts []*request) {
	reader := sqlscript.NewTextReader("\n" + text) // so that no CRLF is changed
	reader.BackslashEscapes = r.wire.conn.ParameterStatus("standard_conforming_strings") == "off"
	for rest := text; ; {
		st, err := reader.Next()
		if errors.Is(err, io.EOF) {
			if len(parts) > 0 {
				parts[len(parts)-1].after = rest
			}
			return parts
		}
		if err != nil || st.Command != "" || hasRows(st) || !strings.Contains(rest, st.Text) {
			return []*request{{Statement: &sqlscript.Statement{Text: text}}}
		}
		part := &request{Statement: st}
		part.before, rest, _ = strings.Cut(rest, st.Text)
		if line, below, ok := strings.Cut(part.before, "\n"); ok && len(parts) > 0 {
			parts[len(parts)-1].after, part.before = line, below
		}
		parts = append(parts, part)
	}
}

// hasRows reports whether a COPY is followed by text that a script would have for its rows.
func hasRows(st *sqlscript.Statement) bool {
	if st.Rows == nil {
		return false
	}
	rows, _ := io.ReadAll(st.Rows)
	st.Rows = nil
	return strings.TrimSpace(string(rows)) != ""
}

// adapt leaves to the server a statement that cannot be made to fit, so that the command gets its error.
func (r *relay) adapt(ctx context.Context, req *request) bool {
	instead, err := r.adapter.Rewrite(ctx, req.Statement)
	req.instead, req.adapted = instead, err == nil && !slices.Equal(instead, []string{req.Text})
	return req.adapted
}

// recount reads what the next statement's work is to be counted from, in a transaction of its own.
func (r *relay) recount() error {
	if !r.fresh || len(r.relations) == 0 {
		return nil
	}
	r.fresh = false
	return r.aside(func() error {
		if _, err := readActivity(r.wire, r.relations, slices.Collect(maps.Keys(r.relations))); err != nil {
			return err
		}
		return r.wire.commit()
	})
}

// aside is for the observer's own use of the session, which a command's functions or locks could keep waiting.
func (r *relay) aside(observe func() error) error {
	defer context.AfterFunc(r.watch.open, func() { _ = r.wire.conn.Conn().Close() })()
	return observe()
}

// execute records and observes what send does.
func (r *relay) execute(ctx context.Context, req *request, send func() (tag string, err error)) error {
	record, err := r.note(req)
	if err != nil {
		return err
	}
	if req.adapted {
		send = func() (string, error) { return r.substitute(req) }
	}
	record.Batched, r.arguments, r.unsettled = !r.inBlock && isBatched(req.Statement), req.arguments, false
	var tag string
	err = r.timed(ctx, r.watch.open, runner.Step{Statement: req.Statement}, func() (err error) {
		tag, err = send()
		return err
	})
	if record.Took = r.clock - record.Start; err != nil {
		return r.fail(err)
	}
	r.watch.succeed(record, req, tag)
	switch {
	case req.adapted && len(req.instead) == 0:
		record.Outcome = database.LeftOut
		return nil
	case tag == "BEGIN" || tag == "START TRANSACTION":
		r.inBlock = true
		return nil
	case tag == "SET" || tag == "RESET" || tag == "SAVEPOINT": // SET TRANSACTION must come before any query
		return nil
	case tag == "COMMIT" || tag == "ROLLBACK" && req.Index("to") < 0:
		r.inBlock = req.Ends("and", "chain")
	}
	return r.aside(func() (err error) {
		record.Work, err = r.conclude(ctx, req.Statement, record.Start)
		// The server has committed such a statement, and would refuse another in the transaction that observing began.
		if err == nil && !r.inBlock && len(r.relations) > 0 && commitsItself(tag, req.Statement) {
			err = r.wire.commit()
		}
		return err
	})
}

func commitsItself(tag string, st *sqlscript.Statement) bool {
	return tag == "VACUUM" || isConcurrent(st) && slices.Contains([]string{"CREATE INDEX", "DROP INDEX", "REINDEX"}, tag)
}

func (r *relay) substitute(req *request) (tag string, err error) {
	for _, sql := range req.instead {
		if tag, err = r.quietly(sql); err != nil {
			return "", err
		}
	}
	r.client.Send(&pgproto3.CommandComplete{CommandTag: []byte(strings.ToUpper(req.Value(0)))})
	return tag, nil
}

// fail blames the latest statement, and returns nil for an error that the session outlives.
func (r *relay) fail(err error) error {
	r.watch.blame(r.latest, err)
	if _, ok := errors.AsType[*pgconn.PgError](err); !ok || r.wire.conn.IsClosed() {
		return err
	}
	r.failed = true
	r.flush()
	return nil
}
