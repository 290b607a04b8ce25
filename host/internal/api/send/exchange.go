package send

import (
	"context"
	"errors"
	"hash/maphash"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/grpc"

	"github.com/greenroom-dev/greenroom/host/internal/api/identity"
	"github.com/greenroom-dev/greenroom/host/internal/api/session"
	"github.com/greenroom-dev/greenroom/host/internal/api/shape"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/plugin"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// MaxBody is the most of a response that is read.
const MaxBody = 16 << 20

var fingerprintSeed = maphash.MakeSeed()

// An Outcome is an answer, redacted and recorded.
type Outcome struct {
	Run        *store.Run
	StatusText string
	Body       shape.Body
	Headers    Headers
	Trailers   Headers
	Events     int
	Redirects  []Redirect
	Notes      []string
	// Sent leaves out the body, which may carry a credential in any form.
	Sent Sent
	// Auth and Claims are nil for a request with no credential.
	Auth   *Auth
	Claims func() schema.Ordered[jsontext.Value]
	// OtherOrg says that the token was for another organization than the one asked for.
	OtherOrg bool
	// Fingerprint stands for the body as it came. Masking can make two bodies alike that were not.
	Fingerprint uint64

	Blame protocol.Blame

	// pluginNotes counts the first of Notes, which are not the host's words.
	pluginNotes int
}

// Sent is the request that went out.
type Sent struct {
	Method  string  `json:"method"`
	URL     string  `json:"url"`
	Headers Headers `json:"headers"`
}

// A Redirect is one hop that was followed.
type Redirect struct {
	Status int    `json:"status"`
	URL    string `json:"url"`
}

// An attempt is a prepared request with its credential, for one exchange.
type attempt struct {
	*Prepared

	credential *identity.Credential
	wire       *identity.Authenticated
	// redactor also knows this request's signature.
	redactor *secret.Redactor
}

// Exchange sends an approved request. Each time it goes out is in the history,
// answered or not, by the next Commit. It goes out a second time only if it
// cannot change anything, and the server rejected a credential that was then renewed.
func (t *Trip) Exchange(ctx context.Context, p *Prepared) (*Outcome, error) {
	first, err := t.authenticate(ctx, p)
	if err != nil {
		return nil, err
	}
	outcome, err := t.exchange(ctx, first)
	if err != nil || outcome.Blame != protocol.Unauthenticated || p.identity == nil {
		return outcome, err
	}
	t.pipeline.Credentials.Reject(p.identity, first.credential)
	if p.Writes {
		return outcome.noting("A request that could change something is never resent. The next one gets its credential afresh."), nil
	}
	second, err := t.authenticate(ctx, p)
	if err == nil && second.credential.SameAs(first.credential) {
		return outcome, nil
	}
	var again *Outcome
	if err == nil {
		err = t.Commit() // which gives the first its id
	}
	if err == nil {
		again, err = t.exchange(ctx, second)
	}
	if err != nil {
		if t.Withholds() {
			err = VeilError(err)
		}
		failure := fault.From(err)
		return outcome.noting("It was not sent again with a new credential: " + failure.Detail + ". " + failure.Next), nil
	}
	return again.noting("The first credential was rejected (" + outcome.Run.ID + "), so it was renewed and the request sent again."), nil
}

func (o *Outcome) noting(note string) *Outcome {
	o.Notes = append(o.Notes, note)
	return o
}

func (t *Trip) exchange(ctx context.Context, a *attempt) (*Outcome, error) {
	if err := session.Spend(t.Workspace, t.Session, a.cost()); err != nil {
		return nil, err
	}
	run, finish := t.newRun(a), t.commitWhenDue()
	response, err := t.transmit(ctx, a)
	unrecorded := finish()
	if err != nil {
		failure := fault.From(err)
		failure.Detail = a.redactor.String(failure.Detail)
		failure.Retryable = failure.Retryable && (!a.Writes || failure.ID != fault.PluginCrashed) // it may have taken effect
		run.Failed, run.Error = true, text.Line(failure.Detail, 500)
		run.DurationMs = store.Milliseconds(time.Since(run.At))
		if run.Veil != nil {
			run.Veil.Error = text.Line(fault.From(VeilError(failure)).Detail, 500)
		}
		if t.Divert != nil {
			t.Divert(run, nil, shape.Contract{})
		} else {
			t.journal.add(entry{run: run})
		}
		return nil, err
	}
	outcome := a.redact(response)
	outcome.complete(run, response)
	a.explainIdentity(outcome)
	if run.Veil != nil {
		t.veilAnswer(ctx, a.Prepared, outcome)
	}
	if t.Divert != nil {
		t.Divert(run, outcome, t.contractOf(ctx, a.Prepared))
	} else {
		t.journal.add(entry{run, t.example(a.Prepared, run), t.drift(ctx, a.Prepared, outcome), &outcome.Body})
	}
	return outcome, unrecorded
}

// jar keeps cookies apart by environment and identity, and a stranger's from the
// project's own. Whoever asks to be anonymous has none.
func (t *Trip) jar(p *Prepared) string {
	place := t.Dir + "\x00" + t.Env.Name + t.Life(t.Env) + "\x00"
	switch {
	case p.anonymous:
		return ""
	case p.target.provider == nil && t.Env.Stage == nil:
		return place + "\x00" + workspace.Origin(p.wire.URL)
	}
	return place + p.who()
}

func (t *Trip) transmit(ctx context.Context, a *attempt) (*protocol.Response, error) {
	p := a.Prepared
	exchange := &protocol.ExchangeRequest{
		Provider: p.target.call.Provider, Request: a.wire.Request, Connection: p.connection,
		Jar: t.jar(p), Secrets: slices.Concat(p.secrets, a.wire.Secrets), MaxBody: MaxBody, MaxEvents: p.request.MaxEvents,
	}
	response, err := plugin.Call(ctx, t.Host.Pool, p.target.kind.Binary, p.connection.Timeout+pluginSlack,
		func(ctx context.Context, conn grpc.ClientConnInterface) (*protocol.Response, error) {
			return protocol.NewClient(conn).Exchange(ctx, exchange)
		})
	if own, ok := errors.AsType[*sdk.Error](err); ok {
		own.Message = a.redactor.String(own.Message) // before it is clipped
	}
	return response, p.request.locate(plugin.Explain(err, fault.BadRequest))
}

// redact is the only way from a plugin's Response to anything that is shown or stored.
func (a *attempt) redact(response *protocol.Response) *Outcome {
	redactor := a.redactor
	line := func(s string, limit int) string { return text.Line(redactor.String(s), limit) }
	outcome := &Outcome{
		StatusText: line(response.StatusText, 100), Events: response.Events,
		Headers: maskHeaders(redactor, response.Headers), Trailers: maskHeaders(redactor, response.Trailers),
		Sent:        Sent{Method: a.wire.Method, URL: scrubURL(line(a.wire.URL, 4000)), Headers: maskHeaders(redactor, a.wire.Headers)},
		Fingerprint: maphash.Bytes(fingerprintSeed, response.Body), Blame: response.Blame,
	}
	// A stream that was cut is still a whole array of the events that came.
	outcome.Body.Partial = response.Cut != "" && response.Events == 0 && string(response.Body) != "[]"
	if outcome.Body.Partial {
		outcome.Body.Text = redactor.Cut(response.Body)
	} else {
		outcome.Body.Text = redactor.Bytes(response.Body)
	}
	for _, hop := range response.Redirects {
		outcome.Redirects = append(outcome.Redirects, Redirect{hop.Status, scrubURL(line(hop.URL, 500))})
	}
	for _, note := range response.Notes[:min(len(response.Notes), 10)] {
		outcome.Notes = append(outcome.Notes, line(note, 500))
	}
	outcome.pluginNotes, response.MediaType = len(outcome.Notes), line(response.MediaType, 100)
	return outcome
}
