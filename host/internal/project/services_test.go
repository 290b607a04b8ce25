package project

import (
	"strings"
	"testing"
)

func TestAMistakeInServicesOrEgressIsNamed(t *testing.T) {
	for manifest, want := range map[string]string{
		"services: {a: {command: x, depends_on: [b]}, b: {command: x, depends_on: [a]}}": "leads back to a",
		"services: {a: {command: x, depends_on: [c]}}":                                   `"c", which is not under services`,
		"services: {a: {command: x, port: 1}, b: {command: x, port: 1}}":                 "is also that of a",
		"database: {seed: s.sql}\nservices: {a: {command: x, port: 5432}}":               "is also that of the database",
		"services: {a: {kind: tcp, command: x}}":                                         "needs a port",
		"services: {a: {kind: cron, command: x}}":                                        "schedule must be given for a cron",
		"services: {a: {command: x, health: healthz}}":                                   "starts with a slash",
		"services: {a: {command: x, dir: ../elsewhere}}":                                 "inside the checkout",
		"services: {Build: {command: x}}":                                                "uses itself",
		`services: {a: {command: x, env: {"A=B": c}}}`:                                   "not a name that a variable can have",
		"services: {a: {command: x, port: 1, env: {PORT: 2}}}":                           "is not the service's port",
		"egress: {rules: [{host: localhost, mode: capture}]}":                            "never meets the gateway",
		`egress: {rules: [{host: "*", mode: block}, {host: a.example, mode: allow}]}`:    "never applies",
		"egress:\n  rules:\n    - host: *.a.example":                                     "needs quotes",
		"services: {a: {port: 1}}":                                                       "needs a command, an image or a dockerfile",
		"services: {a: {image: i, privileged: true}}":                                    "services.a.privileged is refused",
		"services: {a: {image: i, files: {/s: /var/run/docker.sock}}}":                   "is a socket",
		"services: {a: {image: i, files: {/k: ~/.ssh}}}":                                 "outside the checkout",
		"services: {a: {dockerfile: ../Dockerfile}}":                                     "inside the checkout",
		"runtime: {ttl: 2h, max_ttl: 1h}":                                                "longer than max_ttl",
		"webhooks: {stripe: {path: /s, secret_env: S}}":                                  "needs a web service",
		`egress: {rules: [{host: "https://a.example/", mode: allow}]}`:                   "must be a name alone",
		"egress: {rules: [{host: 192.0.2.1, mode: allow}]}":                              "raw address",
		"egress: {rules: [{host: a.example, mode: sandbox, credential: sk_test}]}":       "must be a secret",
		`egress: {rules: [{host: "*", mode: sandbox}]}`:                                  "must name the provider",
		"egress: {rules: [{host: a.example, mode: mock}]}":                               "must be given with the mode mock",
		"egress: {rules: [{host: a.example, mode: mock, mock: stripe}]}":                 "must be oidc",
		"egress: {rules: [{host: a.example, mode: capture, upstream: b:1}]}":             "must be allow or sandbox",
	} {
		if _, err := Parse("/project/greenroom.yaml", []byte("name: n\n"+manifest)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, want %q", manifest, err, want)
		}
	}
}

func TestAWebServiceGetsAPortThatNoOtherHas(t *testing.T) {
	p, err := Parse("/project/greenroom.yaml", []byte("name: n\nservices: {a: {command: x}, b: {command: x, port: 8080}, c: {command: x}, d: {kind: Worker, command: x}}"))
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []int{8081, 8080, 8082, 0} {
		if got := p.Services[i].Value; got.Port != want {
			t.Errorf("%s has the port %d, want %d", got.Name, got.Port, want)
		}
	}
}
