package e2e

import (
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
	"github.com/greenroom-dev/greenroom/host/internal/model/modeltest"
)

func TestAPersonSetsAModelAndAnAgentCanOnlyUseIt(t *testing.T) {
	server := modeltest.New(t)
	p := rig.NewProject(t, "")
	set := []string{"model", "set", "anthropic", modeltest.Model, "--url", server.URL}
	for _, args := range [][]string{set, {"model", "rm"}, {"model", "budget", "--tokens", "9000000"}} {
		contains(t, p.Run(append(args, "--allow", "all")...).Stderr, "there is no terminal")
	}
	equal(t, "the status with no model", p.Run("model", "verify").Status, 3)
	shown := p.Terminal(set...).Answer("Enter for none): ", modeltest.Key).Wait().Stdout
	contains(t, shown, "0 of 2000000 tokens", "sha256:")
	contains(t, p.Run("model", "verify").Stdout, "ok: small at "+server.URL)

	p.Write("greenroom.yaml", "name: demo\nservices:\n  web: {command: serve}\n")
	agent := p.Connect(rig.Client{})
	agent.OK("verify_model_key", `{"project_id": "demo"}`).Is("outcome", "ok")
	agent.OK("describe_model_key", `{"project_id": "demo"}`).Is("planner", "model").Is("cap.tokens_used", "202").Is("cap.usd_applies", "false")
	agent.Fails("INVALID_ARGUMENT", "verify_model_key", `{"project_id": "demo", "timeout_seconds": 600}`)

	contains(t, p.Terminal("model", "budget", "--tokens", "300").Wait().Stdout, "202 of 300")
	agent.OK("verify_model_key", `{"project_id": "demo"}`).Is("outcome", "cap_reached")
	agent.OK("check_prerequisites", `{"project_id": "demo"}`).Is(`checks.#(name=="model").status`, "warn")
	equal(t, "the calls that were made", len(server.Requests()), 2)

	contains(t, p.Terminal("model", "rm").Wait().Stdout, "No model is set")
	agent.OK("describe_model_key", `{"project_id": "demo"}`).Is("planner", "deterministic")
	rig.NoLeak(t, everywhere(p, agent), modeltest.Key)
}
