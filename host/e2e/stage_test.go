package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

const parrotSpec = `
openapi: 3.0.3
info: {title: Parrot, version: "1"}
paths:
  /users/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getUser
      parameters: [{name: body, in: query, schema: {type: string}}]
      responses:
        "200":
          description: A user
          content: {application/json: {schema: {type: object, properties: {city: {type: string}, visits: {type: object, properties: {total: {type: integer}}}}}}}
    put:
      operationId: putUser
      requestBody: {content: {application/json: {schema: {type: object}}}}
      responses: {"200": {description: Saved}}
`

// saying is the path at which the puppet answers as these names and values tell it to.
func saying(pairs ...string) string {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		query.Add(pairs[i], pairs[i+1])
	}
	return "/say?" + query.Encode()
}

func rehearsed(address string, more ...string) string {
	return fmt.Sprintf(`{"environment": "rehearsal", "request": {"method": "GET", "url": %q}%s}`, address, strings.Join(append([]string{""}, more...), ", "))
}

func TestSendsToTheRehearsalAskNothingAndStayInside(t *testing.T) {
	outside := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s left the rehearsal", r.URL) }))
	t.Cleanup(outside.Close)
	p, _ := start(t, strings.ReplaceAll(onePuppet+`
providers:
  app:
    kind: openapi
    source: app.yaml
    url: "{{baseUrl}}"
    service: web
    auth: users
    auth_rules: [{path: /sso, auth: sso}, {path: /login, auth: login}]
    secrets: [liveKey, testKey]
    settings: {proxy: OUTSIDE, gateway: OUTSIDE, tls: {ca: absent.pem}}
  live: {kind: openapi, source: "{{baseUrl}}/spec?body=$SPEC", url: "{{baseUrl}}/live"}
  other: {kind: openapi, source: other.yaml}
environments:
  local: {vars: {baseUrl: "https://shop.example/api", liveKey: {secret: "env:LIVE"}}}
  rehearsal: {vars: {testKey: {secret: "env:TEST"}}}
auth:
  users:
    kind: token
    config: {token: "{{token}}"}
    senders:
      tester: {vars: {token: "{{testKey}}"}}
      alice: {vars: {token: {secret: "env:LIVE"}}}
  sso: {kind: oauth2, config: {grant: client_credentials, token_url: OUTSIDE/token, client_id: a, client_secret: b}}
  login: {kind: request, config: {url: "https://shop.example/api/login", token: .path}}
`, "OUTSIDE", outside.URL))
	p.Sealed().Edit("greenroom.yaml", "port: 8080}", `port: 8080, env: {SPEC: '{"openapi": "3.0.3", "paths": {"/ping": {"get": {"operationId": "ping"} } } }'}}`)
	p.Write("app.yaml", parrotSpec)
	p.Write("other.yaml", parrotSpec+"servers: [{url: "+outside.URL+"}]\n")
	p.Setenv("LIVE", "the-live-secret")
	p.Setenv("TEST", "the-test-secret")
	p.Trust()
	agent := p.Session(rig.Client{})
	agent.OK("list_environments", "{}").Is("active", "local").Is("environments.1.name", "rehearsal").Is("environments.1.keys", `["testKey","baseUrl"]`)
	agent.Fails("SAFETY_UNAVAILABLE", "send_request", rehearsed("/x")).Has("next", "start_environment")
	up(agent).Is("verdict", "PASS")

	const putUser = `{"environment": "rehearsal", "endpointId": "app:putUser", "overrides": {"pathVars": {"id": 1}, "body": {"key": "{{%s}}"}}, "sender": %q, "select": "."}`
	agent.Send(putUser, "testKey", "tester").Is("body.host", "localhost:8080").Is("body.path", "/api/users/1").Is("body.signed", "true").Is("withheld", "")
	agent.Fails("INVALID_ARGUMENT", "send_request", putUser, "liveKey", "tester").Has("next", `environments: {rehearsal: {vars: {liveKey: {secret: "env:REHEARSAL_LIVEKEY"}}}}`)
	agent.Fails("FORBIDDEN", "send_request", putUser, "testKey", "alice").Has("next", "environments: {rehearsal: {auth: {users: {senders: {alice: {vars: {token: {secret:")
	agent.OK("list_senders", `{"environment": "rehearsal", "provider": "users"}`).Is("senders.#.usable", "[true,false]")
	agent.Send(`{"environment": "rehearsal", "endpointId": "live:ping", "select": ".path"}`).Is("body", "/api/live/ping")

	web := urlOf(agent, "web")
	agent.Send("%s", rehearsed(saying("header", "Set-Cookie: visit=1")))
	for _, address := range []string{"/x", "{{baseUrl}}/x", "http://127.0.0.1:8080/api/x", "https://web:8080/api/x", web + "/api/x", saying("status", "302", "header", "Location: http://127.0.0.1:8080/api/x")} {
		agent.Send("%s", rehearsed(address, `"select": "."`)).Is("body.path", "/api/x").Is("body.cookie", "visit=1")
	}
	agent.Send(`{"environment": "rehearsal", "request": {"method": "GET", "url": "/login", "auth": "login"}, "select": ".signed"}`).Is("body", "true")

	agent.Send("%s", rehearsed(saying("status", "302", "header", "Location: "+outside.URL))).Is("status", "302").Has("notes", "leads out of the rehearsal")
	agent.Fails("FORBIDDEN", "send_request", rehearsed(outside.URL)).Has("detail", "http://localhost:8080")
	agent.Fails("FORBIDDEN", "send_request", `{"environment": "rehearsal", "endpointId": "other:getUser", "overrides": {"pathVars": {"id": 1}}}`).Has("next", "service: web")
	agent.Fails("FORBIDDEN", "send_request", `{"environment": "rehearsal", "request": {"method": "GET", "url": "/sso", "auth": "sso"}}`).Has("next", "mock: oidc")
	heard := rig.Ask(t, web, "heard", "")
	contains(t, heard, "Bearer the-test-secret")
	rig.NoLeak(t, map[string]string{"what the application heard": heard, "the transcript": agent.Transcript()}, "the-live-secret")

	// A new environment has other ports, asks for no new acceptance, and gets none of the last one's cookies or logins.
	agent.OK("teardown_environment", tearDown)
	up(agent).Is("verdict", "PASS")
	agent.Send("%s", rehearsed("/x", `"select": ".cookie"`)).Is("body", "")
	agent.Send(`{"environment": "rehearsal", "request": {"method": "GET", "url": "/login", "auth": "login"}}`)
	contains(t, rig.Ask(t, urlOf(agent, "web"), "heard", ""), "POST /api/login")
}

