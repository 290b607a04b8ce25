package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"

	"github.com/greenroom-dev/greenroom/host/internal/api/identity"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/plugin"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// readLimit is how long a plugin may take over a source, beyond its fetch's timeout.
const readLimit = 2 * time.Minute

// A source is a provider in one environment, as far as the cache's key needs it.
type source struct {
	scope    *workspace.Scope
	declared *project.Provider
	kind     workspace.Protocol
	provider protocol.Provider
	// veiled says that it is read from an application whose words the caller may not see.
	veiled bool
	// authenticate, if set, adds a credential to the request for a live catalogue.
	authenticate func(context.Context, protocol.Request) (*identity.Authenticated, error)
}

func resolve(ctx context.Context, access *workspace.Access, env *project.Environment, declared *project.Provider) (*source, error) {
	s := &source{scope: access.Scope(env), declared: declared, kind: access.Protocol(declared)}
	if err := access.TrustPlugin(ctx, s.kind.Binary); err != nil {
		return nil, err
	}
	if access.Commands(env, declared) != nil {
		if err := access.Trust(ctx); err != nil {
			return nil, err
		}
	}
	location, err := s.scope.Value(ctx, "source", env.Source(declared))
	if err != nil {
		return nil, err
	}
	config, err := s.scope.Config(ctx, []string{"providers", declared.Name}, s.kind.Offer, declared.Config)
	if err != nil {
		return nil, err
	}
	s.provider = protocol.Provider{Name: declared.Name, Kind: s.kind.Name, Source: text.Plain(location), Config: json.RawMessage(config), ProjectDir: access.Dir}
	switch {
	case s.provider.Source == "":
		s.provider.URL, err = s.scope.BaseURL(ctx, declared)
	case workspace.Origin(s.provider.Source) == "":
		s.provider.Source = access.Path(text.FilePath(s.provider.Source))
	}
	asked := s.live()
	if err == nil && s.inside() {
		asked, err = s.enter(ctx)
	}
	key := project.Digest(s.provider.Kind, s.kind.Binary.Version, s.kind.Binary.Stamp, s.provider.Source, s.provider.URL, string(config), asked)
	s.provider.CacheDir = filepath.Join(access.State.Checkout, "catalogs", key)
	return s, err
}

// inside reports whether the source is read from one of a rehearsal's services.
func (s *source) inside() bool {
	return s.scope.Env.Stage != nil && s.scope.Env.Stage.ServiceAt(s.address()) != ""
}

// enter is live for such a source. Every rehearsal has the same addresses, and each has a name.
func (s *source) enter(ctx context.Context) (string, error) {
	if err := cmp.Or(s.scope.Permit("source", s.declared.Source.Secret), s.scope.Admit(ctx, s.kind, s.address())); err != nil {
		return "", err
	}
	stage, err := s.scope.Stage(ctx)
	s.veiled = s.scope.Withholds(s.scope.Env)
	return s.live() + "\x00" + stage.Name(), err
}

// live tells apart the catalogues of live providers, which may differ by who asks.
func (s *source) live() string {
	if s.provider.Source != "" {
		return ""
	}
	return s.declared.Name + "\x00" + s.declared.Auth
}

// address is where a remote source is read from, and "" for a file.
func (s *source) address() string {
	if s.provider.Source == "" {
		return s.provider.URL
	}
	return workspace.Origin(s.provider.Source)
}

// isFile reports whether reading the source waits for nobody.
func (s *source) isFile() bool { return s.provider.Source != "" && s.address() == "" }

// request gives the provider's headers and certificate to its own origin only.
func (s *source) request(ctx context.Context) (*protocol.CatalogRequest, error) {
	req := &protocol.CatalogRequest{Provider: s.provider}
	if s.isFile() {
		return req, nil
	}
	own := s.address() != "" && workspace.Origin(s.address()) == workspace.Origin(s.scope.Peek(s.scope.Env, s.scope.Env.URL(s.declared)))
	if s.scope.Env.Stage != nil {
		own = s.inside()
	}
	var err error
	if req.Connection, err = s.scope.Connection(ctx, s.declared, own); err == nil && own {
		req.Headers, err = s.scope.Headers(ctx, s.declared.Settings.Headers)
	}
	req.Secrets = s.scope.Values
	return req, err
}

