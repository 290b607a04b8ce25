package e2e

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

// wordsOn is a page's text, with one space for each run of tags and spaces.
func wordsOn(page string) string {
	return regexp.MustCompile(`(<[^>]*>|\s)+`).ReplaceAllString(page, " ")
}

func showsNone(t *testing.T, page string, unwanted ...string) {
	t.Helper()
	for _, words := range unwanted {
		if strings.Contains(page, words) {
			t.Errorf("%q is in:\n%.3000s", words, wordsOn(page))
		}
	}
}

func TestAPersonFindsAndSendsAnEndpointInTheConsole(t *testing.T) {
	p, echo := startStaffed(t, "    approval: never\n", "    approval: never\n  live: {read_only: true}\n")
	p.Edit("openapi.yaml", "summary: Create a thing", "summary: Create a thing\n      description: <script>x</script>")
	p.Edit("openapi.yaml", "operationId: getThing, ", "")
	p.Trust()
	b := openConsole(t, p)
	contains(t, b.get("endpoints?q=create+a+thing"), `href="endpoints/echo:createThing"`)
	contains(t, b.get("endpoints?q=zebra"), "No endpoint matches")
	const create = "endpoints/echo:createThing"
	page := b.get(create)
	contains(t, wordsOn(page), "&lt;script&gt;x", "name string required", "&#34;name&#34;: ", "Send in local")
	equal(t, "requests before a send", len(echo.Seen()), 0)

	refused := b.post(create, formOn(page, "body", "{\r\n\"name\": </textarea>", "sender", "bob"))
	contains(t, refused, "line 2, column 9", "&lt;/textarea&gt;", `value="bob" selected`)
	contains(t, b.post(create, formOn(page, "headers", "no colon")), "NAME:VALUE", "<details open>")
	sent := b.post(create, formOn(page, "body", `{"name": "<b>"}`, "sender", "bob", "query", "a=1\r\n\r\na=2", "headers", "X-Mark: 7"))
	contains(t, sent, " as bob", `href="history/run_1"`, "X-Mark: 7")
	showsNone(t, sent, "<b>", "<script>x", "key-of-bob")
	equal(t, "what was sent", []string{echo.Last().URI, echo.Last().Body, echo.Last().Headers.Get("X-Mark"), bearer(echo)}, []string{"/things?a=1&a=2", `{"name":"<b>"}`, "7", "key-of-bob"})

	byPath := "endpoints/" + url.PathEscape("echo:GET /things/{id}")
	contains(t, b.post(byPath, url.Values{"path.id": {"a/b"}}), `value="a/b"`)
	equal(t, "the path", echo.Last().URI, "/things/a%2Fb")

	guarded := b.post("environment", formOn(sent, "active", "live"))
	contains(t, wordsOn(guarded), "Create a thing", "live is read only", "Send in live")
	contains(t, p.Run("env").Stdout, "* live")
	contains(t, b.post(create, formOn(guarded, "body", `{"name": "a"}`)), "GR-APR-004")
	// A page that was open before the switch sends where it said that it would.
	contains(t, wordsOn(b.post(create, formOn(page, "body", `{"name": "a"}`))), "Answer 200", "Send in local")
}

func TestTheConsoleMarksAccessFindingsInWords(t *testing.T) {
	p, echo := startStaffed(t)
	leaky(echo)
	p.Trust()
	b := openConsole(t, p)
	const link = "access?endpoint=echo:getThing&endpoint=echo:listThings"
	form := formOn(b.get(link), "0.allowed", "alice")
	form["sender"], form["1.allowed"] = []string{"alice", "bob"}, []string{"alice", "bob", "carol"}
	contains(t, b.post(link, form), `role="alert"`, `name="0.allowed" value="alice" checked`)
	equal(t, "requests with no id", len(echo.Seen()), 0)
	form.Set("0.path.id", "1")
	contains(t, wordsOn(b.post(link, form)), "Endpoint anonymous alice bob echo:getThing 401 Unauthorized 200 same body 200 should be refused same body echo:listThings 401 Unauthorized 200 200 Finding")
}

