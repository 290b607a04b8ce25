//go:build acceptance

package acceptance

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

func TestTheProvidersOwnLibrariesAcceptEveryEvent(t *testing.T) {
	need(t, "node")
	p := rig.NewProject(t, `name: demo
services:
  web: {command: node webhooks.mjs}
webhooks:
  stripe: {path: /stripe, secret_env: SECRET}
  github: {path: /github, secret_env: SECRET}
  standard: {path: /standard, secret_env: SECRET}
  svix: {provider: standard, path: /svix, secret_env: SECRET}
  wrong_stripe: {provider: stripe, path: /stripe, secret_env: OTHER}
  wrong_github: {provider: github, path: /github, secret_env: OTHER}
  wrong_standard: {provider: standard, path: /standard, secret_env: OTHER}
`).Sealed()
	from := filepath.Join(rig.Root(), "acceptance")
	script, err := os.ReadFile(filepath.Join(from, "webhooks.js"))
	if err != nil {
		t.Fatal(err)
	}
	p.Write("webhooks.mjs", string(script))
	// Only the checkout is inside the seal.
	for _, module := range []string{"stripe", "standardwebhooks", "resend", "postal-mime", "@stablelib/base64", "fast-sha256", "@octokit/webhooks-methods"} {
		if err := os.CopyFS(filepath.Join(p.Dir, "node_modules", module), os.DirFS(filepath.Join(from, "node_modules", module))); err != nil {
			t.Fatal(err)
		}
	}
	if out := p.Run("up", "--allow", "all"); out.Status != 0 {
		t.Fatal(out.Stdout, out.Stderr, p.Run("logs").Stdout)
	}

	agent := p.Connect(rig.Client{Args: []string{"--allow", "all"}})
	const event = `{"project_id": "demo", "provider": %q, "event": %q, "fields": {"note": "é 😀 \u2028 <&> {{x}}"}}`
	for _, provider := range []string{"stripe", "github", "standard", "svix"} {
		names := agent.OK("list_webhook_events", `{"project_id": "demo", "provider": %q}`, provider).Get("events.#.name").Array()
		for _, name := range names {
			agent.OK("send_webhook_event", event, provider, name.Str).Is("accepted", "true").Is("body", name.Str)
		}
		if provider != "svix" {
			agent.OK("send_webhook_event", event, "wrong_"+provider, names[0].Str).Is("status", "400").Has("body", "signature")
		}
	}
}
