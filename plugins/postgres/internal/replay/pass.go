package replay

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// A filter says which of the server's messages a client gets.
type filter func(pgproto3.BackendMessage) bool

func everything(pgproto3.BackendMessage) bool { return true }

// results are what a simple query is answered with.
func results(message pgproto3.BackendMessage) bool {
	switch message.(type) {
	case *pgproto3.ParseComplete, *pgproto3.BindComplete, *pgproto3.NoData:
		return false
	}
	return true
}

func errorsOnly(message pgproto3.BackendMessage) bool {
	switch message.(type) {
	case *pgproto3.ErrorResponse, *pgproto3.ParameterStatus:
		return true
	}
	return false
}

// pass sends messages to the server, and returns the tag or the error with which it answers the last.
func (r *relay) pass(shown filter, messages ...pgproto3.FrontendMessage) (tag string, err error) {
	out := r.wire.conn.Frontend()
	for _, message := range messages {
		out.Send(message)
	}
	out.Send(&pgproto3.Flush{})
	if err := out.Flush(); err != nil {
		return "", err
	}
	return r.await(shown, messages[len(messages)-1])
}

// quietly runs a statement that the client did not send.
func (r *relay) quietly(sql string) (tag string, err error) {
	if err := r.wire.send(sql, arguments{}); err != nil {
		return "", err
	}
	return r.await(errorsOnly, &pgproto3.Execute{})
}

func (r *relay) await(shown filter, sent pgproto3.FrontendMessage) (tag string, failure error) {
	const batch = 64
	for {
		message, err := r.wire.conn.ReceiveMessage(context.Background())
		if err != nil {
			return "", err
		}
		if shown(message) {
			r.client.Send(message)
			if r.unflushed++; r.unflushed > batch {
				r.flush()
			}
		}
		switch message := message.(type) {
		case *pgproto3.ErrorResponse:
			failure = pgconn.ErrorResponseToPgError(message)
		case *pgproto3.CommandComplete:
			tag = string(message.CommandTag)
		case *pgproto3.CopyInResponse:
			if err := r.copyIn(); err != nil {
				return "", err
			}
		}
		if answers(message, sent) {
			return tag, failure
		}
	}
}

// answers reports whether a message is the last that the server has for one.
func answers(message pgproto3.BackendMessage, sent pgproto3.FrontendMessage) (last bool) {
	switch message.(type) {
	case *pgproto3.ErrorResponse:
		_, syncs := sent.(*pgproto3.Sync)
		last = !syncs
	case *pgproto3.ParseComplete:
		_, last = sent.(*pgproto3.Parse)
	case *pgproto3.BindComplete:
		_, last = sent.(*pgproto3.Bind)
	case *pgproto3.CloseComplete:
		_, last = sent.(*pgproto3.Close)
	case *pgproto3.RowDescription, *pgproto3.NoData:
		_, last = sent.(*pgproto3.Describe)
	case *pgproto3.CommandComplete, *pgproto3.EmptyQueryResponse, *pgproto3.PortalSuspended, *pgproto3.ReadyForQuery:
		last = true
	}
	return last
}

func (r *relay) copyIn() error {
	r.flush()
	out := r.wire.conn.Frontend()
	for {
		message, _ := r.client.Receive()
		switch message.(type) {
		case *pgproto3.Sync, *pgproto3.Flush: // which the server ignores here too
			continue
		case *pgproto3.CopyData:
			out.Send(message)
			if err := out.Flush(); err != nil {
				return err
			}
			continue
		case *pgproto3.CopyDone, *pgproto3.CopyFail:
			out.Send(message)
		default:
			out.Send(&pgproto3.CopyFail{Message: "the client did not finish its rows"})
		}
		out.Send(&pgproto3.Flush{})
		return out.Flush()
	}
}

// flush ignores a client that has gone, since what it sent before it went still counts.
func (r *relay) flush() {
	r.unflushed = 0
	_ = r.client.Flush()
}
