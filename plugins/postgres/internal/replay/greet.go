package replay

import (
	"context"
	"errors"
	"maps"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/adapt"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/sqlscript"
)

// reported are the settings that a server tells a new client of.
var reported = []string{
	"application_name", "client_encoding", "DateStyle", "default_transaction_read_only", "in_hot_standby", "integer_datetimes", "IntervalStyle",
	"is_superuser", "search_path", "server_encoding", "server_version", "session_authorization", "standard_conforming_strings", "TimeZone",
}

// serve takes one of a command's connections from its start to its end.
func (w *Watch) serve(conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(w.open, func() { _ = conn.Close() })()
	client := pgproto3.NewBackend(conn, conn)
	client.SetMaxBodyLen(sqlscript.MaxStatement)
	for {
		message, _ := client.ReceiveStartupMessage()
		switch message := message.(type) {
		case *pgproto3.SSLRequest, *pgproto3.GSSEncRequest:
			_, _ = conn.Write([]byte("N"))
			continue
		case *pgproto3.CancelRequest:
			w.cancel(message.ProcessID)
		case *pgproto3.StartupMessage:
			if err := w.admit(client, message.Parameters); err != nil {
				client.Send(farewell(err))
				_ = client.Flush()
			}
		}
		return
	}
}

func farewell(err error) *pgproto3.ErrorResponse {
	out := &pgproto3.ErrorResponse{Severity: "FATAL", SeverityUnlocalized: "FATAL", Code: "08006", Message: "Greenroom has ended this session"}
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		out.Code, out.Message = server.Code, server.Message
	}
	return out
}

func (w *Watch) cancel(pid uint32) {
	w.mu.Lock()
	r := w.sessions[pid]
	w.mu.Unlock()
	if r != nil {
		_ = r.wire.conn.CancelRequest(w.open)
	}
}

// admit opens the owner's session with a client's settings, whoever the client says that it is.
func (w *Watch) admit(client *pgproto3.Backend, settings pg.Settings) error {
	if settings["database"] != w.Login.Database {
		return &pgconn.PgError{Code: "3D000", Message: "a rehearsal has only the database that DATABASE_URL names"}
	}
	maps.DeleteFunc(settings, func(key, _ string) bool {
		return key == "user" || key == "database" || key == "replication" || strings.HasPrefix(key, "_pq_.")
	})
	ctx := context.WithoutCancel(w.open)
	admin, err := w.target.Superuser.Connect(ctx, pg.Superuser)
	if err != nil {
		return err
	}
	defer pg.Close(admin)
	owner, err := w.target.Owner.Connect(w.open, settings)
	if err != nil {
		return err
	}
	defer pg.Close(owner)
	r := &relay{watch: w, client: client, prepared: map[string]*request{}, portals: map[string]*request{}, fresh: true}
	r.observer = observer{admin: admin, wire: wire{conn: owner.PgConn(), name: "greenroom"}, relations: cloneRelations(w.before.relations), ledger: newLedger()}
	r.adapter = adapt.Adapter{Superuser: admin, AnyVersion: w.req.Branch == ""}
	defer r.end(ctx)
	if !w.join(r) {
		return &pgconn.PgError{Code: "53300", Message: "a rehearsal allows no more connections"}
	}
	defer w.leave(r)
	if err := r.greet(); err != nil {
		return err
	}
	return r.run(ctx)
}

func (r *relay) greet() error {
	// The rules must know of a timeout that came with the connection.
	var timeouts [2]string
	_, err := r.wire.run("SELECT pg_catalog.current_setting('lock_timeout'), pg_catalog.current_setting('statement_timeout')", nil, func(values [][]byte) {
		timeouts = [2]string{string(values[0]), string(values[1])}
	})
	if err == nil {
		err = r.wire.commit()
	}
	if err != nil {
		return err
	}
	for _, set := range r.split("SET lock_timeout = '" + timeouts[0] + "'; SET statement_timeout = '" + timeouts[1] + "'") {
		if _, err := r.note(set); err != nil {
			return err
		}
	}
	r.client.Send(&pgproto3.AuthenticationOk{})
	for _, key := range reported {
		if value := r.wire.conn.ParameterStatus(key); value != "" {
			r.client.Send(&pgproto3.ParameterStatus{Name: key, Value: value})
		}
	}
	r.client.Send(&pgproto3.BackendKeyData{ProcessID: r.wire.conn.PID(), SecretKey: make([]byte, 4)})
	r.client.Send(&pgproto3.ReadyForQuery{TxStatus: 'I'})
	return r.client.Flush()
}
