package workspace

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

const maxPEM = 4 << 20

// DefaultConnection is for a request that belongs to no provider.
func DefaultConnection() protocol.Connection {
	return protocol.Connection{Timeout: project.DefaultTimeout, MaxRedirects: project.DefaultRedirects}
}

// Connection returns how to reach a provider. Where own is false the address is
// not the provider's, so its client certificate and server name are left out.
func (s *Scope) Connection(ctx context.Context, provider *project.Provider, own bool) (conn protocol.Connection, err error) {
	reach := provider.Settings.Reach
	if !own {
		reach.TLS = project.TLS{CA: reach.TLS.CA, Insecure: reach.TLS.Insecure}
	}
	if s.Env.Stage != nil && own {
		conn, err = s.Confined(ctx, reach)
	} else {
		conn, err = s.Reach(ctx, []string{"providers", provider.Name}, reach)
	}
	conn.MaxRedirects = int(*provider.Settings.Redirects)
	return conn, err
}

// Reach returns the connection that the settings of the block at a path describe.
func (s *Scope) Reach(ctx context.Context, at []string, reach project.Reach) (protocol.Connection, error) {
	conn := protocol.Connection{Timeout: time.Duration(reach.Timeout), Insecure: reach.TLS.Insecure}
	if reach.Proxy == "" && reach.TLS == (project.TLS{}) {
		return conn, nil
	}
	var err error
	lookup := s.Own(ctx)
	for _, field := range []*string{&reach.Proxy, &reach.TLS.ServerName, &reach.TLS.CA, &reach.TLS.Cert, &reach.TLS.Key} {
		if *field, err = template.Text(*field, lookup); err != nil {
			return conn, err
		}
	}
	conn.Proxy, conn.ServerName = reach.Proxy, reach.TLS.ServerName
	if reach.TLS.Cert != "" {
		err = s.Trust(ctx) // a client certificate is a credential
	}
	read := func(key, path string) (pem []byte) {
		if err != nil || path == "" {
			return nil
		}
		pem, err = text.ReadFile(s.Path(path), maxPEM)
		if err == nil && len(pem) == 0 {
			err = errors.New(path + " is empty")
		}
		if err != nil {
			err = fault.BadSetting.New("%s.settings.tls.%s cannot be read: %v", strings.Join(at, "."), key, err)
		}
		return pem
	}
	conn.CA, conn.ClientCert, conn.ClientKey = read("ca", reach.TLS.CA), read("cert", reach.TLS.Cert), read("key", reach.TLS.Key)
	return conn, err
}

// Headers expands headers that the manifest sets.
func (s *Scope) Headers(ctx context.Context, written schema.Ordered[string]) ([]protocol.Header, error) {
	var headers []protocol.Header
	for name, value := range written.All() {
		expanded, err := template.Text(value, s.Own(ctx))
		if err != nil {
			return nil, err
		}
		headers = append(headers, protocol.Header{Name: name, Value: expanded})
	}
	return headers, nil
}

// BaseURL returns the provider's `url`, or "" where it has none.
func (s *Scope) BaseURL(ctx context.Context, provider *project.Provider) (string, error) {
	if err := s.Served(provider); err != nil || s.Env.URL(provider) == "" {
		return "", err
	}
	base, err := template.Text(s.Env.URL(provider), s.Own(ctx))
	if err == nil && Origin(base) == "" {
		err = fault.BadSetting.New("the url of %s is %q in the environment %s, which is not an absolute URL", provider.Name, text.Line(Display(s.Env, provider.URL), 200), s.Env.Name).
			Then("Write it with its scheme, as in http://127.0.0.1:8080.")
	}
	return base, err
}
