package e2e

import (
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

const withEgress = onePuppet + `egress:
  rules:
    - {host: api.open.example, path: /private/**, mode: block}
    - {host: API.open.example, method: get, mode: allow, upstream: "ECHO"}
    - {host: pay.example, mode: sandbox, upstream: "ECHO", credential: {secret: "env:SANDBOX_KEY"}}
    - {host: unset.example, mode: sandbox, upstream: "ECHO", credential: {secret: "env:ABSENT"}}
    - {host: "*.rates.example", mode: mock, mock: [{path: /today, body: {usd: 1.10}}]}
    - {host: things.example, mode: mock, mock: {openapi: openapi.yaml}}
`

func TestTheFirewallReportsWhatBecameOfEachCall(t *testing.T) {
	p, echo := start(t, withEgress)
	p.Sealed().Setenv("SANDBOX_KEY", "the-sandbox-key")
	agent := p.Connect(allowedAll)
	agent.OK("inspect_egress_firewall", `{"project_id": "demo", "probe": [{"method": "GET", "url": "https://api.open.example/a"}, {"method": "POST", "url": "https://api.open.example/a"},
		{"url": "https://eu.rates.example/today"}, {"url": "https://unset.example/"}, {"url": "http://192.0.2.7/"}]}`).
		Is("verdict", "INCONCLUSIVE").Is("counts", "").Is("sandbox_credential_not_substituted", "").Is("metrics", "[]").
		Is("probes.#.mode", `["allow","block","mock","block","block"]`).Is("policy.rules.#.credential_configured", "[true,false]")
	agent.Fails("INVALID_ARGUMENT", "inspect_egress_firewall", `{"project_id": "demo", "probe": [{"url": "::"}]}`)
	contains(t, succeeds(t, p.Run("egress", "GET", "https://api.open.example/private/x")), "block", "rule 1")

	up(agent).Is("verdict", "PASS")
	fetch := func(url string) string { return rig.Ask(t, urlOf(agent, "web"), "fetch", url) }
	contains(t, fetch("https://api.open.example/things"), "200 ")
	contains(t, fetch("https://api.open.example/private/x"), "403 ")
	contains(t, fetch("https://eu.rates.example/today"), `200 {"usd":1.10}`)
	contains(t, fetch("https://things.example/things"), "200 ")
	answer := fetch("https://pay.example/things")
	equal(t, "what the sandbox was sent", echo.Last().Headers.Get("Authorization"), "Bearer the-sandbox-key")
	agent.OK("inspect_egress_firewall", inDemo).Is("native_verdict", "pass").Is("counts", `{"block":1,"allow":1,"sandbox":1,"capture":0,"mock":2}`).Is("sandbox_credential_not_substituted", "0")

	contains(t, fetch("https://tracker.example/hit"), "403 ")
	agent.OK("inspect_egress_firewall", inDemo).Is("native_verdict", "warn").Is("findings.items.0.where", "tracker.example:443").Is("recent.5.path", "/hit")
	contains(t, fetch("https://unset.example/things"), "403 ")
	agent.OK("inspect_egress_firewall", inDemo).Is("verdict", "FAIL").Is("findings.items.0.rule", "sandbox_credential_not_substituted").Is("sandbox_credential_not_substituted", "1")
	equal(t, "the requests that left", len(echo.Seen()), 2)
	texts := p.State()
	texts["the transcript"], texts["the application's answer"] = agent.Transcript(), answer
	rig.NoLeak(t, texts, "the-sandbox-key")

	p.Edit("greenroom.yaml", "method: get, mode: allow", "method: put, mode: allow")
	agent.OK("describe_environment", inDemo).Has("findings.items.0.title", "the egress rules")
	up(agent).Has("summary", "left running: web")
	contains(t, fetch("https://api.open.example/things"), "403 ")

	p.Edit("greenroom.yaml", "port: 8080", `port: 8080, env: {KEY: {secret: "env:SANDBOX_KEY"}}`)
	up(agent).Is("verdict", "INCONCLUSIVE").Has("summary", "must never have")
}

func TestFidelityIsJudgedOnlyByWhatIsRequired(t *testing.T) {
	p, _ := withProduction(t, fromProduction+strings.TrimPrefix(withEgress, "name: demo\n"))
	agent := p.Sealed().Connect(allowedAll)
	agent.OK("assess_environment_fidelity", inDemo).Is("verdict", "INCONCLUSIVE").Is("dimensions.0.status", "unmeasured").Is("dimensions.0.score", "")
	prepare(agent, "refresh").Is("verdict", "PASS")
	up(agent).Is("verdict", "PASS")
	rig.Ask(t, urlOf(agent, "web"), "fetch", "https://tracker.example/users/canary")
	agent.OK("inspect_egress_firewall", inDemo).Is("recent.0.path", "").Has("withheld.0", "paths")
	agent.OK("assess_environment_fidelity", inDemo).Is("verdict", "PASS").Has("summary", "cannot fail").
		Is("dimensions.#.name", `["services","database","third_party","auth","runtime","traffic"]`).
		Is("dimensions.#.status", `["real","real","missing","not_applicable","stand_in","unmeasured"]`).
		Is(`dimensions.2.components.#(name=="tracker.example").status`, "missing").Is("unmeasured", `["traffic: requests"]`)
	manifest := p.Read("greenroom.yaml")
	for required, want := range map[string]string{"database, services": "PASS", "third_party": "FAIL", "traffic": "INCONCLUSIVE"} {
		p.Write("greenroom.yaml", manifest+"fidelity: {require: ["+required+"]}\n")
		agent.OK("assess_environment_fidelity", inDemo).Is("verdict", want)
	}
}
