package e2e

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest/pgtest"
)

// The puppet reads keptCity from its branch, and says it wherever a request has $KEPT.
const (
	keptCity     = "Zanzibarwick"
	liveSecret   = "live-4f9c1b7e2d"
	keptManifest = `name: demo
database: {source: {secret: "env:PRODUCTION"}}
masking: {rules: {public.places.city: keep}}
services:
  web:
    command: KEPT=$(psql "$DATABASE_URL" -XAtc 'SELECT city FROM places') puppet
providers:
  app:
    kind: openapi
    source: app.yaml
    url: "{{baseUrl}}"
    auth: users
    auth_rules: [{path: /key, auth: key}, {path: /login, auth: login}]
    secrets: [liveKey]
    publish: true
  graph: {kind: graphql, url: '{{baseUrl}}/graphql?body={"errors":[{"message":"$KEPT"}]}'}
environments:
  local: {vars: {baseUrl: "https://shop.example/api", liveKey: {secret: "env:LIVE"}}}
auth:
  users: {kind: token, config: {token: {secret: "env:LIVE"}}, senders: {ann: {}, broken: {}}}
  key: {kind: token, config: {token: {secret: "env:LIVE"}}}
  login: {kind: request, config: {url: '{{baseUrl}}/login?status=403&body={"error":"$KEPT","message":"$KEPT"}', token: .token}}
egress:
  rules:
    - host: id.shop.example
      mode: mock
      mock: {oidc: {auth: users, sql: "SELECT city AS name, city AS org_id FROM places", senders: {broken: {sql: "SELECT city::int FROM places"}}}}
`
	keptChain = `name: probe
nodes:
  - id: read
    endpointId: app:getUser
    overrides: {pathVars: {id: 1}, query: {body: '{"city": "$KEPT", "visits": {"$KEPT": 1}}'}}
    extract: {city: .city, link: '"http://" + .city + ".invalid/"'}
    hooks:
      post: |
        const city = response.json().city
        console.log(city); vars.set(city, 1); test(city, () => { throw new Error(city) }); test("it is named", () => {})
    onError: continue
  - {id: path, endpointId: "app:putUser", overrides: {pathVars: {id: "{{city}}"}, headers: {X-City: "{{city}}"}, body: {city: "{{city}}"}}, expect: {".path": "{{city}}"}, onError: continue}
  - {id: refused, request: {method: POST, url: "/{{city}}?status=422", body: {city: "{{city}}"}}, onError: continue}
  - {id: hooked, endpointId: "app:putUser", overrides: {pathVars: {id: 1}}, hooks: {pre: 'request.body = {city: vars.get("city")}'}}
  - {id: thrown, request: {method: GET, url: /x}, hooks: {pre: 'throw new Error(vars.get("city"))'}, onError: continue}
  - {id: away, request: {method: GET, url: "{{link}}"}, onError: continue}
  - {id: header, request: {method: GET, url: /x, headers: {"{{city}} x": 1}}, onError: continue}
  - {id: absent, request: {method: GET, url: "/{{city}}"}, extract: {nothing: .nothing, broken: .path | tonumber}, onError: continue}
  - {id: unset, request: {method: GET, url: "/{{nothing}}"}, onError: continue}
  - {id: assert, kind: assert, that: '.city == "x"', onError: continue}
  - {id: worded, kind: assert, that: "false", message: "it is {{city}}", onError: continue}
  - {id: filter, kind: assert, that: .city | tonumber, onError: continue}
  - {id: loop, kind: loop, over: .city | error, nodes: [{id: inner, kind: assert, that: "true"}], onError: continue}
  - {id: poll, kind: wait, request: {method: GET, url: "/{{city}}"}, waitUntil: .path | error, timeoutSecs: 1, onError: continue}
`
)

