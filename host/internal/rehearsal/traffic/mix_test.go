package traffic_test

import (
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/traffic"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

const mixManifest = `name: demo
database: {seed: seed.sql}
services: {web: {command: puppet}, back: {command: puppet}}
providers:
  app: {kind: openapi, source: app.yaml, service: web, auth: users}
  admin: {kind: openapi, source: admin.yaml, service: back, url: "{{back}}/admin"}
auth:
  users: {kind: token, config: {token: "key-{{sender}}"}, senders: {ann: {}, bob: {}}}
`

// A mixer compiles one load block after another for one running environment.
type mixer struct {
	*rig.Project

	host    *workspace.Host
	service *api.Service
}

func (m mixer) subject(t *testing.T, manifest string) *traffic.Subject {
	t.Helper()
	m.Write("greenroom.yaml", manifest)
	ws, err := m.host.Open()
	if err != nil {
		t.Fatal(err)
	}
	access := &workspace.Access{Workspace: ws, Caller: &approval.Caller{Allow: approval.AllowAll}, Audit: &store.Activity{}}
	e, err := environment.Find(t.Context(), access, git.NoBranch)
	if err != nil {
		t.Fatal(err)
	}
	return &traffic.Subject{Access: access, Pipeline: &m.service.Pipeline, Env: e}
}

func mixOf(t *testing.T, s *traffic.Subject, seed int64) *traffic.Plan {
	t.Helper()
	plan, err := s.Mix(t.Context(), seed)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// wireOf writes a request as "target path body credential".
func wireOf(step load.Step, r load.Request) string {
	words := []string{fmt.Sprint(step.Target), r.Path, string(r.Body)}
	for _, header := range r.Headers {
		if header.Name == "Authorization" || header.Name == "X-Shop" {
			words = append(words, strings.TrimPrefix(header.Value, "Bearer "))
		}
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// expectRoutes holds each request of a route, or else why it is not sent, to a pattern. Its groups must be equal.
func expectRoutes(t *testing.T, plan *traffic.Plan, want map[string]string) {
	t.Helper()
	got := map[string][]string{}
	for _, j := range plan.Journeys {
		for _, r := range j.Steps[0].Requests {
			got[j.Name] = append(got[j.Name], wireOf(j.Steps[0], r))
		}
	}
	for kind, omissions := range map[string][]traffic.Omission{"unsafe": plan.Unsafe, "unsendable": plan.Unsendable} {
		for _, o := range omissions {
			got[o.Name] = []string{fmt.Sprintf("%s %.2f: %s", kind, o.Share, o.Why)}
			if whole := fmt.Sprint(o); strings.Contains(whole, "hush") || strings.Contains(whole, "example.com") {
				t.Errorf("a value is in %s", whole)
			}
		}
	}
	if len(got) != len(want) {
		t.Errorf("there are %d routes, want %d: %.2000s", len(got), len(want), fmt.Sprint(got))
	}
	for name, pattern := range want {
		if len(got[name]) == 0 {
			t.Errorf("there is no %s", name)
		}
		for _, request := range got[name] {
			if groups := regexp.MustCompile("^" + pattern + "$").FindStringSubmatch(request); groups == nil || len(groups) == 3 && groups[1] != groups[2] {
				t.Errorf("%s gives %s, want %s", name, request, pattern)
				break
			}
		}
	}
}

func routesBlock(want map[string]string) string {
	block := "load:\n  rate: 100\n  routes:\n    GET /orders/{id}: 2\n"
	for name := range want {
		if name != "GET /orders/{id}" {
			block += fmt.Sprintf("    %q: 1\n", name)
		}
	}
	return block
}

func TestAMix(t *testing.T) {
	p := rig.NewProject(t, mixManifest).Sealed()
	for _, name := range []string{"seed.sql", "app.yaml"} {
		data, err := os.ReadFile(filepath.Join("testdata", "mix", name))
		if err != nil {
			t.Fatal(err)
		}
		p.Write(name, string(data))
	}
	p.Write("admin.yaml", "openapi: 3.0.3\npaths: {/orders: {post: {}}, /totals: {get: {}}}")
	for _, command := range [][]string{{"golden", "refresh"}, {"up"}} {
		if out := p.Run(append(command, "--allow", "all")...); out.Status != 0 {
			t.Fatalf("%s failed: %+v", command, out)
		}
	}
	m := mixer{p, workspace.NewHost(workspace.Options{Dir: p.Dir, Home: filepath.Join(p.Home, "state"), PluginDir: rig.Bin(t), Stderr: io.Discard}), api.New()}
	defer m.host.Close()
	defer m.service.Close()
	t.Run("takes its values from the branch", m.takesValuesFromTheBranch)
	t.Run("sends only what is safe", m.sendsOnlyWhatIsSafe)
	t.Run("follows load.values and load.senders", m.followsValuesAndSenders)
	t.Run("is learned from a log, and is sent", m.isLearned)
	t.Run("has credentials that outlast the run", m.hasCredentialsThatLast)
}

func (m mixer) takesValuesFromTheBranch(t *testing.T) {
	want := map[string]string{
		"GET /orders/{id}":                     `0 /api/orders/\d{5} key-ann`,
		"GET /api/orders/7?tag=a&tag=b%26c":    `0 /api/orders/7\?tag=a&tag=b%26c key-ann`,
		"GET /orders":                          `0 /api/orders\?user_id=[1-9]\d key-ann`,
		"POST /orders":                         `0 /api/orders {"sku":".*","buyer":\d\d,"note":"{{gift}}"} key-ann`,
		"GET /orders/{a}/items/{b}":            `0 /api/orders/\d{5}/items/7 key-ann`,
		"GET /products":                        `0 /api/products\?sort=(?:new|cheap) main key-ann`,
		"GET /products?sort=new&q={sku}":       `0 /api/products\?sort=new&q=[^&]+ main key-ann`,
		"GET /products/{sku}":                  `0 /api/products/(?:hush%201|%7B%7BbaseUrl%7D%7D) key-ann`,
		"GET /users/{id}":                      `0 /api/users/[0-9a-f-]{36} key-ann`,
		"GET /users/{email}/orders/{id}.pdf":   `0 /api/users/u([1-8]\d|90)%40example.com/orders/(\d\d)\d{3}.pdf key-ann`,
		"GET /users/{userId}/categories/{id}":  `0 /api/users/(?:11/categories/hush-a|12/categories/hush-b) key-ann`,
		"GET /api/users/{user}/orders/{id}/go": `0 /api/users/(\d\d)/orders/(\d\d)\d{3}/go key-ann`,
		"GET /":                                `0 /`,
		"GET /totals":                          `1 /admin/totals`,
		"GET /coupons/{code}":                  `unsendable .* a value for {code}`,
		"GET /folders/{id}":                    `unsendable .* would lead to another route.*`,
		"GET /events":                          `unsendable .* it streams .*`,
		"GET /?_method=DELETE":                 `unsendable .* another method`,
	}
	s := m.subject(t, mixManifest+routesBlock(want)+`  safe_routes: ["* /**"]`)
	plan := mixOf(t, s, 1)
	expectRoutes(t, plan, want)
	paths := map[string]bool{}
	for _, r := range plan.Journeys[0].Steps[0].Requests {
		paths[r.Path] = true
	}
	if len(paths) < 40 || len(plan.Targets) != 2 {
		t.Errorf("the orders are %v, and the targets %v", paths, plan.Targets)
	}
	if !reflect.DeepEqual(plan, mixOf(t, s, 1)) || reflect.DeepEqual(plan.Journeys[0], mixOf(t, s, -2).Journeys[0]) {
		t.Error("the seed alone must settle the values")
	}
}

func (m mixer) sendsOnlyWhatIsSafe(t *testing.T) {
	want := map[string]string{
		"GET /orders/{id}": `0 .*`, "POST /api/orders": `0 .*`, "GET /products/{sku}": `0 .*`,
		"DELETE /orders/{id}": `unsafe 0.12.*`, "POST /admin/orders": `unsafe 0.12.*`, "GET /products/export": `unsafe 0.12.*`, "GET /": `unsafe 0.12.*`,
	}
	plan := mixOf(t, m.subject(t, mixManifest+routesBlock(want)+`  safe_routes: ["GET /api/orders/*", "POST /orders", "GET /products/{sku}"]`), 1)
	if expectRoutes(t, plan, want); plan.Rate != 50 {
		t.Errorf("the rate is %v, want half of 100", plan.Rate)
	}
}

func (m mixer) followsValuesAndSenders(t *testing.T) {
	want := map[string]string{
		"GET /orders/{id}":    `0 /api/orders/(?:11\d{3} key-ann|12\d{3} key-bob)`,
		"POST /orders":        `0 /api/orders {"sku":"hush 1","buyer":\d\d,"note":"chosen"} key-(?:ann|bob)`,
		"GET /products/{sku}": `0 /api/products/hush%201 key-(?:ann|bob)`,
		"GET /totals":         `1 /admin/totals`,
		"GET /users/{id}":     `unsendable .* failed with invalid_text_representation`,
		"GET /coupons/{code}": `unsendable .* gave no row .*`,
	}
	expectRoutes(t, mixOf(t, m.subject(t, mixManifest+routesBlock(want)+`  safe_routes: ["* /**"]
  senders: [ann, bob]
  values:
    GET /api/orders/{order}: SELECT CASE buyer WHEN 11 THEN 'ann' ELSE 'bob' END AS sender, id AS n FROM orders WHERE buyer < 13;
    POST /orders: SELECT 'chosen' AS note -- a comment
    sku: SELECT DISTINCT sku FROM orders
    GET /users/{id}: SELECT email::int FROM users
    code: SELECT NULL
`), 1), want)
}

func (m mixer) isLearned(t *testing.T) {
	log := "not a request\n"
	for i, request := range []string{"GET /api/orders/1", "GET /api/orders/2", "GET /api/interests/hush/orders", "DELETE /api/orders/3", "GET /api/orders/4/notes"} {
		log += fmt.Sprintf("192.0.2.1 - - [01/May/2026:10:00:0%d +0000] \"%s HTTP/1.1\" 200 1\n", i/2, request)
	}
	m.Write("access.log", log)
	s := m.subject(t, mixManifest+`load: {traffic: access.log, safe_routes: ["GET /api/orders/**"]}`)
	plan := mixOf(t, s, 1)
	expectRoutes(t, plan, map[string]string{
		"GET /api/orders/{id}": `0 /api/orders/\d{5} key-ann`, "GET /api/orders/{id}/notes": `0 /api/orders/\d{5}/notes key-ann`,
		"DELETE /api/orders/{id}": `unsafe 0.20.*`, "GET /api/interests/{value}/orders": `unsafe 0.20.*`,
	})
	if fmt.Sprintf("%.2f", plan.Rate) != "1.50" || plan.Learned.FirstUnreadable != 1 {
		t.Errorf("the rate is %v, from %+v", plan.Rate, plan.Learned)
	}
	sent, err := s.Send(t.Context(), &load.RunRequest{Targets: plan.Targets, Journeys: plan.Journeys, Count: 3, Concurrency: 1, Timeout: time.Minute})
	if err != nil || sent.Total.Count != 6 || sent.Total.Errors != 0 {
		t.Fatalf("%+v, %v", sent, err)
	}
	if heard := rig.Ask(t, "http://"+plan.Targets[0].Address, "heard", ""); strings.Count(heard, "Bearer key-ann") != 6 {
		t.Errorf("the application heard more or less than the plan:\n%s", heard)
	}
}

func (m mixer) hasCredentialsThatLast(t *testing.T) {
	// The puppet answers with the body that a query has.
	login := "http://localhost:8080/api/token?body=" + url.QueryEscape(`{"access_token": "short-lived", "token_type": "bearer", "expires_in": 300}`)
	manifest, _, _ := strings.Cut(mixManifest, "kind: token")
	manifest += "kind: oauth2, config: {grant: client_credentials, client_id: app, token_url: '" + login + "'}}\n"
	s := m.subject(t, manifest+routesBlock(nil)+`  safe_routes: ["GET /**"]`)
	expectRoutes(t, mixOf(t, s, 1), map[string]string{"GET /orders/{id}": `0 /api/orders/\d+ short-lived`})
	s.Duration = 10 * time.Minute
	expectRoutes(t, mixOf(t, s, 1), map[string]string{"GET /orders/{id}": `unsendable .* from users would expire before a run of 10m0s .*`})
}
