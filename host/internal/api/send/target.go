package send

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// A target is where a request is going.
type target struct {
	// provider is nil for an ad-hoc request to an origin that the manifest does not name.
	provider *project.Provider
	// origin is the provider's as the manifest gives it. It is empty where only the
	// provider's source names a server, and no secret goes to such a server.
	origin string
	// base is the provider's url, filled in.
	base     string
	kind     workspace.Protocol
	endpoint *protocol.Endpoint
	catalog  *catalog.Catalog
	call     protocol.PrepareRequest
	// vars are the request's.
	vars *workspace.Variables
}

func (t *Trip) aimAtEndpoint(ctx context.Context, scope *workspace.Scope, id string, vars *workspace.Variables) (*target, error) {
	found, err := t.pipeline.Catalogs.Find(ctx, t.Access, t.Env, id, catalog.ForSending)
	if err != nil {
		return nil, fault.AtField(err, "endpointId")
	}
	base, err := scope.BaseURL(ctx, found.Declared)
	if err != nil {
		return nil, err
	}
	if t.Env.Stage != nil && found.Declared.URL == "" {
		base = underServer(base, found.Catalog.Server(found.Endpoint))
	}
	at := &target{provider: found.Declared, origin: workspace.Origin(base), base: base, kind: t.Protocol(found.Declared), endpoint: found.Endpoint, catalog: found.Catalog, vars: vars}
	at.call = protocol.PrepareRequest{
		Provider: found.Provider, Protocol: at.kind.Traits.Protocols[0],
		Method: found.Endpoint.Method, Path: found.Endpoint.Path, Binding: found.Endpoint.Binding,
	}
	if at.call.Provider.URL = cmp.Or(base, found.Catalog.Server(found.Endpoint)); workspace.Origin(at.call.Provider.URL) == "" {
		return nil, fault.NoBaseURL.New("the provider %s has no url, and its source names no absolute server", found.Declared.Name)
	}
	at.call.DefaultHeaders, err = scope.Headers(ctx, found.Declared.Settings.Headers)
	return at, err
}

func (t *Trip) aimAdHoc(ctx context.Context, scope *workspace.Scope, adHoc *AdHoc, vars *workspace.Variables) (*target, error) {
	written, err := t.absolute(strings.TrimSpace(adHoc.URL))
	if err != nil {
		return nil, err
	}
	settled := t.canonical(ctx, vars.Display(t.Env, written))
	kind, name, err := t.AdHocProtocol(adHoc.Protocol, t.Peek(t.Env, settled))
	if err != nil {
		return nil, fault.AtField(err, "request.protocol")
	}
	at := &target{provider: t.owner(t.Env, kind, settled), kind: kind, vars: vars, call: protocol.PrepareRequest{Protocol: name, Method: adHoc.Method}}
	if at.provider != nil {
		if at.base, err = t.Scope(t.Env).BaseURL(ctx, at.provider); err != nil {
			return nil, err
		}
		at.origin = workspace.Origin(kind.Respell(at.base))
	}
	inBase, limited := t.baseVariables(at, written), t.lookup(ctx, scope, at)
	at.call.URL, err = template.URL(written, func(name string) (jsontext.Value, error) {
		if inBase--; inBase >= 0 && vars.Run[name] == nil {
			return scope.Own(ctx)(name)
		}
		if path, _, _ := strings.Cut(written, "?"); string(vars.Run[name]) == `""` && strings.Contains(path, "/"+template.Placeholder(name)) {
			return nil, fault.BadRequest.New("%s is empty, and would leave the path without its segment", template.Placeholder(name))
		}
		return limited(name)
	})
	if err != nil {
		return nil, fault.AtField(err, "request.url")
	}
	at.call.URL = kind.Respell(t.canonical(ctx, at.call.URL))
	return at, t.lendCatalog(ctx, at)
}

// lendCatalog lets a plugin check an ad-hoc request against what it knows of the
// provider. One whose source cannot be read is sent unchecked.
func (t *Trip) lendCatalog(ctx context.Context, at *target) error {
	if at.provider == nil || !at.kind.Traits.Checks || t.Protocol(at.provider).Binary != at.kind.Binary {
		return nil
	}
	states, err := t.pipeline.Catalogs.Load(ctx, t.Access, t.Env, []*project.Provider{at.provider}, catalog.ForSending)
	if err == nil && states[0].Catalog != nil {
		at.call.Provider = states[0].Provider
		at.call.Provider.URL = at.base
	}
	return err
}

// baseVariables counts the variables with which an ad-hoc URL only spells out its
// provider's own. Those may be secrets that the caller could put nowhere else.
func (t *Trip) baseVariables(at *target, written string) int {
	if at.provider == nil {
		return 0
	}
	base, head, count := workspace.Display(t.Env, t.Env.URL(at.provider)), "", 0
	for piece := range strings.SplitAfterSeq(written, "}}") {
		head += piece
		if !strings.HasPrefix(base, workspace.Display(t.Env, head)) {
			break
		}
		count += len(template.Names(piece))
	}
	return count
}

