package send

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// route applies the provider's settings: how to connect, and through which gateway.
func (t *Trip) route(ctx context.Context, scope *workspace.Scope, p *Prepared) (err error) {
	provider := p.target.provider
	switch {
	case t.unowned(p.target):
		p.connection, err = scope.Confined(ctx, project.Reach{})
		return err
	case t.Env.Stage != nil:
		p.connection, err = scope.Connection(ctx, provider, true)
		return err
	case provider == nil:
		p.connection = workspace.DefaultConnection()
		return nil
	}
	gateway := provider.Settings.Gateway
	if provider.Settings.TLS.Cert != "" && p.target.origin == "" && gateway.URL == "" {
		return fault.SecretForbidden.New("the provider %s has a client certificate and no url: a certificate is never shown to a server that only the source names", provider.Name).
			Then("Set the provider's url in greenroom.yaml.")
	}
	// A proxy's password is not in the request, so it has a scope of its own.
	if p.connection, err = t.Scope(t.Env).Connection(ctx, provider, true); err != nil || gateway.URL == "" {
		return err
	}
	base, err := template.Text(gateway.URL, scope.Own(ctx))
	if err != nil {
		return err
	}
	if workspace.Origin(base) == "" {
		return fault.BadSetting.New("providers.%s.settings.gateway is not an absolute URL", provider.Name)
	}
	headers, err := scope.Headers(ctx, gateway.Headers)
	for _, header := range headers {
		p.wire.Headers = append(slices.DeleteFunc(p.wire.Headers, func(h protocol.Header) bool { return strings.EqualFold(h.Name, header.Name) }), header)
	}
	p.wire.URL = throughGateway(p.wire.URL, base, gateway.StripPrefix)
	return err
}

// throughGateway moves a URL under the gateway's, keeping its escaping. The
// prefix is stripped only where it is whole segments.
func throughGateway(address, gateway, strip string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	path, strip := u.EscapedPath(), "/"+strings.Trim(strip, "/")
	if rest, ok := strings.CutPrefix(path, strip); ok && (rest == "" || rest[0] == '/') {
		path = rest
	}
	if u.RawQuery != "" {
		path += "?" + u.RawQuery
	}
	return strings.TrimSuffix(gateway, "/") + path
}

// staysLocal reports whether the request, and any proxy on its way, is on this machine.
func (p *Prepared) staysLocal() bool {
	proxy := p.connection.Proxy
	return workspace.IsLoopback(p.wire.URL) && (proxy == "" || proxy == "none" || workspace.IsLoopback(proxy))
}
