package e2e

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

func TestAnAgentFindsAndCallsTheShop(t *testing.T) {
	t.Parallel()
	shop := rig.Shop(t)
	p := rig.NewProject(t, fmt.Sprintf("name: shop\nproviders:\n  shop: {kind: openapi, source: %q, url: %q}\n", shop+"/openapi.yaml", shop))
	agent := p.Session(rig.Client{Answer: rig.Accept})
	agent.OK("list_providers", `{}`).Is("providers.0.endpointCount", "9").Is("providers.0.status", "ok").Is("providers.0.url", shop)
	agent.OK("list_endpoints", `{"query": "make a new order"}`).Is("endpoints.0.id", "shop:createOrder")
	agent.OK("describe_endpoint", `{"endpointId": "createOrder"}`).Is("exampleSource", "schema").Is("auth", "none").Is("url", shop+"/orders")

	agent.Send(`{"endpointId": "createOrder", "overrides": {"body": {"sku": "nope"}}}`).Is("status", "422")
	created := agent.Send(`{"endpointId": "createOrder", "overrides": {"body": {"sku": "B1", "quantity": 3}}, "select": ".id"}`).Is("status", "201")
	agent.OK("describe_endpoint", `{"endpointId": "createOrder"}`).Is("exampleSource", "history").Is("exampleBody.sku", "B1")
	agent.Send(`{"endpointId": "getOrder", "overrides": {"pathVars": {"id": %s}}, "expect": {".state": "new", ".quantity": 4}}`, created.Get("body").Raw).
		Is("expect.passed", "1").Is("expect.failed.0.actual", "3").Is("body", "")
	agent.Send(`{"endpointId": "watchOrders", "maxEvents": 1, "select": ".[0].data.sku"}`).Is("body", "B1").Is("events", "1")
	agent.Send(`{"endpointId": "listProducts", "maxItems": 2}`).Is("body.items.#", "2").Is("truncations.0.total", "12")
	agent.OK("end_session", `{"summary": "it works"}`).Is("totals.sends", "5").Is("totals.writes", "2").Is("totals.failed", "1").Is("runs.4.path", "/products")
}

func TestVariablesKeepTheirTypeAndStayText(t *testing.T) {
	p, echo := start(t, asking+`      count: 3
      zip: 007
      odd: 'a/b "c" &d=1'
    approval: never
`)
	agent := p.Session(rig.Client{})
	agent.Send(`{"endpointId": "createThing", "overrides": {"query": {"q": "{{odd}}"}, "body": {"n": "{{count}}", "zip": "{{zip}}", "s": "is {{odd}}", "raw": "\\{{odd}}", "id": 9007199254740993}}}`)
	equal(t, "the body", echo.Last().Body, `{"n":3,"zip":"007","s":"is a/b \"c\" &d=1","raw":"{{odd}}","id":9007199254740993}`)
	equal(t, "the URI", echo.Last().URI, "/things?q=a%2Fb%20%22c%22%20%26d%3D1")
	agent.Send(`{"request": {"method": "get", "url": "{{baseUrl}}/x/{{odd}}"}}`)
	equal(t, "the URI", echo.Last().URI, "/x/a%2Fb%20%22c%22%20&d=1")

	sent := len(echo.Seen())
	agent.Fails("INVALID_ARGUMENT", "send_request", `{"endpointId": "listThings", "overrides": {"query": {"q": "{{nope}}"}}}`).Is("field", "overrides.query").Has("detail", "nope")
	agent.Fails("INVALID_ARGUMENT", "send_request", `{"endpointId": "getThing"}`).Has("field", "overrides.pathVars")
	agent.Fails("NOT_FOUND", "send_request", `{"endpointId": "listThings", "environment": "prod"}`).Has("detail", "local")
	agent.Fails("NOT_FOUND", "send_request", `{"endpointId": "listThing"}`).Has("detail", "echo:listThings")
	equal(t, "requests sent", len(echo.Seen()), sent)
}

