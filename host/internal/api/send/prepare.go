package send

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/grpc"

	"github.com/greenroom-dev/greenroom/host/internal/api/identity"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/plugin"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// pluginSlack is how long a plugin may take over its own work, beyond any wait for a server.
const pluginSlack = 10 * time.Second

// A Prepared request is ready to go, and has not gone.
type Prepared struct {
	// Writes is false only where the protocol promises that it changes nothing.
	Writes bool

	request    *Request
	target     *target
	wire       protocol.Request
	preview    string
	curl       bool
	connection protocol.Connection
	// secrets are the values in wire that must not follow a redirect.
	secrets []string
	rule    project.Approval
	// identity is nil where it gets no credential. anonymous says that this was asked for.
	identity  *identity.Identity
	anonymous bool
}

// EndpointID returns the endpoint's full id, or "" for an ad-hoc request.
func (p *Prepared) EndpointID() string {
	if p.target.endpoint == nil {
		return ""
	}
	return p.target.provider.Name + ":" + p.target.endpoint.ID
}

// Prepare builds a request and holds it to the manifest.
func (t *Trip) Prepare(ctx context.Context, written Request) (*Prepared, error) {
	request, scope := &written, t.Scope(t.Env)
	at, err := t.aim(ctx, scope, request)
	if err != nil {
		return nil, err
	}
	if err := t.fill(ctx, scope, at, request); err != nil {
		return nil, err
	}
	built, err := t.build(ctx, at.kind, at.call)
	if fault.BadRequest.Is(err) && request.Variables.Guessed {
		built, err = t.guess(ctx, scope, at, request, err)
	}
	if fault.BadRequest.Is(err) && len(scope.Names) > 0 {
		err = t.refusalWithoutSecrets(ctx, at, scope.Names)
	}
	if err != nil {
		return nil, request.locate(err)
	}
	p := &Prepared{Writes: built.Writes, request: request, target: at, wire: built.Request, preview: built.Preview, curl: built.Curl}
	if at.origin != "" && workspace.Origin(p.wire.URL) != at.origin {
		at.provider, at.origin = nil, "" // a variable in the URL led it elsewhere
	}
	if err := t.confine(ctx, scope, p); err != nil {
		return nil, err
	}
	if at.origin == "" && len(scope.Names) > 0 && !t.unowned(at) {
		return nil, at.forbidden(scope.Names[0])
	}
	p.Writes = p.Writes || request.AdHoc != nil && t.isMislabelled(at, p.wire.URL)
	var readOnlyIn string
	p.rule, readOnlyIn = t.rules(at, p.wire.URL)
	if p.Writes && readOnlyIn != "" {
		return nil, fault.ReadOnly.New("the environment %s is read_only, and this %s could change something", readOnlyIn, text.Line(at.call.Method, 40))
	}
	if err := t.identify(ctx, p); err != nil {
		return nil, err
	}
	if err := t.route(ctx, scope, p); err != nil {
		return nil, err
	}
	p.secrets, p.connection.Timeout = scope.Values, cmp.Or(request.Timeout, p.connection.Timeout)
	if request.NoRedirects {
		p.connection.MaxRedirects = 0
	}
	return p, nil
}

func (t *Trip) build(ctx context.Context, kind workspace.Protocol, call protocol.PrepareRequest) (*protocol.PrepareResponse, error) {
	if err := t.TrustPlugin(ctx, kind.Binary); err != nil {
		return nil, err
	}
	built, err := plugin.Call(ctx, t.Host.Pool, kind.Binary, pluginSlack,
		func(ctx context.Context, conn grpc.ClientConnInterface) (*protocol.PrepareResponse, error) {
			return protocol.NewClient(conn).Prepare(ctx, &call)
		})
	return built, plugin.Explain(err, fault.BadRequest)
}

