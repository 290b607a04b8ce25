package seal

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const maxPEM = 4 << 20

// Policy returns the manifest's egress as far as it decides anything. It reads no secret that takes a command or the keychain,
// and takes such a one to have a value.
func Policy(ws *workspace.Workspace) runtime.Egress {
	egress := runtime.Egress{Default: ws.Egress.Default}
	for _, declared := range ws.Egress.Rules {
		rule := runtime.Rule{
			Host: declared.Host, Port: declared.Port, Methods: declared.Methods, Paths: declared.Paths, Mode: declared.Mode,
			Upstream: declared.Upstream, Header: declared.Header, Provider: declared.Provider,
		}
		refs := declared.Credential.Secret
		if value, _ := ws.Resolver.Peek("credential", refs); value != "" || slices.ContainsFunc(refs, func(ref secret.Ref) bool { return !ref.Passive() }) {
			rule.Credential = secret.Mask
		}
		egress.Rules = append(egress.Rules, rule)
	}
	return egress
}

// egressOf returns it whole.
func egressOf(ctx context.Context, access *workspace.Access) (egress runtime.Egress, err error) {
	egress = Policy(access.Workspace)
	for i, declared := range access.Egress.Rules {
		rule := &egress.Rules[i]
		if rule.Credential = ""; declared.Credential.IsSecret() {
			// Without one the gateway blocks the call and counts it, so only a run that makes the call fails.
			if rule.Credential, err = access.Secret(ctx, "credential for "+rule.Host, declared.Credential.Secret); err != nil && !fault.SecretMissing.Is(err) {
				return egress, err
			}
		}
		if declared.CA != "" {
			if rule.CA, err = text.ReadFile(access.Path(declared.CA), maxPEM); err != nil {
				return egress, fault.BadService.New("the ca of the egress rule for %s cannot be read: %v", rule.Host, err)
			}
		}
		if declared.Mock != nil {
			if rule.Mock, err = mockOf(ctx, access, declared.Mock); err != nil {
				return egress, err
			}
		}
	}
	return egress, nil
}

func mockOf(ctx context.Context, access *workspace.Access, declared *project.Mock) (mock runtime.Mock, err error) {
	for _, reply := range declared.Replies {
		mock.Replies = append(mock.Replies, runtime.Reply{
			Method: reply.Method, Path: reply.Path, Status: cmp.Or(reply.Status, http.StatusOK), Headers: maps.Collect(reply.Headers.All()), Body: json.RawMessage(reply.Body),
		})
	}
	if declared.OIDC != nil {
		mock.OIDC = &runtime.OIDC{Issuer: declared.OIDC.Issuer}
	}
	if declared.OpenAPI != "" {
		mock.Catalog, err = MockCatalog(ctx, access, declared.OpenAPI)
	}
	return mock, err
}

// MockCatalog reads a mock's document as a provider's is read, and so through the same cache.
func MockCatalog(ctx context.Context, access *workspace.Access, source string) ([]byte, error) {
	const kind = "openapi"
	if !slices.ContainsFunc(workspace.Protocols(access.Plugins), func(p workspace.Protocol) bool { return p.Name == kind }) {
		return nil, fault.PluginMissing.New("no plugin in %s reads OpenAPI", access.Host.PluginDir)
	}
	provider := &project.Provider{Name: "mock", Kind: kind, Source: project.Value{Literal: text.Quote(source)}, Config: []byte(`{"response_examples":true}`)}
	provider.Settings.Timeout, provider.Settings.Redirects = project.Duration(project.DefaultTimeout), new(project.Redirects(project.DefaultRedirects))
	states, err := (&catalog.Cache{Draft: true}).Load(ctx, access, &project.Environment{}, []*project.Provider{provider}, catalog.ForSending)
	if err != nil {
		return nil, err
	}
	if states[0].Catalog == nil {
		return nil, fault.BadService.New("the mock %s cannot be read: %s", source, fault.From(states[0].Err).Detail)
	}
	defer states[0].Catalog.Close()
	whole, err := states[0].Catalog.Whole()
	if err != nil {
		return nil, err
	}
	return whole.MarshalBinary()
}
