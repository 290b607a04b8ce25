package stage_test

import (
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/stage"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

func TestChainsAndTheirDriftAreMeasuredWithoutValues(t *testing.T) {
	p := rig.NewProject(t, `name: demo
services: {web: {command: puppet, env: {WORD: unspeakable}}}
providers: {app: {kind: openapi, source: app.yaml}}
environments: {rehearsal: {approval: always}}
`).Sealed()
	p.Write("app.yaml", `openapi: 3.0.3
servers: [{url: /api}]
paths:
  /me:
    get:
      operationId: me
      responses: {"200": {content: {application/json: {schema: {type: object, required: [id], properties: {id: {type: integer}}}}}}}
`)
	const me = `{id: me, endpointId: "app:me", overrides: {query: {body: '{"id": "$WORD", "extra": 1}'}}`
	for name, rest := range map[string]string{
		"passes":  "nodes: [" + me + "}, {id: more, kind: chain, chain: helper, inputs: {n: 1}}]",
		"helper":  "inputs: {n: null}\nnodes: [" + me + "}]",
		"fails":   "nodes: [" + me + ", expect: {.id: 1}}]",
		"wanting": "inputs: {n: null}\nnodes: [" + me + "}]",
		"broken":  "nodes: [{id: a, endpointId: absent}]",
	} {
		p.Write(".greenroom/chains/"+name+".yaml", "name: "+name+"\n"+rest)
	}
	if out := p.Run("up", "--allow", "all"); out.Status != 0 {
		t.Fatalf("up failed: %+v", out)
	}

	// This host has no way to find a stage, so all that is sent goes to the one that is given.
	host := workspace.NewHost(workspace.Options{Dir: p.Dir, Home: filepath.Join(p.Home, "state"), PluginDir: rig.Bin(t), Stderr: io.Discard})
	defer host.Close()
	service := api.New()
	defer service.Close()
	ws, err := host.Open()
	if err != nil {
		t.Fatal(err)
	}
	access := &workspace.Access{Workspace: ws, Caller: &approval.Caller{Allow: approval.AllowAll}, Audit: &store.Activity{}}
	e, err := environment.Find(t.Context(), access, git.NoBranch)
	if err != nil {
		t.Fatal(err)
	}
	m := &verdict.Measurements{}
	sends, err := stage.Chains(t.Context(), m, &service.Pipeline, access, e)
	if err == nil {
		err = stage.Drift(m, access, sends)
	}
	result, _ := json.Marshal(verdict.Judge(ws.Policy, m, err)) //nolint:errchkjson // a result always encodes
	for _, want := range []string{
		`"verdict":"FAIL"`, "1 of 2 chains passed", "2 differences from the specs, in 3 answers", "chain broken could not run", "chain wanting could not run",
		`"rule":"chain_failed","level":"fail","title":"It failed at me, in a check of the kind expect, after a 200","where":"fails"`,
		`"rule":"contract_drift","level":"warn","title":"In a 200, .id is string, and the spec says integer","where":"app:me","count":3`, "has .extra",
	} {
		if !strings.Contains(string(result), want) {
			t.Errorf("the result lacks %s: %s", want, result)
		}
	}
	rig.NoLeak(t, map[string]string{"the result": string(result)}, "unspeakable", "helper could not")
}
