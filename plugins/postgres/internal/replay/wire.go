package replay

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// A wire sends statements in the extended protocol, and never the Sync message that would follow each. Two things come of that.
//
// A statement outside a transaction block is not committed until it is told to be, so its locks can be read. Yet it is
// no more in a block than in production: CREATE INDEX CONCURRENTLY works, and LOCK TABLE does not.
//
// And the server never flushes the session's statistics, so its counts of scans and rows only go up.
//
// After an error a wire is of no further use. It is stopped by ending its session.
type wire struct {
	conn *pgconn.PgConn
	// name is that of its statement and its portal, where the unnamed ones are a command's.
	name string
}

// arguments are the values of a statement's parameters, as a client sent them.
type arguments struct {
	types   []uint32
	formats []int16
	values  [][]byte
}

func (w wire) send(sql string, args arguments) error {
	out := w.conn.Frontend()
	if w.name != "" {
		out.Send(&pgproto3.Close{ObjectType: 'P', Name: w.name})
		out.Send(&pgproto3.Close{ObjectType: 'S', Name: w.name})
	}
	out.Send(&pgproto3.Parse{Name: w.name, Query: sql, ParameterOIDs: args.types})
	out.Send(&pgproto3.Bind{DestinationPortal: w.name, PreparedStatement: w.name, ParameterFormatCodes: args.formats, Parameters: args.values})
	out.Send(&pgproto3.Execute{Portal: w.name})
	out.Send(&pgproto3.Flush{})
	return out.Flush()
}

// run returns the statement's command tag. row, if set, is given each row of the result.
func (w wire) run(sql string, input io.Reader, row func(values [][]byte)) (tag string, err error) {
	return w.runWith(sql, arguments{}, input, row)
}

func (w wire) runWith(sql string, args arguments, input io.Reader, row func(values [][]byte)) (tag string, err error) {
	for err = w.send(sql, args); err == nil; {
		var message pgproto3.BackendMessage
		message, err = w.conn.ReceiveMessage(context.Background())
		switch message := message.(type) {
		case *pgproto3.DataRow:
			if row != nil {
				row(message.Values)
			}
		case *pgproto3.CopyInResponse:
			err = w.copyIn(input)
		case *pgproto3.ErrorResponse:
			return "", pgconn.ErrorResponseToPgError(message)
		case *pgproto3.CommandComplete:
			return string(message.CommandTag), nil
		case *pgproto3.EmptyQueryResponse:
			return "", nil
		}
	}
	return "", err
}

func (w wire) copyIn(input io.Reader) error {
	if input == nil {
		input = &bytes.Buffer{}
	}
	out, chunk := w.conn.Frontend(), make([]byte, 64<<10)
	for {
		n, err := input.Read(chunk)
		out.Send(&pgproto3.CopyData{Data: chunk[:n]})
		if errors.Is(err, io.EOF) {
			out.Send(&pgproto3.CopyDone{})
			out.Send(&pgproto3.Flush{})
			return out.Flush()
		}
		if err = errors.Join(err, out.Flush()); err != nil {
			return err
		}
	}
}

// commit ends the transaction of a statement that is in no block. BEGIN takes that one over.
func (w wire) commit() (err error) {
	if _, err = w.run("BEGIN", nil, nil); err == nil {
		_, err = w.run("COMMIT", nil, nil)
	}
	return err
}
