package e2e

import (
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

// captured returns what the pattern's group matches in a page, each time.
func captured(page, pattern string) string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return strings.Join(found, " ")
}

func TestTheConsoleShowsWhatAgentsDid(t *testing.T) {
	p, echo := start(t, asking)
	p.Write(shopFile, `requests:
  - {name: hooked, endpointId: listThings, hooks: {post: "console.log('<i>printed'); test('<i>check', () => { throw new Error('no') })"}}
`)
	p.Trust()
	echo.Reply("GET /things/1", `{"name":"<i>mug","price":1.10}`)
	echo.Reply("GET /things/2", `{"name":"<i>cup","price":1.10}`)
	echo.Mux.HandleFunc("GET /things/3", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("\x89PNG\r\n\x1a\n\x00\x00")) })
	b := openConsole(t, p)
	contains(t, b.get("history"), "No runs")

	agent, other := p.Connect(rig.Client{Name: "<i>agent", Answer: rig.Accept}), p.Connect(rig.Client{Name: "other"})
	agent.OK("get_drift", `{}`)
	agent.OK("start_session", `{"title": "<i>title", "goal": "<i>goal"}`)
	agent.OK("list_endpoints", `{}`)
	agent.Resource("greenroom://skill")
	other.Fails("NO_SESSION", "send_request", listThings)
	for id := range 3 {
		agent.Send(`{"endpointId": "getThing", "overrides": {"pathVars": {"id": "%d"}}}`, id+1)
	}
	agent.Send(`{"requestId": "hooked"}`)
	agent.Send(`{"endpointId": "createThing", "overrides": {"query": {"status": "500"}, "body": {"name": "<i>"}}}`)
	agent.OK("end_session", `{"summary": "<i>summary"}`)
	rig.Eventually(t, "both servers' calls are listed", func() bool {
		page := b.get("activity")
		return strings.Contains(page, "end_session") && strings.Contains(page, "NO_SESSION")
	})
	calls := slices.Compact(strings.Fields(captured(b.get("activity/ses_1"), `<td><code>(.*?)<`)))
	equal(t, "the session's calls", calls, []string{"end_session", "send_request", "greenroom://skill", "list_endpoints", "start_session"})

	for path, wanted := range map[string][]string{
		"activity":                         {"<i>title", "<i>goal", "<i>summary", "5 sends, 1 write, 1 failed", "<i>printed", "get_drift", ">allowed<", `"history/run_5"`},
		"activity/sessions":                {"<i>agent", "ended"},
		"activity/ses_9":                   {"no session"},
		"history/run_1":                    {"{\n  \"name\": \"<i>mug\",\n  \"price\": 1.10\n}", `data-copy="curl`, "application/json"},
		"history/run_3":                    {"The body is binary", "image/png"},
		"history/run_4":                    {"0 of 1 passed", "<i>check", "<i>printed"},
		"history/run_5":                    {"Drift at this endpoint"},
		"history/run_9":                    {"no run"},
		"history/diff?run=run_2&run=run_1": {`-  "name": "<i>mug"`, `+  "name": "<i>cup"`, "the same in both"},
		"history/diff?run=run_2":           {"tick exactly two"},
	} {
		page := b.get(path)
		contains(t, html.UnescapeString(page), wanted...)
		equal(t, "markup in "+path, strings.Contains(page, "<i>"), false)
	}
	for query, want := range map[string]string{
		"q=GETTHING+things/2": "2", "method=POST": "5", "status=5xx": "5", "status=failed": "5", "status=none": "", "status=2xx&from=2": "2 1",
		"provider=echo&environment=local&session=ses_1&source=mcp&from=99": "5 4 3 2 1", "provider=ech": "", "environment=other": "", "source=cli": "",
	} {
		equal(t, "the runs of "+query, captured(b.get("history?"+query), `name="run" value="run_(\d+)"`), want)
	}
}

func TestTheConsoleListsTheToolsThatAnAgentSees(t *testing.T) {
	p, _ := startPublishing(t, "true")
	listed, err := p.Connect(rig.Client{}).ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, tool := range listed.Tools {
		want = append(want, tool.Name)
	}
	b := openConsole(t, p)
	shown := strings.Fields(captured(b.get("tools"), `<summary><code>(.*?)<`))
	equal(t, "the tools", slices.Sorted(slices.Values(shown)), slices.Sorted(slices.Values(want)))
	contains(t, b.get("tools"), "Not published", "deprecated", "greenroom://skill")
	contains(t, b.get("tools?q=removepet"), "yours", "asks first", "users:bob", "petId", `"endpoints/echo:removePet"`)
}
