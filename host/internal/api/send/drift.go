package send

import (
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
	"github.com/greenroom-dev/greenroom/host/internal/api/drift"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// catalogPatience is how long an ad-hoc request's answer waits for the catalogue that it is held to.
const catalogPatience = 500 * time.Millisecond

// drift holds a redacted answer to its endpoint's contract.
func (t *Trip) drift(ctx context.Context, p *Prepared, outcome *Outcome) []store.Drift {
	at, run := p.target, outcome.Run
	// After a redirect, the answer is another resource's.
	if at.provider == nil || len(outcome.Redirects) > 0 || at.call.Protocol != t.Protocol(at.provider).Traits.Protocols[0] {
		return nil
	}
	source, endpoint := at.catalog, at.endpoint
	if endpoint == nil && !at.kind.Traits.Selects {
		if source, endpoint = t.match(ctx, p); endpoint == nil {
			return nil
		}
	}
	contract := drift.Contract{Traits: t.Protocol(at.provider).Traits, Answer: p.wire.Answer, Private: run.Veil != nil}
	finding := store.Drift{Provider: at.provider.Name, Method: run.Method, Path: run.Path, Status: *run.Status}
	if run.Veil != nil {
		finding.Path = run.Veil.Path
	}
	if endpoint != nil {
		contract.Outcomes = endpoint.Outcomes
		finding.EndpointID, finding.Method, finding.Path = at.provider.Name+":"+endpoint.ID, text.Line(endpoint.Method, 20), text.Line(endpoint.Path, 300)
	}
	response := drift.Response{Status: *run.Status, Failed: run.Failed, MediaType: run.MediaType, Body: outcome.Body, Events: outcome.Events}
	var findings []store.Drift
	for _, finding.Difference = range t.pipeline.Contracts.Checker(at.provider.Name, source).Check(contract, response) {
		finding.FieldPath = t.Host.Redactor.Placeholders(finding.FieldPath) // the request may have named the field
		findings = append(findings, finding)
	}
	if t.Observe != nil {
		t.Observe(findings)
	}
	return findings
}

// match returns the endpoint that an ad-hoc request reached, or nil.
func (t *Trip) match(ctx context.Context, p *Prepared) (*catalog.Catalog, *protocol.Endpoint) {
	at, address := p.target, p.wire.URL
	if at.provider.Settings.Gateway.URL != "" && t.Env.Stage == nil {
		address = at.call.URL
	}
	path, below := strings.CutPrefix(escapedPath(address), escapedPath(at.base))
	if !below || t.mayAsk(at) {
		return nil, nil
	}
	source := t.pipeline.Contracts.Catalog(at.provider.Name, func() *catalog.Catalog { return t.quickCatalog(ctx, at.provider) })
	if source == nil {
		return nil, nil
	}
	endpoint, _ := source.Endpoint(source.Match(p.wire.Method, path)) // an answer is not lost for want of a check
	return source, endpoint
}

// escapedPath is cleanPath where an escaped slash stays inside its segment.
func escapedPath(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "/"
	}
	return strings.TrimSuffix(u.EscapedPath(), "/") + "/"
}

// mayAsk reports whether reading a provider's catalogue could put a question to a person,
// as its secrets, its login and its programs can. One that Prepare has just read cannot.
func (t *Trip) mayAsk(at *target) bool {
	if at.call.Provider.Name != "" {
		return false
	}
	provider := at.provider
	source := workspace.Display(t.Env, provider.Source.Text())
	if provider.Source.IsSecret() || source == "" || len(provider.Config) > 0 || t.Protocol(provider).Binary != at.kind.Binary {
		return true
	}
	uses := []string{source}
	if settings := provider.Settings; workspace.Origin(source) != "" {
		uses = append(uses, settings.Proxy, settings.TLS.ServerName, settings.TLS.CA, settings.TLS.Cert, settings.TLS.Key)
		for _, value := range settings.Headers.All() {
			uses = append(uses, value)
		}
	}
	return len(template.Names(workspace.Display(t.Env, strings.Join(uses, " ")))) > 0
}

// quickCatalog returns nil where a provider's catalogue takes more than a moment.
func (t *Trip) quickCatalog(ctx context.Context, provider *project.Provider) *catalog.Catalog {
	ctx, cancel := context.WithTimeout(ctx, catalogPatience)
	defer cancel()
	states, err := t.pipeline.Catalogs.Load(ctx, t.Unattended(), t.Env, []*project.Provider{provider}, catalog.ForListing)
	if err != nil {
		return nil
	}
	return states[0].Catalog
}