// refusalWithoutSecrets asks again with the secrets masked. A plugin's error may
// quote its input clipped or in lower case, where the redactor would not know it.
func (t *Trip) refusalWithoutSecrets(ctx context.Context, at *target, secrets []string) error {
	call, redactor := at.call, t.Host.Redactor
	for _, part := range []*json.RawMessage{&call.PathVars, &call.Query, &call.Headers, &call.Body} {
		*part = json.RawMessage(redactor.JSON(jsontext.Value(*part)))
	}
	for _, address := range []*string{&call.URL, &call.Provider.URL} {
		if masked := redactor.String(*address); masked != *address {
			*address = "http://masked/" + strings.TrimPrefix(masked, workspace.Origin(masked)+"/")
		}
	}
	call.DefaultHeaders = nil
	if _, err := t.build(ctx, at.kind, call); err != nil {
		return err
	}
	return fault.BadRequest.New("the request cannot carry the value of a secret where it is put; it uses: %s", text.List(slices.Compact(secrets))).
		Then("Ask a person to look in the secret's source for a line break or a stray character.")
}

func (t *Trip) aim(ctx context.Context, scope *workspace.Scope, request *Request) (*target, error) {
	switch {
	case request.EndpointID != "" && request.AdHoc != nil:
		return nil, fault.InvalidArgument.New("endpointId and request cannot be given together").At("request").Then("Keep one, and put an endpoint's values in overrides.")
	case request.EndpointID != "":
		return t.aimAtEndpoint(ctx, scope, request.EndpointID, &request.Variables)
	case request.AdHoc != nil:
		return t.aimAdHoc(ctx, scope, request.AdHoc, &request.Variables)
	}
	return nil, fault.InvalidArgument.New("endpointId, request or requestId is required").At("endpointId").Then("Find an endpoint with list_endpoints.")
}

// fill expands the caller's values into the plugin's call.
func (t *Trip) fill(ctx context.Context, scope *workspace.Scope, at *target, request *Request) error {
	values, lookup := request.Values(), t.lookup(ctx, scope, at)
	for _, part := range []struct {
		field   string
		members Members
		into    *json.RawMessage
	}{{"pathVars", values.PathVars, &at.call.PathVars}, {"query", values.Query, &at.call.Query}, {"headers", values.Headers, &at.call.Headers}} {
		if len(part.members) == 0 {
			continue
		}
		written, err := text.Marshal(part.members)
		if err == nil {
			written, err = template.JSON(written, lookup)
		}
		if err != nil {
			return request.locate(fault.AtField(err, part.field))
		}
		*part.into = json.RawMessage(written)
	}
	body, err := template.Body(values.Body, at.mediaType(values.Headers), lookup)
	if err != nil {
		return request.locate(fault.AtField(err, "body"))
	}
	at.call.Body = json.RawMessage(body)
	if values.Selection != "" && (at.endpoint == nil || !at.kind.Traits.Selects) {
		return fault.InvalidArgument.New("only an endpoint whose description has a selection takes one").At("overrides.selection").Then("To keep a part of the answer, use select.")
	}
	at.call.Selection = values.Selection
	at.call.Files, err = t.readUploads(ctx, values.Files)
	return err
}

func (at *target) mediaType(headers Members) string {
	if given, ok := find(headers, "Content-Type", strings.EqualFold); ok {
		return text.Plain(given)
	}
	if at.endpoint != nil && len(at.endpoint.Bodies) > 0 {
		return at.endpoint.Bodies[0].MediaType
	}
	return ""
}

// locate turns a field of the plugin's call into the argument that it came from.
func (r *Request) locate(err error) error {
	failure, ok := errors.AsType[*fault.Error](err)
	if !ok || failure.Field == "" {
		return err
	}
	part, _, _ := strings.Cut(failure.Field, ".")
	overridden := map[string]bool{
		"pathVars": true, "files": true, "query": r.Overrides.Query != nil, "headers": r.Overrides.Headers != nil, "body": r.Overrides.Body != nil,
	}
	switch {
	case r.AdHoc != nil && !overridden[part]:
		return failure.At("request." + failure.Field)
	case part == "method" || part == "url":
		return failure.At("endpointId")
	}
	return failure.At("overrides." + failure.Field)
}