const branching = `name: tour
inputs: {label: null, rounds: [1, 2]}
nodes:
  - {id: create, endpointId: createThing, overrides: {body: {name: "{{label}}"}}}
  - {id: fork, kind: branch, if: '.label == "<i>"', then: each, else: spare}
  - {id: spare, endpointId: listThings, next: end}
  - id: each
    kind: loop
    over: .rounds
    nodes:
      - {id: visit, kind: chain, chain: look}
  - {id: broken, endpointId: listThings, overrides: {query: {status: 500}}, onError: {goto: last}}
  - {id: missed, kind: wait, seconds: 1}
  - {id: last, kind: assert, that: "true"}
teardown:
  - {id: remove, endpointId: deleteThing, overrides: {pathVars: {id: 1}}}
`

func TestTheConsoleDrawsAChainsRunAsTheChainWasThen(t *testing.T) {
	p, echo := startStaffed(t)
	p.Write(".greenroom/chains/tour.yaml", branching)
	p.Write(".greenroom/chains/look.yaml", "name: look\nnodes: [{id: list, endpointId: listThings}]\n")
	p.Write(".greenroom/chains/circle.yaml", "name: circle\nnodes: [{id: again, kind: chain, chain: circle, next: nowhere}]\n")
	p.Trust()
	b := openConsole(t, p)
	page := b.get("chains/tour")
	contains(t, wordsOn(page), "label · required", "yes: go to each; no: go to spare", "on error: go to last", "visit/list", "Teardown remove")
	contains(t, b.post("chains/tour", formOn(page, "input.rounds", "[7]")), "missingInput", `value="[7]"`)
	contains(t, b.post("chains/circle", formOn(page)), "cycle")
	equal(t, "requests of refused runs", len(echo.Seen()), 0)
	contains(t, wordsOn(b.post("chains/tour", formOn(page, "input.label", "plain"))), "A run of tour passed", "spare done The request of spare: 200", "each not run")

	p.Session(rig.Client{}).OK("run_chain", `{"name": "tour", "inputs": {"label": "<i>"}}`).Is("status", "failed")
	p.Write(".greenroom/chains/tour.yaml", "name: tour\nnodes: [{id: other, endpointId: listThings}]\n")
	contains(t, b.post("chains/tour", formOn(page)), "nothing was sent")
	contains(t, b.get("chains"), `href="chains/tour/chain_1"`, `href="chains/tour/chain_2"`, " at broken")
	run := b.get("chains/tour/chain_2")
	contains(t, wordsOn(run), "spare not run", "visit/list done ×2", "broken failed", "missed not run", "last done", "remove done")
	contains(t, run, "<svg", `href="history/run_7"`, `href="activity/`)
	showsNone(t, run, "<i>", ">other<")
	contains(t, b.get("chains/tour/chain_9"), "is not kept")
}

func TestTheConsoleMarksOnlyTheChangesThatItShowed(t *testing.T) {
	p, _ := startStaffed(t)
	p.Write(".greenroom/chains/make.yaml", "name: make\nnodes: [{id: create, endpointId: createThing}]\n")
	p.Trust()
	b := openConsole(t, p)
	showsNone(t, b.get("changes"), "Mark reviewed")
	p.Edit("openapi.yaml", "required: [name], properties: {", `required: [name, "<u>"], properties: {"<u>": {type: string}, `)
	shown := b.get("changes")
	contains(t, wordsOn(shown), "1 breaking change", "&lt;u&gt;", "create in the chain make")
	p.Edit("openapi.yaml", "    delete: {", "    put: {")
	shown = b.post("changes", formOn(shown))
	contains(t, wordsOn(shown), "nothing was marked", "2 breaking changes")
	contains(t, b.post("changes", formOn(shown)), "No changes.")
	equal(t, "the status of diff", p.Run("diff").Status, 0)
}

func TestTheConsoleDismissesOneDriftFinding(t *testing.T) {
	p, echo := startStaffed(t)
	echo.Mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusConflict) })
	p.Trust()
	b := openConsole(t, p)
	contains(t, b.get("drift"), "No drift found")
	b.post("endpoints/echo:listThings", nil)
	b.post("endpoints/echo:getThing", url.Values{"path.id": {"1"}})
	contains(t, b.get("drift"), "the spec declares only 200", `value="drift_1"`)
	left := b.post("drift", url.Values{"finding": {"drift_1"}})
	contains(t, left, "Dismissed", `value="drift_2"`)
	showsNone(t, left, `value="drift_1"`)
	contains(t, b.post("drift", nil), "none was changed")
}
