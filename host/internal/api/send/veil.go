package send

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/api/identity"
	"github.com/greenroom-dev/greenroom/host/internal/api/jq"
	"github.com/greenroom-dev/greenroom/host/internal/api/shape"
	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

// Withholds reports whether the caller gets no values from the trip's answers. It is settled once a request is prepared.
func (t *Trip) Withholds() bool { return t.Access.Withholds(t.Env) }

// veilRequest starts a private run's veil. A request that may hold an earlier answer's values is shown as it was written.
func (t *Trip) veilRequest(p *Prepared, run *store.Run) *store.Veil {
	request, person := p.request, t.Caller.Person
	veil := &store.Veil{URL: run.URL, Path: run.Path, Request: run.Request, Derived: request.Variables.Local || request.Hooked || person}
	switch at := p.target; {
	case !veil.Derived:
	case at.endpoint != nil:
		veil.URL = strings.TrimSuffix(ScrubURL(t.Host.Redactor, at.base), "/") + "/" + strings.TrimPrefix(text.Line(at.endpoint.Path, 500), "/")
	case person: // who may have pasted one in
		veil.URL = workspace.Origin(p.wire.URL) + "/" + store.Hidden
	default:
		veil.URL = text.Line(ScrubURL(t.Host.Redactor, request.AdHoc.URL), 2000)
	}
	if veil.Derived {
		veil.Path, _, _ = strings.Cut(strings.TrimPrefix(veil.URL, workspace.Origin(p.wire.URL)), "?")
	}
	if request.Hooked || person {
		veil.Request = nil
	}
	return veil
}

// veilAnswer completes it. A 400 or a 422 is about the request, and so is shown.
func (t *Trip) veilAnswer(ctx context.Context, p *Prepared, outcome *Outcome) {
	run := outcome.Run
	veil := run.Veil
	veil.Headers, _ = text.Marshal(veilHeaders(outcome.Headers)) // strings always encode
	if run.Failed {
		veil.StatusText = plainStatus(*run.Status, run.StatusText)
	}
	switch refusal := *run.Status == http.StatusBadRequest || *run.Status == http.StatusUnprocessableEntity; {
	case !refusal || t.Caller.Person:
		veil.Body = shape.Outline(outcome.Body.Text, t.contractOf(ctx, p))
	case veil.Derived:
		veil.Body = text.Quote(withoutVariables(text.Prefix(outcome.Body.Text, longestSnapshot), p.request.Variables.Run))
	default:
		veil.Whole = true
	}
}

// withoutVariables puts each of the run's variables' {{name}} in place of its values, which a refusal may quote.
func withoutVariables(body []byte, vars map[string]jsontext.Value) string {
	redactor := &secret.Redactor{}
	var learn func(name string, value gjson.Result)
	learn = func(name string, value gjson.Result) {
		switch value.Type {
		case gjson.JSON:
			for _, member := range value.ForEach {
				learn(name, member)
			}
		case gjson.String, gjson.Number:
			redactor.Add(name, value.String())
		}
	}
	for name, value := range vars {
		learn(name, gjson.ParseBytes(value))
	}
	return redactor.Placeholders(string(body))
}

func (t *Trip) contractOf(ctx context.Context, p *Prepared) shape.Contract {
	source, endpoint := p.target.catalog, p.target.endpoint
	if endpoint == nil && p.target.provider != nil && !p.target.kind.Traits.Selects {
		source, endpoint = t.match(ctx, p)
	}
	contract := shape.ContractOf(source, endpoint)
	contract.Options = slices.Insert(contract.Options, 0, gjson.ParseBytes(p.wire.Answer))
	return contract
}

// plainStatus takes no word from the server, whose reason phrase may be anything. gRPC's, below 100, is its code's name.
func plainStatus(status int, given string) string {
	switch {
	case status < http.StatusContinue && !strings.ContainsFunc(given, func(r rune) bool { return r != '_' && (r < 'A' || r > 'Z') }):
		return given
	case status < http.StatusMultipleChoices:
		return "failed"
	}
	return cmp.Or(http.StatusText(status), "failed")
}

// veilHeaders keeps the values that describe a message, and no row.
func veilHeaders(headers Headers) Headers {
	plain := []string{"accept", "allow", "cache-control", "connection", "content-encoding", "content-length", "content-type", "date", "grpc-status", "retry-after", "transfer-encoding", "vary"}
	veiled := slices.Clone(headers)
	for i, header := range veiled {
		if veiled[i].Value, _, _ = strings.Cut(header.Value, ";"); !slices.Contains(plain, strings.ToLower(header.Name)) {
			veiled[i].Value = store.Hidden
		}
	}
	return veiled
}

// Veil takes the values out of all but the Body and the Run, whose own Veil stands in for both.
func (o *Outcome) Veil() {
	veil := o.Run.Veil
	o.StatusText, o.Headers, o.Trailers = veil.StatusText, veilHeaders(o.Headers), veilHeaders(o.Trailers)
	if veil.Derived {
		o.Sent.URL, o.Sent.Headers = veil.URL, veilHeaders(o.Sent.Headers)
	}
	for i := range o.Redirects {
		o.Redirects[i].URL = workspace.Origin(o.Redirects[i].URL) + "/" + store.Hidden
	}
	// The plugin's notes may quote the answer.
	if o.Notes = o.Notes[o.pluginNotes:]; *o.Run.Status/100 == 3 && o.pluginNotes > 0 {
		o.Notes = append(o.Notes, "The redirect was not followed. It may lead out of the rehearsal.")
	}
}

// VeilError returns a request's failure without the words that could quote a value. Those that only the host writes have none.
func VeilError(err error) error {
	known, ok := errors.AsType[*fault.Error](err)
	if !ok || identity.Halts(err) {
		return err
	}
	failure := *known
	switch failure.ID {
	case fault.TimedOut, fault.ReadOnly, fault.SecretForbidden, fault.SecretMissing, fault.SecretSource, fault.StateUnavailable, fault.PluginCrashed:
	case fault.BadAuth, fault.LoginRefused, fault.LoginRequired, fault.UnknownSender, fault.NoAuth: // identity veils its own
	case fault.UndefinedVariable:
		failure.Detail, _, _ = strings.Cut(failure.Detail, "; this run has set") // a hook may name one after a value
	case fault.LeavesRehearsal:
		if !strings.Contains(failure.Detail, "its login") {
			failure.Detail = "its URL came out as one that is outside the rehearsal"
		}
	case fault.Unreachable:
		failure.Detail, failure.Next = "the service gave no whole answer", "Call `read_service_logs` for the cause."
	default:
		entry, _ := fault.Lookup(failure.ID)
		failure.Detail, failure.Field = entry.Meaning+" The details are withheld, since they may quote a value", ""
	}
	return &failure
}

// Explain returns an error as the caller may read it. One that is not from the catalogue is a filter's.
func (t *Trip) Explain(err error) error {
	if _, known := errors.AsType[*fault.Error](err); known && t.Withholds() {
		return VeilError(err)
	}
	if _, asks := errors.AsType[*approval.Question](err); err == nil || asks || !t.Withholds() || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return errors.New(jq.Veiled)
}