func TestABareIDMustBeUnique(t *testing.T) {
	p, echo := start(t, strings.Replace(unasked, "environments:", "  twin: {kind: openapi, source: openapi.yaml, url: ECHO/twin}\nenvironments:", 1))
	agent := p.Session(rig.Client{})
	agent.Fails("INVALID_ARGUMENT", "send_request", `{"endpointId": "listThings"}`).Has("detail", "twin:listThings")
	agent.Send(`{"endpointId": "twin:GET /things"}`)
	equal(t, "the URI", echo.Last().URI, "/twin/things")
}

func TestASpecIsReadAgainWhenItChanges(t *testing.T) {
	p, _ := start(t, unasked)
	agent := p.Connect(rig.Client{})
	agent.OK("list_endpoints", `{"method": "delete"}`).Is("endpoints.0.id", "echo:deleteThing")
	p.Edit("openapi.yaml", "deleteThing", "removeThing")
	agent.OK("list_endpoints", `{"method": "delete"}`).Is("endpoints.0.id", "echo:removeThing")
	p.Edit("openapi.yaml", "    post:\n", "    post:\n      parameters: [{$ref: '#/nowhere'}]\n")
	agent.OK("list_providers", `{}`).Is("providers.0.status", "partial").Is("providers.0.endpointCount", "3").Has("providers.0.problems.0", "openapi.yaml:7")
	p.Edit("openapi.yaml", "paths:", "paths: [")
	agent.Fails("INVALID_ARGUMENT", "list_endpoints", `{}`).Has("detail", "openapi.yaml:")
	agent.OK("list_providers", `{}`).Is("providers.0.status", "error").Is("providers.0.endpointCount", "")
}

func TestALongBodyIsCutAndCanBeReadAgain(t *testing.T) {
	p, echo := start(t, unasked+"agent: {response_limit: 1KB}\n")
	echo.Reply("/things", `{"items": [`+strings.Repeat(`{"id": 9007199254740993, "name": "é"},`, 499)+`{"id": 1, "name": "last"}]}`)
	agent := p.Session(rig.Client{})
	sent := agent.Send(listThings).Is("bodyTruncated", "true").Is("summary.keys.items.length", "500")
	if size := len(sent.Get("body").Str); size > 1024 {
		t.Errorf("the body has %d bytes", size)
	}
	agent.OK("get_run", `{"runId": "run_1", "select": "[.items[-1].name, .items[0].id]"}`).Is("bodySource", "full").Is("body", `["last",9007199254740993]`)
	contains(t, agent.Resource("greenroom://response/last"), `"runId":"run_1"`)

	later := p.Connect(rig.Client{})
	later.OK("get_run", `{"runId": "run_1", "body_offset": 2, "body_limit": 5}`).Is("bodySource", "historyPrefix").Is("body", "items").Is("nextOffset", "7")
	later.OK("get_run", `{"runId": "run_1", "select": ".items"}`).Has("selectError", "start of the body")
	later.Fails("NOT_FOUND", "get_run", `{"runId": "run_2"}`)
	for path, content := range p.State() {
		if strings.Contains(content, `last\"`) {
			t.Errorf("%s holds the end of the body", path)
		}
	}
}

func TestHistoryIsFiltered(t *testing.T) {
	p, _ := start(t, unasked)
	agent := p.Session(rig.Client{})
	agent.Send(listThings)
	agent.Send(`{"endpointId": "createThing", "overrides": {"query": {"status": 500}}}`).Is("status", "500").Is("statusText", "Internal Server Error")
	agent.OK("get_history", `{"limit": 1}`).Is("total", "2").Is("runs.#.id", `["run_2"]`).Is("runs.0.source", "mcp").Is("runs.0.source_detail", "test-agent send_request")
	agent.OK("get_history", `{"method": "get"}`).Is("runs.#.id", `["run_1"]`)
	agent.OK("get_history", `{"status": 500, "since": "2020-01-01"}`).Is("runs.#.id", `["run_2"]`)
	agent.OK("get_history", `{"since": "2999-01-01T00:00:00+02:00"}`).Is("runs", "[]")
	agent.Fails("INVALID_ARGUMENT", "get_history", `{"since": "yesterday"}`).Is("field", "since")
}