func TestNoValueOfProductionsRowsReachesAnAgent(t *testing.T) {
	p := withPostgres(t, keptManifest).Sealed()
	production := pgtest.Shared(t).NewDatabase(t)
	production.Exec("CREATE TABLE places (id int PRIMARY KEY, city text); INSERT INTO places VALUES (1, '" + keptCity + "'); ANALYZE")
	bin, _, _ := pgtest.Find() // withPostgres has found it
	p.Edit("greenroom.yaml", "psql", filepath.Join(bin, "psql"))
	p.Setenv("PRODUCTION", production.URL)
	p.Setenv("LIVE", liveSecret)
	p.Write("app.yaml", parrotSpec)
	p.Write(".greenroom/chains/probe.yaml", keptChain)
	p.Trust()
	agent := p.Connect(allowedAll)
	prepare(agent, "refresh").Is("verdict", "PASS")
	up(agent).Is("verdict", "PASS")
	agent.OK("start_session", `{"title": "a test", "environment": "rehearsal"}`)
	web, city := urlOf(agent, "web"), saying("body", `{"city": "$KEPT", "id": 1}`, "header", "X-City: $KEPT")

	first := agent.Send("%s", rehearsed(city, `"verbose": true, "sender": "ann", "maxItems": 1`)).Is("body.keys.city", "string").Is("headers.X-City", "[withheld]").
		Is("claims.name", "[withheld]").Has("withheld", "the body's values")
	agent.Send("%s", rehearsed(city, `"expect": {".id": 1, ".city": "x", ".city | tonumber": 1}`)).Is("expect.passed", "1").Is("expect.failed.#.actual", "[]")
	agent.Fails("FORBIDDEN", "send_request", "%s", rehearsed(city, `"select": ".city"`))
	agent.Fails("FORBIDDEN", "get_run", `{"runId": %q, "select": ".city"}`, first.Get("runId").Str)
	agent.Send("%s", rehearsed(saying("status", "422", "body", "sku is required"))).Is("body", "sku is required")
	for _, path := range []string{
		saying("status", "500", "body", "$KEPT"), saying("body", `{"$KEPT": 1}`), saying("status", "302", "header", "Location: /api/$KEPT"),
		saying("status", "302", "header", "Location: http://$KEPT.invalid/"), saying("header", "Content-Type: text/plain; charset=$KEPT", "body", "x"),
		saying("raw", "HTTP/1.1 404 $KEPT\r\nContent-Length: 0\r\n\r\n"), saying("raw", "$KEPT\r\n\r\n"),
	} {
		agent.Call("send_request", "%s", rehearsed(path, `"verbose": true`))
	}
	agent.Send("%s", rehearsed(city, `"waitUntil": ".city | error", "timeoutSecs": 1`)).Has("poll.error", "withheld")
	agent.Fails("FORBIDDEN", "send_request", `{"environment": "local", "request": {"method": "GET", "url": %q}}`, web+"/api"+city).Has("next", "environment: rehearsal")
	for _, auth := range []string{"key", "login"} {
		contains(t, agent.Call("send_request", `{"request": {"method": "GET", "url": "/%s", "auth": "%[1]s"}}`, auth).Get("error.detail").Str, "cannot authenticate")
	}
	agent.Fails("INVALID_ARGUMENT", "send_request", rehearsed("/{{liveKey}}"))
	const user = `"pathVars": {"id": 1}, "query": {"body": "{\"city\": \"$KEPT\"}"}`
	agent.OK("check_access", `{"endpointIds": ["app:getUser"], "overrides": {%s}}`, user).Is("endpoints.0.results.ann.status", "200").Has("endpoints.0.results.broken.error", "withheld")
	agent.OK("getUser", `{"id": "1", "body": "$KEPT"}`).Is("body.type", "text")
	agent.OK("run_chain", `{"name": "probe"}`).Is("outputs", `{"city":"[withheld]","link":"[withheld]"}`).Is("nodes.3.status", "done").Has("withheld", "outputs").
		Is("failures.#.node", `["read","path","refused","thrown","away","header","absent","absent","unset","assert","worded","filter","loop","poll"]`).Has("failures.2.message", "{{city}}")

	// A person sees it all, and what they send with it is not shown to an agent either.
	contains(t, p.Terminal("send", "--env", "rehearsal", "GET", "/"+keptCity+city).Wait().Stdout, `"city": "`+keptCity)
	contains(t, p.Terminal("history", first.Get("runId").Str).Wait().Stdout, keptCity)

	shown := map[string]string{}
	for _, args := range [][]string{{"test", "--env", "rehearsal"}, {"auth", "test", "users", "--env", "rehearsal"}, {"send", "--env", "rehearsal", "GET", city}, {"history"}, {"drift"}} {
		out := p.Run(append(args, "--allow", "all")...)
		shown[strings.Join(args, " ")] = out.Stdout + out.Stderr
	}
	later := p.Connect(allowedAll)
	later.OK("set_environment", `{"name": "rehearsal"}`)
	for _, reader := range []*rig.Agent{agent, later} {
		for _, id := range reader.OK("get_history", `{"limit": 500}`).Get("runs.#.id").Array() {
			for _, how := range []string{`"format": "json"`, `"format": "curl"`, `"body_limit": 500`, `"bodyMode": "summary"`, `"expect": {".": 1}`} {
				reader.Call("get_run", `{"runId": %q, %s}`, id.Str, how)
			}
		}
	}
	later.OK("get_run", `{"runId": %q}`, first.Get("runId").Str).Is("body.keys.city", "string").Has("withheld", "values")
	later.OK("list_providers", "{}").Has("providers.1.error", "withheld")
	later.OK("get_drift", "{}").Has("findings", ".visits[]")
	later.OK("describe_endpoint", `{"endpointId": "app:putUser"}`)
	shown["the list of tools"] = readEverything(t, later)

	// An agent's own edit of the policy shows nothing, until a person has accepted it.
	p.Write("greenroom.yaml", p.Read("greenroom.yaml")+"policy: {rehearsal_bodies: show}\n")
	editor := p.Connect(rig.Client{})
	editor.OK("get_run", `{"runId": %q}`, first.Get("runId").Str).Has("withheld", "values")

	heard := rig.Ask(t, web, "heard", "")
	contains(t, heard, "PUT /api/users/"+keptCity, "Bearer ey")
	rig.NoLeak(t, map[string]string{"what the application heard": heard}, liveSecret)
	shown["the agent's transcript"], shown["a later one's"], shown["the editor's"] = agent.Transcript(), later.Transcript(), editor.Transcript()
	rig.NoLeak(t, shown, keptCity, strings.ToLower(keptCity), liveSecret)

	p.Trust()
	editor.OK("get_run", `{"runId": %q, "select": ".city"}`, first.Get("runId").Str).Is("body", keptCity).Is("withheld", "")
}

// readEverything reads each resource, and calls each tool that changes nothing with no argument of its own. It returns the tools' list.
func readEverything(t *testing.T, agent *rig.Agent) string {
	t.Helper()
	for resource, err := range agent.Resources(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		agent.Resource(resource.URI)
	}
	var listed []byte
	for tool, err := range agent.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		written, _ := json.Marshal(tool) //nolint:errchkjson // it came as JSON
		if listed = append(listed, written...); tool.Annotations.ReadOnlyHint {
			agent.Call(tool.Name, inDemo)
		}
	}
	return string(listed)
}
