//go:build acceptance

package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

// inChromium returns a command of acceptance/console.js, whose output is gathered.
func inChromium(t *testing.T, args ...string) (*exec.Cmd, *rig.Buffer) {
	t.Helper()
	need(t, "chromium", "node")
	program, _ := exec.LookPath("chromium")
	cmd, out := exec.CommandContext(t.Context(), "node", append([]string{"console.js", program}, args...)...), &rig.Buffer{}
	cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.Join(rig.Root(), "acceptance"), out, out
	return cmd, out
}

func TestAPersonAnswersAWaitingSendInChromiumAndASecondTabCannot(t *testing.T) {
	echo := rig.NewEcho(t)
	p := rig.NewProject(t, fmt.Sprintf("name: demo\nproviders: {api: {kind: openapi, source: openapi.yaml, url: %q}}\n", echo.URL))
	p.Write("openapi.yaml", rig.EchoSpec)
	p.Setenv("GREENROOM_APPROVAL_WAIT", "3m")
	p.Trust()
	link, agent := p.Console(), p.Session(rig.Client{})
	const markup = "<script>alert(1)</script>"
	answered := func(first, second string) rig.Result {
		t.Helper()
		tabs, shown := inChromium(t, "answer", link, first, second)
		if err := tabs.Start(); err != nil {
			t.Fatal(err)
		}
		rig.Eventually(t, "the tabs are open", func() bool { return shown.String() != "" })
		result := agent.Call("send_request", `{"endpointId": "createThing", "overrides": {"body": {"name": %q}}}`, markup)
		if err := tabs.Wait(); err != nil || !strings.Contains(shown.String(), "POST "+echo.URL+"/things") || !strings.Contains(shown.String(), markup) {
			t.Fatalf("the tabs ended with %v:\n%s", err, shown)
		}
		return result
	}
	answered("Deny", "Allow").Is("error.code", "DENIED")
	answered("Allow", "Deny").Is("status", "200")
	answered("Allow for this session", "Deny").Is("status", "200")
	agent.Send(`{"endpointId": "listThings"}`)
	if n := len(echo.Seen()); n != 3 {
		t.Errorf("%d requests were sent, want 3", n)
	}
	rig.NoLeak(t, map[string]string{"the transcript": agent.Transcript()}, link[strings.Index(link, "=")+1:])
}

// With GREENROOM_SCREENSHOTS set to a folder, it keeps three of each page there.
func TestEveryPageOfTheConsoleIsSoundAndAccessible(t *testing.T) {
	p := rig.CloneShop(t, 2000)
	walk := func(link string, pages ...string) {
		t.Helper()
		cmd, shown := inChromium(t, "walk", link, os.Getenv("GREENROOM_SCREENSHOTS"))
		if err := cmd.Run(); err != nil {
			t.Errorf("the walk ended with %v:\n%s", err, shown)
		}
		for _, page := range pages {
			if !strings.Contains("\n"+shown.String(), "\n"+page) {
				t.Errorf("the walk did not come to %s:\n%s", page, shown)
			}
		}
	}
	agent := p.Session(rig.Client{Answer: rig.Accept})
	run := func(tool string) { agent.Ended("shop", agent.OK(tool, `{"project_id": "shop"}`)) }
	agent.OK("list_endpoints", `{}`)
	run("start_environment")
	agent.OK("run_chain", `{"name": "checkout", "environment": "rehearsal"}`)
	p.Edit("openapi.yaml", "required: [id, sku,", "required: [id, discount, sku,")
	p.Edit("openapi.yaml", "  /healthz:", "  /health:")
	agent.Send(`{"endpointId": "getOrder", "environment": "rehearsal", "overrides": {"pathVars": {"id": 1}}}`)
	agent.Send(`{"endpointId": "getProduct", "environment": "rehearsal", "overrides": {"pathVars": {"sku": "<img src=x onerror=alert(1)>"}}}`)
	run("start_environment")
	run("run_load_test")
	run("run_browser_workflows")
	p.Write("db/migrations/004_index.sql", "ALTER TABLE orders ADD gift boolean;\nCREATE INDEX ON orders (created_at);\nUPDATE orders SET gift = false;\n")
	run("rehearse_migration_safety")
	p.Edit("greenroom.yaml", "    service: web\n", "    service: web\n    auth: users\nauth:\n  users: {kind: token, config: {token: \"test-{{sender}}\"}, senders: {alice: {tenant: a}, bob: {tenant: b}}}\n")
	p.Trust()
	shows(t, p.Run("env", "rehearsal", "--allow", "all"), "rehearsal")
	walk(p.Console(), "approvals", "activity/", "history/", "tools", "endpoints/", "access", "chains/", "changes", "drift",
		"rehearsals/", "environments", "egress", "messages", "goldens", "masking")

	report := filepath.Join(t.TempDir(), "report.html")
	if out := p.Run("ci", "--html", report, "--allow", "all"); out.Status != 1 {
		t.Fatalf("ci exited %d:\n%s%s", out.Status, out.Stdout, out.Stderr)
	}
	walk("file://" + report)
}