func TestABadFilterFailsBeforeAnyoneIsAsked(t *testing.T) {
	p, echo := start(t, asking)
	agent := p.Session(rig.Client{Answer: rig.Accept})
	for field, args := range map[string]string{"select": `".a |"`, "expect": `{"nope(": 1}`, "waitUntil": `"$x"`} {
		agent.Fails("INVALID_ARGUMENT", "send_request", `{"endpointId": "listThings", %q: %s}`, field, args).Is("field", field)
	}
	equal(t, "questions and requests", len(agent.Questions())+len(echo.Seen()), 0)
}

func TestAFilterCannotEscapeOrRunAway(t *testing.T) {
	p, _ := start(t, unasked)
	p.Setenv("PRIVATE", "in the environment")
	agent := p.Session(rig.Client{})
	agent.Send(`{"endpointId": "listThings", "select": "[env, $ENV]"}`).Is("body", "[{},{}]")
	agent.OK("get_run", `{"runId": "run_1", "select": "\"x\" * 2000000000"}`).Has("selectError", "stopped")
	agent.OK("get_run", `{"runId": "run_1", "select": "repeat(1)"}`).Has("selectError", "stopped")
	agent.OK("get_run", `{"runId": "run_1", "select": ".method | ascii_downcase"}`).Is("body", "get")
}

