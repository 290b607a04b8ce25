package e2e

import (
	"path/filepath"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

func TestWorkflowsWithNoBrowserAreInconclusive(t *testing.T) {
	p, _ := start(t, `name: demo
services: {web: {command: puppet}}
personas: {ann: {login: {fields: {Email: ann, Password: a-written-password}}}}
workflows: {look: {persona: ann, steps: [goto: /]}}
policy: {workflows_unverified: fail}
`)
	p.Sealed().Setenv("GREENROOM_BROWSER", filepath.Join(p.Home, "no-browser"))
	p.Trust()
	agent := p.Connect(rig.Client{})
	work := func() rig.Result { return ended(agent, agent.OK("run_browser_workflows", inDemo)) }
	work().Is("verdict", "INCONCLUSIVE").Has("summary", "o environment is running")
	succeeds(t, p.Run("up"))
	work().Is("verdict", "INCONCLUSIVE").Is("cause.id", "GR-BRW-001").Has("cause.next", "Chromium").Is("findings.items.0.rule", "workflows_unverified")
	equal(t, "the exit status", p.Run("workflows").Status, 3)
	equal(t, "that for an unknown name", p.Run("workflows", "leap").Status, 2)

	agent.OK("check_prerequisites", inDemo).Is(`checks.#(name=="browser").status`, "fail").Has(`checks.#(name=="workflow look").detail`, "verifies nothing")
	agent.OK("explain_effective_configuration", inDemo).Is("personas.0.signs_in", "login").Is("workflows.0.steps", `["goto /"]`).Is("browser.timeout", "10s")
	rig.NoLeak(t, map[string]string{"the transcript": agent.Transcript()}, "a-written-password")
}
