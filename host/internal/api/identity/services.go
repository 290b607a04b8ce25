package identity

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"google.golang.org/grpc"

	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/plugin"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/host"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

const (
	maxFetched = 16 << 20
	maxState   = 64 << 10
	// placeholder stands for a derived secret in history.
	placeholder = "credential"
)

// services are what the host lends an auth plugin for one identity.
type services struct {
	id     *Identity
	host   *workspace.Host
	caller *approval.Caller

	http       workspace.Protocol
	connection protocol.Connection
	// certificateFor, if set, is the only origin that the connection's own TLS settings are for.
	certificateFor string
	// madeFor stands for the servers that the config names. State is recalled only under the same,
	// so that a refresh token never goes to another server than it came from.
	madeFor string
	prompt  Prompter
	guard   func(func() error) error

	// lane is set in a rehearsal, and noStage where that is not running. answered is the last fetch's status.
	lane     *lane
	noStage  error
	answered atomic.Int64

	// failure is the host's own, which is reported whatever the plugin makes of it.
	failure atomic.Pointer[fault.Error]
}

func (id *Identity) newServices(ctx context.Context) (*services, error) {
	s := &services{id: id, host: id.access.Host, caller: id.access.Caller, connection: workspace.DefaultConnection(), guard: func(fn func() error) error { return fn() }}
	servers := id.access.AuthTerms(id.variables(), id.Declared)
	maps.DeleteFunc(servers, func(term, _ string) bool { return strings.HasPrefix(term, "file ") })
	s.madeFor = servers.ID()
	var err error
	if s.http, _, err = id.access.AdHocProtocol("", ""); err != nil {
		return nil, err
	}
	if id.env.Stage != nil {
		return s, id.confine(ctx, s)
	}
	scope := id.access.Scope(id.env)
	if reach := id.Declared.Settings; reach != nil {
		s.connection, err = scope.Reach(ctx, id.Declared.At, *reach)
		return s, err
	}
	for _, provider := range id.access.Providers.All() {
		if slices.Contains(provider.Auths(), id.Provider) {
			s.certificateFor = cmp.Or(workspace.Origin(id.access.Peek(id.env, provider.URL)), "unknown")
			s.connection, err = scope.Connection(ctx, &provider, true)
			break
		}
	}
	return s, err
}

// Fetch goes through the plugin that sends every other HTTP request.
func (s *services) Fetch(ctx context.Context, fetch *host.FetchRequest) (*host.FetchResponse, error) {
	if s.lane != nil {
		if err := s.steer(fetch); err != nil {
			return nil, err
		}
	}
	exchange := &protocol.ExchangeRequest{Request: protocol.Request{Method: fetch.Method, URL: fetch.URL, Body: fetch.Body}, Connection: s.connection, MaxBody: maxFetched}
	exchange.Connection.MaxRedirects = 0
	if c := &exchange.Connection; s.certificateFor != "" && s.certificateFor != workspace.Origin(fetch.URL) {
		c.ClientCert, c.ClientKey, c.ServerName, c.Insecure = nil, nil, "", false
	}
	named := false
	for _, header := range fetch.Headers {
		exchange.Request.Headers = append(exchange.Request.Headers, protocol.Header(header))
		named = named || strings.EqualFold(header.Name, "User-Agent")
	}
	if !named {
		exchange.Request.Headers = append(exchange.Request.Headers, protocol.Header{Name: "User-Agent", Value: "greenroom"})
	}
	response, err := plugin.Call(ctx, s.host.Pool, s.http.Binary, s.connection.Timeout+pluginSlack,
		func(ctx context.Context, conn grpc.ClientConnInterface) (*protocol.Response, error) {
			return protocol.NewClient(conn).Exchange(ctx, exchange)
		})
	if own, ok := errors.AsType[*sdk.Error](err); ok {
		own.Field = "" // it is not one of the config's
		return nil, own
	} else if err != nil {
		return nil, sdk.Unavailablef("%v", err)
	}
	if response.Cut != "" {
		return nil, sdk.Unavailablef("the answer from %s was not read to its end (%s)", workspace.Origin(fetch.URL), response.Cut)
	}
	s.answered.Store(int64(response.Status))
	reply := &host.FetchResponse{Status: response.Status, Body: response.Body}
	for _, header := range response.Headers {
		reply.Headers = append(reply.Headers, host.Header(header))
	}
	return reply, nil
}

// kept is a sender's entry in the keychain.
type kept struct {
	MadeFor string     `json:"madeFor"`
	State   host.State `json:"state"`
}

func (s *services) entry() string { return "auth-" + s.id.stateName() }

func (s *services) Recall(ctx context.Context) (host.State, error) {
	stored, err := s.host.Vault.Get(s.entry())
	var k kept
	if json.Unmarshal([]byte(stored), &k) != nil || k.MadeFor != s.madeFor {
		return nil, s.keychain(err)
	}
	return k.State, s.Mask(ctx, slices.Collect(maps.Values(k.State))...)
}

func (s *services) Keep(ctx context.Context, state host.State) error {
	_ = s.Mask(ctx, slices.Collect(maps.Values(state))...)
	encoded, err := text.Marshal(kept{s.madeFor, state})
	if err != nil || len(encoded) > maxState {
		return sdk.Invalidf("", "the plugin's state is larger than 64 KiB")
	}
	return s.guard(func() error {
		if len(state) > 0 {
			return s.keychain(s.host.Vault.Set(s.entry(), string(encoded)))
		}
		if own, err := s.Recall(ctx); own == nil {
			return err // what is there was made for other servers, and may be wanted again
		}
		return s.keychain(s.host.Vault.Delete(s.entry()))
	})
}

// keychain notes a failure, so that it is reported as the keychain's whatever the plugin makes of it.
func (s *services) keychain(err error) error {
	if err == nil {
		return nil
	}
	s.failure.Store(fault.SecretSource.New("its login cannot be kept or read: %v", err).Then("Ask a person to unlock the keychain, or to choose the file store."))
	return sdk.Unavailablef("the keychain is not available")
}

func (s *services) Mask(_ context.Context, secrets ...string) error {
	for _, value := range secrets {
		s.host.Redactor.Add(placeholder, value)
	}
	return nil
}

func (s *services) Log(_ context.Context, line string) error {
	if s.caller.Person {
		s.caller.Report("%s: %s", s.id.Provider, text.Clip(s.host.Redactor.String(line), 4000))
	}
	return nil
}

func (s *services) Prompt(ctx context.Context, prompt *host.Prompt) (string, error) {
	if s.prompt == nil {
		return "", sdk.LoginRequiredf("it has a question for a person")
	}
	answer, err := s.prompt(ctx, prompt)
	if prompt.Input == host.SecretInput {
		s.host.Redactor.Add(placeholder, answer)
	}
	return answer, err
}
