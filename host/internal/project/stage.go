package project

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// BaseVariable is the one that a bare path goes under, in the rehearsal environment.
const BaseVariable = "baseUrl"

// A Stage is the rehearsal environment's map of the application. Every address in it is as the
// services see it, and so is the same at each start: only a connection knows the ports outside.
type Stage struct {
	// ports are by service, and urls by provider.
	ports map[string]int
	urls  map[string]string
	// moved has the port of each server that a provider has in other environments.
	moved   map[string]int
	secrets secrets
}

// URL returns a provider's base in this environment, as the manifest would write it.
func (e *Environment) URL(p *Provider) string {
	if e.Stage != nil && p.Service != "" {
		return e.Stage.urls[p.Name]
	}
	return p.URL
}

// Source returns a provider's in this environment. One on the provider's own server moves with it.
func (e *Environment) Source(p *Provider) Value {
	if e.Stage == nil || p.Source.Text() == "" {
		return p.Source
	}
	return Value{Literal: text.Quote(e.Stage.Move(p.Source.Text()))}
}

// Origin returns that of a service with a port, in the rehearsal environment.
func (s *Service) Origin() string { return inside("http", s.Port) }

func inside(scheme string, port int) string {
	plain := map[string]string{"https": "http", "wss": "ws", "grpcs": "grpc"}[strings.ToLower(scheme)]
	return cmp.Or(plain, scheme) + "://localhost:" + strconv.Itoa(port)
}

// splitURL also takes one with {{variables}}. Its scheme is "" where it has none.
func splitURL(address string) (scheme, host, rest string) {
	scheme, host, found := strings.Cut(address, "://")
	if !found || strings.ContainsAny(scheme, "/{?") {
		return "", "", address
	}
	if end := strings.IndexAny(host, "/?#"); end >= 0 {
		host, rest = host[:end], host[end:]
	}
	return scheme, strings.ToLower(host), rest
}

// Services returns those that have a port.
func (s *Stage) Services() []string { return slices.Sorted(maps.Keys(s.ports)) }

// Hosts returns each host and port by which the application may know a service.
func (s *Stage) Hosts(service string) (hosts []string) {
	for _, name := range []string{"localhost", "127.0.0.1", "::1", "0.0.0.0", strings.ToLower(service)} {
		hosts = append(hosts, net.JoinHostPort(name, strconv.Itoa(s.ports[service])))
	}
	return hosts
}

// ServiceAt returns the service that a URL leads to, or "".
func (s *Stage) ServiceAt(address string) string {
	_, host, _ := splitURL(address)
	u, err := url.Parse("//" + host)
	for service := range s.ports {
		if err == nil && slices.Contains(s.Hosts(service), net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80"))) {
			return service
		}
	}
	return ""
}

// At returns a URL with a service's origin in place of its own, and in the same family of schemes.
func (s *Stage) At(service, address string) string {
	scheme, host, rest := splitURL(address)
	user := address[min(len(scheme)+len("://"), len(address)):][:strings.LastIndex(host, "@")+1]
	return strings.Replace(inside(cmp.Or(scheme, "http"), s.ports[service]), "://", "://"+user, 1) + rest
}

// Move is for a URL that the manifest wrote with another environment in mind. It returns any other as it is.
func (s *Stage) Move(address string) string {
	if scheme, host, rest := splitURL(address); s.moved[host] > 0 {
		return inside(scheme, s.moved[host]) + rest
	}
	if service := s.ServiceAt(address); service != "" {
		return s.At(service, address)
	}
	return address
}

// Names reports whether environments.rehearsal names a secret.
func (s *Stage) Names(refs []secret.Ref) bool {
	return slices.ContainsFunc(s.secrets, func(own Secret) bool { return slices.Equal(own.Refs, refs) })
}