// askAsDefault has a live catalogue read as the provider's default sender.
func (s *source) askAsDefault(ctx context.Context, keeper *identity.Keeper) error {
	if s.provider.Source != "" || s.kind.Traits.Bare || cmp.Or(s.declared.Auth, project.NoAuth) == project.NoAuth {
		return nil
	}
	id, err := identity.Find(s.scope.Access, s.scope.Env, store.As{Provider: s.declared.Auth})
	if err == nil {
		s.authenticate, err = keeper.Later(ctx, id)
	}
	return err
}

// read asks the plugin, and caches its answer. It returns nil for an unchanged source.
func (s *source) read(ctx context.Context, req *protocol.CatalogRequest) (*Catalog, error) {
	host, dir := s.scope.Host, req.Provider.CacheDir
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fault.StateUnavailable.New("the catalogue cannot be cached: %v", err)
	}
	if s.authenticate != nil {
		asked, err := s.authenticate(ctx, protocol.Request{URL: req.Provider.URL, Headers: req.Headers})
		if err != nil {
			return nil, err
		}
		req.Provider.URL, req.Headers, req.Secrets = asked.URL, asked.Headers, slices.Concat(req.Secrets, asked.Secrets)
	}
	read, err := plugin.Call(ctx, host.Pool, s.kind.Binary, readLimit+req.Connection.Timeout,
		func(ctx context.Context, conn grpc.ClientConnInterface) (*protocol.Catalog, error) {
			return protocol.NewClient(conn).Catalog(ctx, req)
		})
	if err != nil {
		return nil, s.explain(err)
	}
	if read.Unchanged && len(req.Known) > 0 {
		return nil, nil
	}
	s.scrub(read)
	if err := write(dir, read); err != nil {
		return nil, err
	}
	prune(filepath.Dir(dir))
	return open(dir, fileName)
}

func (s *source) explain(err error) error {
	failure := *fault.From(plugin.Explain(err, fault.BadSource))
	if s.veiled && failure.ID != fault.TimedOut {
		failure.Detail, failure.Next = "what the service answered is withheld", "Call `read_service_logs`, or ask a person to run `greenroom endpoints` in this environment."
	}
	failure.Detail = "the source of " + s.declared.Name + " cannot be read: " + s.relative(failure.Detail)
	failure.Field = ""
	return &failure
}

func (s *source) relative(message string) string {
	return strings.ReplaceAll(message, s.provider.ProjectDir+string(filepath.Separator), "")
}

// scrub keeps a secret in the source's address out of the cache file.
func (s *source) scrub(read *protocol.Catalog) {
	mask := s.scope.Host.Redactor.String
	for i := range read.Inputs {
		if input := &read.Inputs[i]; input.Remote {
			input.Location = mask(input.Location)
		}
	}
	for i := range read.Problems {
		problem := &read.Problems[i]
		problem.Endpoint, problem.File, problem.Message = text.Line(problem.Endpoint, 200), s.relative(mask(problem.File)), text.Line(s.relative(mask(problem.Message)), 300)
	}
	if len(s.scope.Values) > 0 || s.authenticate != nil {
		for i := range read.Servers {
			read.Servers[i] = mask(read.Servers[i])
		}
	}
}

// known returns inputs for the plugin to compare with, unless one lost its address to scrub.
func known(inputs []protocol.Input) []protocol.Input {
	for _, input := range inputs {
		if strings.Contains(input.Location, secret.Mask) {
			return nil
		}
	}
	return inputs
}

// prune removes catalogues that no one has read again for a month.
func prune(parent string) {
	const unused = 30 * 24 * time.Hour
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > unused {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
}

// Document returns a provider's source as one text.
func Document(ctx context.Context, access *workspace.Access, env *project.Environment, declared *project.Provider) ([]byte, error) {
	s, err := resolve(ctx, access, env, declared)
	if err != nil {
		return nil, err
	}
	req, err := s.request(ctx)
	if err != nil {
		return nil, err
	}
	document, err := plugin.Call(ctx, access.Host.Pool, s.kind.Binary, readLimit+req.Connection.Timeout,
		func(ctx context.Context, conn grpc.ClientConnInterface) (*protocol.DocumentResponse, error) {
			return protocol.NewClient(conn).Document(ctx, &protocol.DocumentRequest{Provider: req.Provider, Connection: req.Connection, Headers: req.Headers, Secrets: req.Secrets})
		})
	if err != nil {
		return nil, s.explain(err)
	}
	return document.Text, nil
}

// ProblemText says in one line what a source's problem is, and where.
func ProblemText(problem protocol.Problem) string {
	where := problem.File
	if problem.Line > 0 {
		where += ":" + strconv.Itoa(problem.Line)
	}
	parts := []string{where, problem.Endpoint, problem.Message}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}