func TestWaitUntilAsksOnceAndRecordsEachAttempt(t *testing.T) {
	p, echo := start(t, asking)
	var calls, reports atomic.Int32
	echo.Mux.HandleFunc("GET /things", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"n": %d}`, calls.Add(1)) })
	agent := p.Session(rig.Client{Answer: rig.Accept, Options: mcp.ClientOptions{
		ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { reports.Add(1) },
	}})
	agent.Send(`{"endpointId": "listThings", "waitUntil": ".n == 2", "intervalSecs": 1}`).Is("poll.satisfied", "true").Is("poll.attempts", "2").Is("runId", "run_2")
	questions := agent.Questions()
	equal(t, "questions", len(questions), 1)
	contains(t, questions[0], "Repeats:", ".n == 2")

	agent.Send(`{"endpointId": "listThings", "waitUntil": ".n < 0", "intervalSecs": 2, "timeoutSecs": 1}`).Is("poll.satisfied", "false").Is("poll.attempts", "1")
	agent.Fails("INVALID_ARGUMENT", "send_request", `{"endpointId": "createThing", "waitUntil": "true"}`).Is("field", "waitUntil")

	params := &mcp.CallToolParams{Name: "send_request", Arguments: map[string]any{"endpointId": "listThings", "waitUntil": ".n == 5", "intervalSecs": 1}}
	params.SetProgressToken("wait")
	if _, err := agent.CallTool(t.Context(), params); err != nil {
		t.Fatal(err)
	}
	rig.Eventually(t, "progress arrives", func() bool { return reports.Load() > 0 })
}

func TestUploadsStayInsideTheCheckout(t *testing.T) {
	p, echo := start(t, asking+"      key: {secret: 'file:certs/key.txt'}\n    approval: never\n")
	for name, content := range map[string]string{
		"docs/a.txt": "plain text", ".gitignore": "*.log\n", "debug.log": "x", ".env": "A=b", "certs/key.txt": "the-key-itself", "copy.txt": "key = the-key-itself",
	} {
		p.Write(name, content)
	}
	outside := filepath.Join(t.TempDir(), "outside.txt")
	if os.WriteFile(outside, []byte("x"), 0o600) != nil || os.Symlink(outside, filepath.Join(p.Dir, "link.txt")) != nil {
		t.Fatal("cannot make the link")
	}
	agent := p.Session(rig.Client{})
	const upload = `{"request": {"method": "POST", "url": "/upload"}, "overrides": {"files": {"doc": %q}, "body": {"title": "A"}}}`
	for _, path := range []string{outside, "link.txt", "../x", "debug.log", ".env", "certs/key.txt", "copy.txt", "docs", "absent"} {
		agent.Fails("PATH_REJECTED", "send_request", upload, path).Is("field", "overrides.files.doc")
	}
	equal(t, "requests sent", len(echo.Seen()), 0)
	agent.Send(upload, "docs/a.txt")
	contains(t, echo.Last().Body, `name="doc"; filename="a.txt"`, "plain text", `name="title"`)
}

func TestAProvidersSettingsApply(t *testing.T) {
	p, echo := start(t, `name: demo
providers:
  gated:
    kind: openapi
    source: openapi.yaml
    url: https://api.example.invalid/v1
    settings:
      headers: {X-Client: greenroom}
      gateway: {url: ECHO/edge, strip_prefix: /v1, headers: {X-Route: things}}
  proxied: {kind: openapi, source: openapi.yaml, url: "http://api.example.invalid", settings: {proxy: ECHO}}
  private: {kind: openapi, source: openapi.yaml, url: TLS, settings: {tls: {ca: ca.pem}}}
  hasty: {kind: openapi, source: openapi.yaml, url: ECHO/slow, settings: {timeout: 50ms}}
`)
	secure := httptest.NewTLSServer(echo)
	defer secure.Close()
	p.Edit("greenroom.yaml", "TLS", secure.URL)
	p.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	echo.Mux.HandleFunc("/slow/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	agent := p.Session(rig.Client{Args: []string{"--allow", "all"}})

	agent.Send(`{"endpointId": "gated:getThing", "overrides": {"pathVars": {"id": "a/b"}, "query": {"x": 1}}}`)
	got := echo.Last()
	equal(t, "through the gateway", []string{got.URI, got.Headers.Get("X-Route"), got.Headers.Get("X-Client")}, []string{"/edge/things/a%2Fb?x=1", "things", "greenroom"})
	agent.Send(`{"endpointId": "proxied:listThings"}`)
	equal(t, "through the proxy", echo.Last().URI, "http://api.example.invalid/things")
	agent.Send(`{"endpointId": "private:listThings"}`).Is("status", "200")
	agent.Fails("SEND_FAILED", "send_request", `{"endpointId": "hasty:listThings"}`).Is("id", "GR-API-008")
}

func TestCookiesAreKeptPerEnvironment(t *testing.T) {
	p, echo := start(t, unasked+"  other: {vars: {baseUrl: ECHO}, approval: never}\n")
	echo.Mux.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: "a-session-cookie"})
		http.Redirect(w, r, "/quiet", http.StatusFound)
	})
	echo.Reply("/quiet", "{}")
	agent := p.Session(rig.Client{})
	agent.Send(`{"request": {"method": "POST", "url": "/login"}}`).Is("redirects.0.status", "302")
	agent.Send(listThings)
	equal(t, "the cookie", echo.Last().Headers.Get("Cookie"), "sid=a-session-cookie")
	agent.Send(`{"endpointId": "listThings", "environment": "other"}`)
	equal(t, "the cookie elsewhere", echo.Last().Headers.Get("Cookie"), "")
}

func TestBinaryIsDescribedAndNotDumped(t *testing.T) {
	p, echo := start(t, unasked)
	echo.Mux.HandleFunc("/things", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "\x89PNG\r\n\x1a\n\x00\x00\xff")
	})
	p.Session(rig.Client{}).Send(listThings).Is("binary.size", "11").Is("binary.mediaType", "image/png").Is("body", "")
}
