package send

import (
	"net/url"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// What history keeps of one run. Full bodies never reach the disk.
const (
	PrefixChars = 2000

	longestSnapshot = 16 << 10
	longestExample  = 1500
)

func (t *Trip) newRun(a *attempt) *store.Run {
	p := a.Prepared
	shown := hide(a.redactor, a.wire.Request, p.preview)
	run := &store.Run{
		At: time.Now(), Source: t.Caller.Front, SourceDetail: t.Caller.Client + " " + t.Audit.Name,
		Environment: t.Env.Name, EndpointID: p.EndpointID(), Writes: p.Writes,
		Method: text.Line(shown.Method, 200), URL: text.Line(scrubURL(shown.URL), 2000),
		Request: t.snapshot(*p.request), Curl: shown.curl(p), As: p.As(), Unnamed: p.request.Unnamed, Step: text.Line(p.request.Step, 300),
	}
	if run.As != nil {
		run.As.TokenOrg = a.redactor.String(a.credential.Org)
	}
	if t.Session != nil {
		run.Session = t.Session.ID
	}
	if u, err := url.Parse(p.wire.URL); err == nil {
		run.Path = text.Line(t.Host.Redactor.Placeholders(u.EscapedPath()), 500)
	}
	if t.Private(t.Env) {
		run.Veil = t.veilRequest(p, run)
	}
	return run
}

// snapshot returns the request as the caller wrote it, less any credential.
func (t *Trip) snapshot(request Request) jsontext.Value {
	if request.Unnamed {
		request.Sender, request.Org = "", ""
	}
	written, _ := text.Marshal(request) // it was decoded from JSON
	if len(written) > longestSnapshot {
		brief := Request{EndpointID: request.EndpointID, Overrides: Overrides{Body: text.Quote("[too large to keep]")}}
		if request.AdHoc != nil {
			brief.AdHoc = &AdHoc{Method: request.AdHoc.Method, URL: text.Clip(request.AdHoc.URL, 2000)}
		}
		written, _ = text.Marshal(brief)
	}
	return Scrub(t.Host.Redactor, written)
}

func (o *Outcome) complete(run *store.Run, response *protocol.Response) {
	prefix, _ := text.Chars(o.Body.Text, PrefixChars)
	run.Status, run.Failed, run.DurationMs = &response.Status, response.Failed, store.Milliseconds(response.Duration)
	run.MediaType, run.Cut = response.MediaType, text.Line(string(response.Cut), 20)
	run.BodyPrefix, run.BodyChars = string(prefix), utf8.RuneCount(o.Body.Text)
	if headers, _ := text.Marshal(o.Headers); len(headers) <= longestSnapshot { // strings always encode
		run.Headers = headers
	}
	if binary := response.Binary; binary != nil {
		run.Binary = &store.Binary{MediaType: response.MediaType, Size: binary.Size, SHA256: text.Line(binary.SHA256, 64)}
	}
	if run.Failed {
		run.StatusText = o.StatusText
	}
	o.Run = run
}

// example returns the body, if it is one that would serve another caller.
func (t *Trip) example(p *Prepared, run *store.Run) jsontext.Value {
	body := p.request.Overrides.Body
	if run.Failed || run.EndpointID == "" || len(body) == 0 || len(body) > longestExample || p.request.Variables.Local || run.Veil != nil && run.Veil.Derived {
		return nil
	}
	return ScrubBody(t.Host.Redactor, body)
}
