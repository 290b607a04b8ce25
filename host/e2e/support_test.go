package e2e

import (
	"archive/tar"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

func TestDoctorSaysWhatTheServicesLack(t *testing.T) {
	t.Parallel()
	p := rig.NewProject(t, `name: demo
services:
  web:
    command: MODE=inline-password exec no-such-program --serve
    env: {KEY: {secret: "env:ABSENT"}, REGION: literal-value, ISSUER: "https://id.example/"}
  jobs: {kind: worker, command: ./jobs.sh, env: {KEY: {secret: "env:SHARED"}}}
  fine: {kind: worker, command: "echo start; cd elsewhere && found-there"}
egress:
  rules:
    - {host: pay.example, mode: sandbox, credential: {secret: "env:ABSENT_TOO"}}
    - {host: ship.example, mode: sandbox, credential: {secret: "env:SHARED"}}
    - {host: api.example, mode: mock, mock: {openapi: absent.yaml, replies: [{body: canned-body}]}}
    - {host: echo.example, mode: mock, mock: {openapi: openapi.yaml}}
    - {host: id.example, mode: mock, mock: oidc}
webhooks: {stripe: {path: /hooks, secret_env: HOOK_SECRET}}
`).Sealed()
	p.Write("openapi.yaml", rig.EchoSpec)
	p.Setenv("SHARED", "sk_test_shared_value")
	agent := p.Connect(allowedAll)
	agent.OK("check_prerequisites", inDemo).Is("verdict", "blocked").Has("support", "greenroom support").
		Is(`checks.#(status=="fail")#.name`, `["command of web","command of jobs","variables of web","credential for ship.example","mock of api.example"]`).
		Is(`checks.#(name=="credential for pay.example").status`, "warn").Is(`checks.#(name=="mock of echo.example").status`, "ok").
		Has(`checks.#(name=="command of web").detail`, "no-such-program").Has(`checks.#(name=="mock of id.example").fix`, "issuer")

	shown := agent.OK("explain_effective_configuration", inDemo).
		Is("services.0.port", "8080").Is("services.0.command", "[withheld]").Is("services.0.env.#.name", `["PORT","HOOK_SECRET","KEY","REGION","ISSUER"]`).
		Is("runtime.kind", "native").Is("webhooks.stripe.service", "web").Is("egress.default", "block").Is("egress.rules.2.mock.replies.0.status", "200")
	rig.NoLeak(t, map[string]string{"the configuration": shown.Raw}, "inline-password", "literal-value", "canned-body", "sk_test_shared_value")
}

func archived(t *testing.T, path string) map[string]string {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	zipped, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	files, archive := map[string]string{}, tar.NewReader(zipped)
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		content, _ := io.ReadAll(archive)
		files[strings.TrimPrefix(header.Name, "greenroom-support/")] = string(content)
	}
	return files
}

func TestSupportWritesAnArchiveWithoutSecrets(t *testing.T) {
	t.Parallel()
	const key = "canary-7f3a9c1e5b"
	p := rig.NewProject(t, `name: demo
services:
  jobs: {kind: worker, command: "echo starting with $KEY; exec sleep 600", env: {KEY: {secret: "env:KEY"}}}
`).Sealed()
	p.Setenv("KEY", key)
	agent := p.Connect(allowedAll)
	up(agent).Is("verdict", "PASS")
	rig.Eventually(t, "the service logs", func() bool { return strings.Contains(agent.OK("read_service_logs", inDemo).Raw, "starting") })

	contains(t, p.Run("support", "-o", "report.tar.gz").Stdout, "logs/jobs.json", "egress.json", "Nothing was sent")
	files := archived(t, filepath.Join(p.Dir, "report.tar.gz"))
	rig.NoLeak(t, files, key)
	contains(t, files["logs/jobs.json"], "starting with")
	for name, path := range map[string]string{
		"versions.json": "plugins.0", "doctor.json": "checks.0", "configuration.json": "services.0",
		"runs.json": "rehearsals.0.result.verdict", "environment.json": "services.0", "egress.json": "counts",
	} {
		if !gjson.Get(files[name], path).Exists() {
			t.Errorf("%s has no %s:\n%s", name, path, files[name])
		}
	}
	contains(t, p.Run("support", "-o", "report.tar.gz").Stderr, "--output")

	agent.OK("teardown_environment", tearDown)
	p.Write("greenroom.yaml", "name: [")
	contains(t, p.Run("support", "-o", "broken.tar.gz").Stdout, "left out configuration.json")
	contains(t, archived(t, filepath.Join(p.Dir, "broken.tar.gz"))["doctor.json"], "blocked")
}