func TestAMockedIssuerMintsTheSendersTokens(t *testing.T) {
	p, agent := withServices(t, onePuppet+`
database: {seed: seed.sql}
auth:
  users:
    kind: oauth2
    config: {grant: client_credentials, token_url: "https://id.shop.example/token", client_id: a, client_secret: {secret: "env:UNSET"}, audience: shop, scopes: [read, write]}
    senders:
      ann: {org: acme, tenant: north, vars: {mail: ann@example.com}}
      plain: {user: "auth0|7", vars: {mail: bo@example.com}}
      quoted: {vars: {mail: "x' OR '1'='1"}}
      broken: {vars: {mail: bo@example.com}}
egress:
  rules:
    - host: id.shop.example
      mode: mock
      mock:
        oidc:
          claims: {roles: [buyer], name: "{{sender}}"}
          sql: SELECT id AS number, owner AS email FROM things WHERE owner = '{{mail}}';
          senders:
            ann: {claims: {roles: [admin], scope: null}, sql: "SELECT id AS sub FROM things WHERE owner = {{mail}}"}
            broken: {sql: SELECT absent FROM things}
`)
	prepare(agent, "refresh").Is("verdict", "PASS")
	up(agent).Is("verdict", "PASS")
	agent.OK("start_session", `{"title": "a test"}`)
	const as = `{"request": {"method": "GET", "url": "/api/me"}, "sender": %q, "select": ".claims", "verbose": true}`
	agent.Send(as, "plain").Is("body.sub", "auth0|7").Is("body.aud", "shop").Is("body.scope", "read write").Is("body.roles", `["buyer"]`).Is("body.name", "plain").
		Is("body.number", "2").Has("body.iss", "https://id.shop.example").Is("claims.email", "bo@example.com")
	ann := agent.Send(as, "ann").Is("body.org_id", "acme").Is("body.roles", `["admin"]`).Is("body.scope", "")
	equal(t, "the subject", ann.Get("body.sub").Raw, `"1"`)
	contains(t, agent.Call("send_request", as, "quoted").Get("error.detail").Str, "found no row")
	contains(t, agent.Call("send_request", as, "broken").Get("error.detail").Str, `"absent" does not exist`)

	branchOf(t, p).Exec("UPDATE things SET id = 9 WHERE id = 2")
	agent.Send(as, "plain").Is("body.number", "9")
}
