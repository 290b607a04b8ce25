package replay

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/runner"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/sqlscript"
)

// A relay is one session of a command's. It passes on one message at a time and awaits the answer, so that it can
// observe between any two. Its clock runs while the server or the command works, since a lock is held through both.
type relay struct {
	session

	watch             *Watch
	client            *pgproto3.Backend
	prepared, portals map[string]*request
	latest            *record
	// failed says that the server is discarding messages until a Sync.
	failed bool
	// fresh says that the server has been idle, and so may have reset the session's counts.
	fresh bool
	// unsettled says that a statement has been parsed or bound, which takes locks, since they were last read.
	unsettled bool
	// unflushed counts the messages that the client has yet to get.
	unflushed int
}

// run returns nil when the client leaves.
func (r *relay) run(ctx context.Context) error {
	for {
		waiting := time.Now()
		message, err := r.client.Receive()
		if r.clock += time.Since(waiting); !r.unsettled {
			r.ledger.read = r.clock
		}
		if _, leaves := message.(*pgproto3.Terminate); leaves || err != nil {
			return nil //nolint:nilerr // a client may leave without a word
		}
		if err := r.handle(ctx, message); err != nil {
			r.watch.lose()
			return err
		}
	}
}

// handle returns an error only if the session cannot go on.
func (r *relay) handle(ctx context.Context, message pgproto3.FrontendMessage) error {
	switch message.(type) {
	case *pgproto3.Sync:
		return r.sync(ctx, everything)
	case *pgproto3.Flush:
		r.flush()
		return nil
	case *pgproto3.CopyData, *pgproto3.CopyDone, *pgproto3.CopyFail: // of a COPY that has failed
		return nil
	}
	if r.failed {
		return nil
	}
	if err := r.recount(); err != nil {
		return err
	}
	switch m := message.(type) {
	case *pgproto3.Query:
		return r.query(ctx, m.String)
	case *pgproto3.Parse:
		return r.parse(ctx, m)
	case *pgproto3.Bind:
		return r.bind(ctx, m)
	case *pgproto3.Execute:
		return r.execute(ctx, cmp.Or(r.portals[m.Portal], unknown()), func() (string, error) { return r.pass(everything, m) })
	case *pgproto3.Describe:
		return r.prepare(ctx, unknown(), m)
	case *pgproto3.Close:
		if m.ObjectType == 'S' {
			delete(r.prepared, m.Name)
		} else {
			delete(r.portals, m.Name)
		}
		return r.prepare(ctx, unknown(), m)
	}
	// A function that is called in this way commits before it can be observed.
	return &pgconn.PgError{Code: "0A000", Message: "a rehearsal does not take fast-path function calls"}
}

func (r *relay) parse(ctx context.Context, m *pgproto3.Parse) error {
	req := &request{Statement: &sqlscript.Statement{Text: m.Query}}
	if parts := r.split(m.Query); len(parts) == 1 {
		req = parts[0]
	}
	if req.types = slices.Clone(m.ParameterOIDs); r.adapt(ctx, req) {
		m.Query = ""
	}
	err := r.prepare(ctx, req, m)
	if !r.failed {
		r.prepared[m.Name] = req
	}
	return err
}

func (r *relay) bind(ctx context.Context, m *pgproto3.Bind) error {
	req := *cmp.Or(r.prepared[m.PreparedStatement], unknown())
	req.formats = slices.Clone(m.ParameterFormatCodes)
	for _, value := range m.Parameters {
		req.values = append(req.values, bytes.Clone(value))
	}
	err := r.prepare(ctx, &req, m)
	if !r.failed {
		r.portals[m.DestinationPortal] = &req
	}
	return err
}

// prepare passes on a message that runs no statement, though it may be where one fails.
func (r *relay) prepare(ctx context.Context, req *request, message pgproto3.FrontendMessage) error {
	r.unsettled = true
	err := r.timed(ctx, r.watch.open, runner.Step{Statement: req.Statement}, func() error {
		_, err := r.pass(everything, message)
		return err
	})
	if err == nil {
		return nil
	}
	if _, full := r.note(req); full != nil {
		return full
	}
	return r.fail(err)
}

// query runs the statements of a simple query one by one, in the transaction that the server would give several.
func (r *relay) query(ctx context.Context, text string) error {
	parts, implicit := r.split(text), false
	if len(parts) == 0 {
		r.client.Send(&pgproto3.EmptyQueryResponse{})
	}
	for _, part := range parts {
		if len(parts) > 1 && !r.inBlock && !part.Is("begin") && !part.Is("start") {
			if err := r.control(ctx, "BEGIN"); err != nil {
				return err
			}
			implicit = true
		}
		r.adapt(ctx, part)
		err := r.execute(ctx, part, func() (string, error) {
			return r.pass(results, &pgproto3.Parse{Query: part.Text}, &pgproto3.Bind{}, &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{})
		})
		if err != nil {
			return err
		} else if r.failed {
			break
		}
		implicit = implicit && r.inBlock && !part.Is("begin") && !part.Is("start")
	}
	var err error
	if implicit && r.failed {
		if err = r.sync(ctx, errorsOnly); err == nil {
			err = r.control(ctx, "ROLLBACK")
		}
	} else if implicit {
		err = r.control(ctx, "COMMIT")
	}
	if err != nil {
		return err
	}
	return r.sync(ctx, everything)
}

func (r *relay) control(ctx context.Context, sql string) error {
	return r.execute(ctx, r.split(sql)[0], func() (string, error) { return r.quietly(sql) })
}

// sync commits what is in no transaction block.
func (r *relay) sync(ctx context.Context, shown filter) error {
	none := unknown().Statement
	if r.unsettled && !r.failed {
		if _, err := r.readLocks(ctx, none, r.clock); err != nil {
			return err
		}
	}
	err := r.timed(ctx, r.watch.open, runner.Step{Statement: none}, func() error {
		_, err := r.pass(shown, &pgproto3.Sync{})
		return err
	})
	if err != nil { // as from a deferred constraint
		err = r.fail(err)
	}
	status := r.wire.conn.TxStatus()
	if err == nil && status == 'E' {
		_, err = r.readLocks(ctx, none, r.clock)
	} else if status == 'I' {
		r.release()
	}
	r.failed, r.unsettled, r.fresh, r.inBlock = false, false, status == 'I', status != 'I'
	r.flush()
	return err
}
