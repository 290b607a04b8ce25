package send

import (
	"context"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/api/identity"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// A Batch takes requests as far as the wire, for a load plugin to send. It exchanges and records none.
type Batch struct {
	trip    *Trip
	lasting time.Duration
	// credentials are by identity, so that each is renewed at most once.
	credentials map[string]*identity.Credential
}

// Batch begins one whose requests will be sent again and again, for so long.
func (t *Trip) Batch(lasting time.Duration) *Batch {
	return &Batch{trip: t, lasting: lasting, credentials: map[string]*identity.Credential{}}
}

// IsPlainHTTP reports whether any HTTP client could send the request, and read one answer to it.
func (p *Prepared) IsPlainHTTP() bool {
	return (p.curl || p.target.call.Protocol == workspace.DefaultProtocol) && (p.target.endpoint == nil || !p.target.endpoint.Streams)
}

// Wire returns a request with its credential and signature. expires is zero unless that credential,
// though new, would not last.
func (b *Batch) Wire(ctx context.Context, p *Prepared) (_ protocol.Request, expires time.Time, err error) {
	if p.identity == nil {
		return p.wire, expires, nil
	}
	credential := b.credentials[p.who()]
	if credential == nil {
		keeper := &b.trip.pipeline.Credentials
		if credential, err = keeper.Credential(ctx, p.identity); err == nil && b.outlasts(credential) {
			keeper.Reject(p.identity, credential)
			credential, err = keeper.Credential(ctx, p.identity)
		}
		if err != nil {
			return protocol.Request{}, expires, err
		}
		b.credentials[p.who()] = credential
	}
	if b.outlasts(credential) {
		expires = credential.Expires
	}
	wire, err := p.identity.Apply(ctx, credential, p.wire)
	if err != nil {
		return protocol.Request{}, expires, err
	}
	return wire.Request, expires, nil
}

func (b *Batch) outlasts(credential *identity.Credential) bool {
	return !credential.Expires.IsZero() && time.Until(credential.Expires) < b.lasting
}

// Jar names the cookies that the request shares with others to its service. Whoever asks to be anonymous has none.
func (p *Prepared) Jar() string {
	if p.anonymous {
		return ""
	}
	return "of " + p.who()
}
