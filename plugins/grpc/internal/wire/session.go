package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// A Session is the calls of one exchange, which share a connection, metadata and a deadline.
type Session struct {
	pool       *Pool
	channel    *channel
	prefix     string
	connection protocol.Connection
	cancel     context.CancelFunc
	inDoubt    bool
}

// Open returns a session with the server at base, and the context for its calls.
func (p *Pool) Open(ctx context.Context, base *url.URL, connection protocol.Connection, headers []protocol.Header) (context.Context, *Session, error) {
	md, err := Metadata(headers)
	if err != nil {
		return nil, nil, err
	}
	// grpc-go sets these two for a whole connection.
	authority, userAgent := cmp.Or(strings.Join(md["host"], ","), base.Host), cmp.Or(strings.Join(md["user-agent"], " "), "greenroom")
	delete(md, "host")
	c, err := p.acquire(key{
		scheme: httpScheme(base), host: base.Host, authority: authority, userAgent: userAgent,
		proxy: connection.Proxy, ca: string(connection.CA), cert: string(connection.ClientCert), key: string(connection.ClientKey),
		serverName: connection.ServerName, insecure: connection.Insecure, routes: fmt.Sprint(connection.Routes),
	}, connection)
	if err != nil {
		return nil, nil, err
	}
	s := &Session{pool: p, channel: c, prefix: base.EscapedPath(), connection: connection}
	if ctx = metadata.NewOutgoingContext(ctx, md); connection.Timeout > 0 {
		ctx, s.cancel = context.WithTimeout(ctx, connection.Timeout)
	} else {
		ctx, s.cancel = context.WithCancel(ctx)
	}
	return ctx, s, nil
}

// Close ends the session's calls, and keeps its connection.
func (s *Session) Close() {
	s.cancel()
	s.pool.giveBack(s.channel, s.inDoubt)
}

// expired reports whether a call ended because its time was up. The server's timer may beat the context's.
func expired(ctx context.Context, err error) bool {
	deadline, ok := ctx.Deadline()
	return ok && !time.Now().Before(deadline) && (status.Code(err) == codes.DeadlineExceeded || status.Code(err) == codes.Canceled)
}

// unanswered explains a call that got no status from the server.
func (s *Session) unanswered(ctx context.Context, err error, begun bool) *sdk.Error {
	s.inDoubt = true
	host, dialed := s.channel.key.host, s.channel.dialed.Load()
	cause := valid(status.Convert(err).Message())
	if known, ok := errors.AsType[*sdk.Error](dialed.err); ok && !begun && !expired(ctx, err) {
		return new(*known)
	}
	switch {
	case expired(ctx, err):
		e := &sdk.Error{Reason: sdk.Timeout, Message: host + " did not answer in time", Next: "If the server is only slow, raise settings.timeout."}
		if s.connection.Timeout > 0 {
			e.Message += " (the limit is " + s.connection.Timeout.String() + ")"
		}
		return e
	case ctx.Err() != nil:
		return sdk.Unavailablef("the call to %s was cancelled", host).WithNext("Send it again if it is still wanted.")
	case begun:
		return sdk.Unavailablef("%s broke off without answering: %.300s", host, cause).WithNext("Look in the server's log for a crash.")
	case dialed.certificateAsked && len(s.connection.ClientCert) == 0:
		return sdk.Unavailablef("%s wants a client certificate", host).WithNext("Set settings.tls.cert and settings.tls.key.")
	case dialed.certificateAsked:
		return sdk.Unavailablef("%s broke off after it was shown the client certificate", host).
			WithNext("Check that the server trusts the issuer of settings.tls.cert, and that it has not expired.")
	}
	next := "Check the port, and that the server speaks gRPC over HTTP/2, not gRPC-Web."
	if s.channel.key.scheme == "http" {
		next = "If it wants TLS, use grpcs:// in the URL. " + next
	}
	return sdk.Unavailablef("%s took the connection, but did not speak gRPC: %.300s", host, cause).WithNext(next)
}
