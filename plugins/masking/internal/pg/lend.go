package pg

import (
	"context"
	"io"
	"net"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// Lend logs in to the database at a URL, and gives the session to a client that has no way there and no password.
// It returns once either has hung up, with an error only if there was no session.
func Lend(ctx context.Context, url string, client net.Conn) error {
	defer client.Close()
	backend := pgproto3.NewBackend(client, client)
	message, _ := backend.ReceiveStartupMessage()
	if _, starts := message.(*pgproto3.StartupMessage); !starts {
		return nil
	}
	server, err := takeOver(ctx, url)
	if err != nil {
		return Fail("connecting to the database", err)
	}
	defer server.Conn.Close()
	defer context.AfterFunc(ctx, func() { _ = server.Conn.Close() })()
	backend.Send(&pgproto3.AuthenticationOk{})
	for name, value := range server.ParameterStatuses {
		backend.Send(&pgproto3.ParameterStatus{Name: name, Value: value})
	}
	backend.Send(&pgproto3.ReadyForQuery{TxStatus: server.TxStatus})
	if backend.Flush() == nil {
		go func() {
			_, _ = io.Copy(server.Conn, client)
			_ = server.Conn.Close()
		}()
		_, _ = io.Copy(client, server.Conn)
	}
	return nil
}

func takeOver(ctx context.Context, url string) (*pgconn.HijackedConn, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	conn, err := pgconn.ConnectConfig(ctx, &config.Config)
	if err != nil {
		return nil, err
	}
	if err := conn.SyncConn(ctx); err != nil {
		_ = conn.Close(ctx)
		return nil, err
	}
	return conn.Hijack()
}