// absolute puts a bare path under the project's provider, where it has just one.
func (t *Trip) absolute(written string) (string, error) {
	if !strings.HasPrefix(written, "/") {
		return written, nil
	}
	base := ""
	if len(t.Providers) == 1 && (t.Env.Stage == nil || t.Providers[0].Value.Service != "") {
		base = t.Env.URL(&t.Providers[0].Value)
	} else if _, defined := t.Env.Vars.Get(project.BaseVariable); defined && t.Env.Stage != nil {
		base = workspace.Display(t.Env, template.Placeholder(project.BaseVariable))
	}
	if base == "" {
		return "", fault.BadRequest.New("a url may be a bare path only where the project has one provider, with a url").
			At("request.url").Then("Write the whole URL. It may start with a {{variable}}.")
	}
	return strings.TrimSuffix(base, "/") + written, nil
}

// owner returns the provider at a URL's origin in an environment, or nil. Of
// several there, it is the one whose path leads furthest into the URL's, and
// then one of the request's own kind.
func (t *Trip) owner(env *project.Environment, kind workspace.Protocol, written string) *project.Provider {
	written, _, _ = strings.Cut(written, "?")
	address := kind.Respell(t.Peek(env, written))
	var best *project.Provider
	longest := -1
	for _, provider := range t.Providers.All() {
		base := kind.Respell(t.Peek(env, env.URL(&provider)))
		depth := -1
		switch origin := workspace.Origin(base); {
		case base == "":
		case origin == "" && strings.HasPrefix(address, base): // a secret that has not been read yet
			depth = len(base)
		case origin != "" && origin == workspace.Origin(address):
			if depth = 0; strings.HasPrefix(cleanPath(address), cleanPath(base)) {
				depth = len(cleanPath(base))
			}
		}
		if depth > longest || depth == longest && depth >= 0 && t.Protocol(best).Binary != kind.Binary && t.Protocol(&provider).Binary == kind.Binary {
			best, longest = &provider, depth
		}
	}
	return best
}

// cleanPath returns a URL's path as a server would read it, ending in a slash.
func cleanPath(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "/"
	}
	return strings.TrimSuffix(path.Clean("/"+u.Path), "/") + "/"
}

// lookup fills in the caller's own text, which may use only the secrets that the
// manifest gives this provider.
func (t *Trip) lookup(ctx context.Context, scope *workspace.Scope, at *target) template.Lookup {
	return scope.Limited(ctx, at.vars, func(name string) error {
		switch {
		case t.unowned(at):
			return nil
		case at.origin == "":
			return at.forbidden(name)
		case slices.Contains(at.provider.Secrets, name):
			return nil
		}
		return fault.SecretForbidden.New("{{%s}} is a secret, and the provider %s does not list it under secrets", name, at.provider.Name)
	})
}

func (at *target) forbidden(secret string) error {
	if at.provider != nil && at.origin == "" {
		return fault.SecretForbidden.New("%s is a secret, and the provider %s has no url: a secret never goes to a server that only the source names", text.Line(template.Placeholder(secret), 100), at.provider.Name)
	}
	return fault.SecretForbidden.New("%s is a secret, and this URL is not one of the project's providers", text.Line(template.Placeholder(secret), 100))
}

// isMislabelled reports whether an ad-hoc request speaks a protocol of its own to a provider's
// server, somewhere that does not. A GraphQL query reads; to a REST route it is one more POST.
func (t *Trip) isMislabelled(at *target, address string) (mislabelled bool) {
	if at.call.Protocol == workspace.DefaultProtocol {
		return false
	}
	for _, env := range t.Environments.All() {
		if owner := t.owner(&env, at.kind, address); owner != nil {
			if t.Protocol(owner).Binary == at.kind.Binary && cleanPath(t.Peek(&env, env.URL(owner))) == cleanPath(address) {
				return false
			}
			mislabelled = true
		}
	}
	return mislabelled
}

// rules returns the rules that govern a request. An ad-hoc URL, or a source's
// server, that leads to another environment's provider is held to its rules as well.
func (t *Trip) rules(at *target, address string) (rule project.Approval, readOnlyIn string) {
	rule = t.Env.Approval
	if t.Env.ReadOnly {
		readOnlyIn = t.Env.Name
	}
	if at.origin != "" || t.Env.Stage != nil {
		return rule, readOnlyIn
	}
	for _, env := range t.Environments.All() {
		if env.Stage == nil && (env.ReadOnly || env.Approval == project.ApprovalAlways) && t.owner(&env, at.kind, address) != nil {
			if env.Approval == project.ApprovalAlways {
				rule = env.Approval
			}
			if env.ReadOnly {
				readOnlyIn = env.Name
			}
		}
	}
	return rule, readOnlyIn
}
