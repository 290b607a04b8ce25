// Package oidc stands in for an OpenID provider, as far as an API that verifies tokens needs one.
package oidc

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync"
)

// A Provider has one issuer and one key.
type Provider struct {
	host string
	key  func() (*key, error)

	mu     sync.Mutex
	issuer string
	// settled says that the manifest gave the issuer, or that the application has shown it.
	settled bool
}

// New returns the provider at a host. With no issuer, it has the one that such a host would have.
func New(host, issuer string) *Provider {
	return &Provider{host: host, key: sync.OnceValues(newKey), issuer: cmp.Or(issuer, defaultIssuer(host)), settled: issuer != ""}
}

// An endpoint answers every path that ends in its suffix.
type endpoint struct {
	suffix string
	answer func(*Provider, http.ResponseWriter, *http.Request) bool
	// belowIssuer says that what stands before the suffix is the issuer's path.
	belowIssuer bool
}

// endpoints has, beside the standard paths, those that vendors' libraries use without discovery.
var endpoints = []endpoint{
	{"/.well-known/openid-configuration", (*Provider).discovery, true},
	{"/.well-known/oauth-authorization-server", (*Provider).discovery, true},
	{"/.well-known/jwks.json", (*Provider).keySet, true},         // Auth0, Cognito, Clerk, Supabase
	{"/protocol/openid-connect/certs", (*Provider).keySet, true}, // Keycloak
	{"/v1/keys", (*Provider).keySet, true},                       // Okta
	{"/keys", (*Provider).keySet, false},                         // Entra, Dex, Zitadel
	{"/jwks", (*Provider).keySet, false},                         // Clerk's backend API, authentik
	{"/jwks.json", (*Provider).keySet, false},
	{"/oauth2/v3/certs", (*Provider).keySet, false}, // Google
	{"/oauth2/v1/certs", (*Provider).certificates, false},
	{"/jwk/securetoken@system.gserviceaccount.com", (*Provider).keySet, false}, // Firebase
	{"/x509/securetoken@system.gserviceaccount.com", (*Provider).certificates, false},
	{"/userinfo", (*Provider).userInfo, false},
	{"/introspect", (*Provider).introspect, false},
	{"/token", (*Provider).token, false},
}

// Answer always writes an answer, and reports whether the request is one that it serves.
func (p *Provider) Answer(w http.ResponseWriter, r *http.Request) (known bool) {
	path := strings.TrimRight(r.URL.Path, "/")
	// RFC 8414 puts the issuer's path last.
	for _, e := range endpoints[:2] {
		if rest, ok := strings.CutPrefix(path, e.suffix+"/"); ok {
			path = "/" + rest + e.suffix
		}
	}
	for _, e := range endpoints {
		if strings.HasSuffix(strings.ToLower(path), e.suffix) {
			if e.belowIssuer {
				p.settle(strings.TrimRight(path[:max(0, len(path)-len(e.suffix))], "/"))
			}
			return e.answer(p, w, r)
		}
	}
	refuse(w, http.StatusNotFound, "not_found", "Greenroom's identity provider serves discovery, keys, userinfo, introspection and client_credentials. Add a reply for this path to the host's egress rule.")
	return false
}

type metadata struct {
	Issuer        string   `json:"issuer"`
	Authorization string   `json:"authorization_endpoint"`
	Token         string   `json:"token_endpoint"`
	UserInfo      string   `json:"userinfo_endpoint"`
	Introspection string   `json:"introspection_endpoint"`
	Keys          string   `json:"jwks_uri"`
	Scopes        []string `json:"scopes_supported"`
	Responses     []string `json:"response_types_supported"`
	Grants        []string `json:"grant_types_supported"`
	Subjects      []string `json:"subject_types_supported"`
	Algorithms    []string `json:"id_token_signing_alg_values_supported"`
	ClientAuth    []string `json:"token_endpoint_auth_methods_supported"`
}

func (p *Provider) discovery(w http.ResponseWriter, r *http.Request) bool {
	issuer := p.currentIssuer()
	// An issuer elsewhere is not mocked by this rule, so the endpoints stay here.
	base := "https://" + r.Host
	if u, err := url.Parse(issuer); err == nil && strings.EqualFold(u.Host, r.Host) {
		base = strings.TrimRight(issuer, "/")
	}
	return write(w, http.StatusOK, metadata{
		Issuer: issuer, Authorization: base + "/authorize", Token: base + "/oauth/token", UserInfo: base + "/userinfo",
		Introspection: base + "/oauth/introspect", Keys: base + "/.well-known/jwks.json",
		Scopes: []string{"openid", "profile", "email"}, Responses: []string{"code"}, Grants: []string{"client_credentials"},
		Subjects: []string{"public"}, Algorithms: []string{"RS256"}, ClientAuth: []string{"client_secret_basic", "client_secret_post"},
	})
}

func write[T any](w http.ResponseWriter, status int, body T) bool {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) //nolint:errchkjson // only a client that has left can fail it
	return true
}

func refuse(w http.ResponseWriter, status int, code, description string) bool {
	return write(w, status, map[string]string{"error": code, "error_description": description})
}
