package project_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/internal/project"
)

const oneService = "name: shop\nservices: {web: {command: run}}\n"

func rehearsalOf(t *testing.T, manifest string) (*project.Project, *project.Environment) {
	t.Helper()
	p, err := parse(manifest)
	if err != nil {
		t.Fatal(err)
	}
	env, err := p.Environment(project.RehearsalEnvironment)
	if err != nil {
		t.Fatal(err)
	}
	return p, env
}

func TestTheRehearsalEnvironmentLeadsToTheServices(t *testing.T) {
	const two = "name: shop\nservices: {web: {command: run}, api: {command: run, port: 9000}}\n"
	for _, test := range []struct{ manifest, want string }{
		{oneService, "rehearsal | | baseUrl=http://localhost:8080"},
		{oneService + `providers: {a: {kind: http, url: "{{root}}/v1"}}`, "rehearsal | http://localhost:8080/v1 | root=http://localhost:8080 baseUrl=http://localhost:8080/v1"},
		{oneService + `providers: {a: {kind: grpc, url: "grpcs://api.shop.example"}}`, "default rehearsal | grpc://localhost:8080 | baseUrl=grpc://localhost:8080"},
		{oneService + `providers: {a: {kind: openapi, source: a.yaml, auth: u}}
auth: {u: {kind: token}}`, "rehearsal | http://localhost:8080 | baseUrl=http://localhost:8080"},
		{
			oneService + `providers: {a: {kind: http, url: "{{baseUrl}}"}, b: {kind: graphql, url: "{{baseUrl}}/graphql"}}
environments:
  rehearsal: {vars: {sku: B2}}
  live: {vars: {baseUrl: "https://Shop.example/api", feed: "wss://shop.example/feed", host: shop.example, sku: A1, key: {secret: "env:KEY"}}}`,
			"live rehearsal | http://localhost:8080/api http://localhost:8080/api/graphql | sku=B2 baseUrl=http://localhost:8080/api feed=ws://localhost:8080/feed host=localhost:8080",
		},
		{oneService + `providers: {a: {kind: http, url: "{{baseUrl}}"}}
environments: {live: {vars: {baseUrl: {secret: "env:URL"}}}}`, "live rehearsal | http://localhost:8080 | baseUrl=http://localhost:8080"},
		{
			oneService + `providers: {a: {kind: http, url: "https://a.example"}, b: {kind: http, url: "https://b.example"}}`,
			"default rehearsal | https://a.example https://b.example | baseUrl=http://localhost:8080",
		},
		{
			two + `providers: {a: {kind: http, url: "http://127.0.0.1:9000/x"}, b: {kind: http, url: "https://b.example/y", service: web}, c: {kind: http, url: "https://b.example/z"}}`,
			"default rehearsal | http://localhost:9000/x http://localhost:8080/y http://localhost:8080/z | baseUrl=http://localhost:8080",
		},
		{two + `providers: {a: {kind: http, url: "https://a.example"}}`, "default rehearsal | https://a.example | baseUrl=http://localhost:8080"},
	} {
		p, env := rehearsalOf(t, test.manifest)
		words := append(p.Environments.Names(), "|")
		for _, provider := range p.Providers.All() {
			words = append(words, env.URL(&provider))
		}
		words = append(words, "|")
		for name, value := range env.Vars.All() {
			words = append(words, name+"="+value.Text())
		}
		if got := strings.Join(words, " "); got != test.want {
			t.Errorf("%s\n got %s\nwant %s", test.manifest, got, test.want)
		}
	}
}

func TestOnlyAServicesOwnAddressesAreInside(t *testing.T) {
	_, env := rehearsalOf(t, oneService)
	for address, want := range map[string]string{
		"http://localhost:8080/a?b": "http://localhost:8080/a?b", "HTTPS://WEB:8080": "http://localhost:8080", "ws://[::1]:8080/x": "ws://localhost:8080/x",
		"http://Ann:Pw@127.0.0.1:8080/": "http://Ann:Pw@localhost:8080/",
		"http://localhost:8081/":        "", "http://localhost/": "", "http://localhost:8080@shop.example/": "", "http://localhost.shop.example:8080": "",
		"http://shop.example/http://localhost:8080": "", "localhost:8080": "", "": "",
	} {
		got := ""
		if service := env.Stage.ServiceAt(address); service != "" {
			got = env.Stage.At(service, address)
		}
		if got != want {
			t.Errorf("%q comes to %q, want %q", address, got, want)
		}
	}
}

func TestAMockedIssuerStandsInForTheAuthThatIsMeant(t *testing.T) {
	const auths = oneService + `auth:
  sso: {kind: integration, config: {domain: "{{domain}}"}}
  machine: {kind: oauth2, config: {token_url: "https://login.shop.example/token"}}
  key: {kind: token}
environments:
  live: {vars: {domain: shop.eu.auth0.com}}
  rehearsal: {auth: {key: {config: {token: test}}}}
`
	for rules, want := range map[string]string{
		`{host: shop.eu.auth0.com, mode: mock, mock: oidc}`:                                                 "sso:0",
		`{host: "*.auth0.com", mode: mock, mock: {oidc: {issuer: "https://shop.eu.auth0.com/"}}}`:           "sso:0",
		`{host: other.example, mode: mock, mock: oidc}`:                                                     "sso:0 machine:0",
		`{host: other.example, mode: mock, mock: oidc}, {host: login.shop.example, mode: mock, mock: oidc}`: "sso:0 machine:1",
		`{host: shop.eu.auth0.com, mode: mock, mock: {oidc: {auth: key}}}`:                                  "key:0",
	} {
		p, env := rehearsalOf(t, auths+"egress: {rules: ["+rules+"]}")
		var got []string
		for name, auth := range env.Auth.All() {
			if elsewhere, _ := p.Environments[0].Value.Auth.Get(name); elsewhere.Issuer != nil {
				t.Errorf("%s is minted outside the rehearsal", name)
			}
			if auth.Issuer != nil {
				got = append(got, fmt.Sprint(name, ":", auth.Issuer.Place(p.Egress)))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s stands in for %v, want %s", rules, got, want)
		}
	}
	for oidc, want := range map[string]string{"{auth: nobody}": "is not under auth", "{sql: SELECT 1}": "needs a database"} {
		if _, err := parse(auths + "egress: {rules: [{host: a.example, mode: mock, mock: {oidc: " + oidc + "}}]}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", oidc, err, want)
		}
	}
}
