package traffic_test

import (
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/api/chain"
	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/stage"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/traffic"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const theatreManifest = `name: demo
services: {web: {command: absent, port: 8080}}
providers:
  app: {kind: openapi, source: app.yaml, service: web, auth: users, auth_rules: [{path: /signed, auth: aws}]}
  graph: {kind: graphql, source: graph.graphql, service: web, url: "{{baseUrl}}/graphql"}
environments:
  rehearsal:
    vars: {id: of-the-environment, trace: "t-{{$unique}}"}
    auth: {aws: {kind: awsSigV4, config: {region: eu-west-1, service: execute-api, access_key_id: AKIDEXAMPLE, secret_access_key: made-up-key}}}
auth:
  users:
    kind: token
    config: {token: "{{token}}"}
    senders: {alice: {vars: {token: alices-token}}, bob: {vars: {token: bobs-token}}}
  aws: {kind: awsSigV4, config: {region: eu-west-1, service: execute-api, access_key_id: AKIDEXAMPLE, secret_access_key: made-up-key}}
load:
  rate: 60
  safe_routes: ["* /say", "* /things/**", "GET /value", "POST /form", "POST /signed", "GET /events", "POST /graphql"]
  scenarios: [SCENARIOS]
`

const theatreSpec = `openapi: 3.0.3
paths:
  /say: {get: {operationId: say}, post: {operationId: post, requestBody: {content: {application/json: {}}}}}
  /value: {get: {operationId: value}}
  /things/export: {get: {operationId: export}}
  /things/{id}:
    parameters: [{name: id, in: path, required: true}]
    delete: {operationId: remove}
    get:
      operationId: thing
      parameters:
        - {name: next, in: query, allowReserved: true}
        - {name: session, in: cookie}
        - {name: X-Declared, in: header}
  /form: {post: {operationId: form, requestBody: {content: {application/x-www-form-urlencoded: {}}}}}
  /signed: {post: {operationId: signed, requestBody: {content: {application/json: {}}}}}
  /events: {get: {operationId: events, responses: {"200": {content: {text/event-stream: {}}}}}}
  /purge/{id}: {post: {operationId: purge, parameters: [{name: id, in: path, required: true}]}}
`

// A theatre is a project whose one service is a server in the test. That notes each request, and answers as its query says.
type theatre struct {
	*traffic.Subject

	t     *testing.T
	mu    sync.Mutex
	heard []string
	// value is the answer at /value.
	value string
}

// newTheatre lists each of the chains as a scenario, in this order. They are pairs of a name and the rest of the file.
func newTheatre(t *testing.T, chains ...[2]string) *theatre {
	t.Helper()
	th, p, names := &theatre{t: t}, rig.NewProject(t, ""), []string{}
	for _, c := range chains {
		if names = append(names, c[0]); c[1] != "" {
			p.Write(".greenroom/chains/"+c[0]+".yaml", "name: "+c[0]+"\n"+c[1])
		}
	}
	p.Write("greenroom.yaml", strings.Replace(theatreManifest, "SCENARIOS", strings.Join(names, ", "), 1))
	p.Write("app.yaml", theatreSpec)
	p.Write("graph.graphql", "type Query { me: String }")
	server, service := httptest.NewServer(th), api.New()
	host := workspace.NewHost(workspace.Options{Dir: p.Dir, Home: filepath.Join(p.Home, "state"), PluginDir: rig.Bin(t), Stderr: io.Discard})
	t.Cleanup(func() { service.Close(); host.Close(); server.Close() })
	ws, err := host.Open()
	if err != nil {
		t.Fatal(err)
	}
	th.Subject = &traffic.Subject{
		Access: &workspace.Access{Workspace: ws, Caller: &approval.Caller{Allow: approval.AllowAll}, Audit: &store.Activity{}}, Pipeline: &service.Pipeline,
		Env: &environment.Environment{State: &runtime.Environment{Services: []runtime.Status{{Name: "web", Address: server.Listener.Addr().String()}}}},
	}
	return th
}

func (th *theatre) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Header.Del("Accept-Encoding") // load asks for no compression
	var headers strings.Builder
	_ = r.Header.Write(&headers)
	th.mu.Lock()
	defer th.mu.Unlock()
	th.heard = append(th.heard, fmt.Sprintf("%s %s\nHost: %s\n%s\n%s", r.Method, r.RequestURI, r.Host, headers.String(), body))
	query, out := r.URL.Query(), io.Writer(w)
	w.Header().Set("Content-Type", cmp.Or(query.Get("type"), "application/json"))
	w.Header()["Set-Cookie"], w.Header()["X-Said"] = query["cookie"], query["said"]
	if query.Has("gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		defer zipped.Close()
		out = zipped
	}
	status, _ := strconv.Atoi(cmp.Or(query.Get("status"), "200"))
	if w.WriteHeader(status); r.URL.Path == "/value" {
		fmt.Fprint(out, th.value)
	}
	fmt.Fprint(out, query.Get("body"))
}

// next returns what was heard since the last call, and sets the answer at /value.
func (th *theatre) next(value string) (heard []string) {
	th.mu.Lock()
	defer th.mu.Unlock()
	heard, th.heard, th.value = th.heard, nil, value
	return heard
}

func (th *theatre) must(err error) {
	if th.t.Helper(); err != nil {
		th.t.Fatal(err)
	}
}

func (th *theatre) plan() *traffic.Plan {
	plan, err := th.Scenarios(th.t.Context(), 1)
	th.must(err)
	return plan
}

// asChain runs one as run_chain does, with no cookies yet, and returns the first node that failed.
func (th *theatre) asChain(name string) (failed string) {
	ctx := th.t.Context()
	th.Env.State.Created = time.Now()
	trip, err := th.Pipeline.Rehearse(th.Access, stage.Of(th.Access, th.Env))
	th.must(err)
	planner := chain.NewPlan(trip)
	found, err := planner.Files().Find(name)
	th.must(err)
	run, err := planner.Chain(ctx, found, nil)
	th.must(err)
	th.must(planner.Approve(ctx, name))
	result, err := run.Go(ctx)
	if th.must(err); result.OK {
		return ""
	}
	return result.Failures[0].Node
}

// asScenario makes a plan's journey so many times.
func (th *theatre) asScenario(plan *traffic.Plan, name string, count int) *load.Measurements {
	for _, journey := range plan.Journeys {
		if journey.Name == name {
			m, err := th.Send(th.t.Context(), &load.RunRequest{Targets: plan.Targets, Journeys: []load.Journey{journey}, Count: count, Timeout: time.Minute})
			th.must(err)
			return m
		}
	}
	th.t.Fatalf("%s is not in the plan, which leaves out %v and %v", name, plan.Unsendable, plan.Unsafe)
	return nil
}

func whereFailed(m *load.Measurements) string {
	if failures := m.Journeys[0].Failures; len(failures) > 0 {
		return failures[0].Where
	}
	return ""
}
