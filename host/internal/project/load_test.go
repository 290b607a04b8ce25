package project

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAMistakeInLoadIsNamedWithItsLine(t *testing.T) {
	const head = "name: n\nservices: {a: {command: x}}\nauth: {users: {kind: token, senders: {ann: {}}}}\nload:\n  scale: 1\n  "
	route := func(name string) string { return "routes: {\"" + name + "\": 1}\n  rate: 1" }
	for block, want := range map[string]string{
		route("/orders"):                                         "must be a method and a path",
		route("FETCH /orders"):                                   "must start with an HTTP method",
		route("GET http://a.example/"):                           "must be a method and a path",
		route("GET /orders/:id"):                                 "write a value as {name}",
		route("GET /orders/{id"):                                 "stray brace",
		route("GET /orders/{{id}}"):                              "stray brace",
		route("GET /a/../b"):                                     "dot segment",
		route("GET /a?q=100%"):                                   "query that cannot be read",
		route("GET /orders/*"):                                   "is for safe_routes",
		`routes: {"GET /a": 0}` + "\n  rate: 1":                  "weight above 0",
		`routes: {"GET /{a}": 1, "get /{b}": 1}` + "\n  rate: 1": "the same route as GET /{a}",
		`routes: {"GET /a": 1}`:                                  "needs a rate",
		"traffic: a.log\n  " + route("GET /a"):                   "cannot be given with routes",
		"traffic: ../a.log":                                      "inside the checkout",
		"duration: 11m":                                          "from 1s to 10m",
		"thresholds: {p95: 10s}":                                 "less than timeout",
		"senders: [bob]":                                         "there are: anonymous, ann",
		`safe_routes: ["GET /a/**/b"]`:                           "** only as the last",
		`safe_routes: ["GET /a*"]`:                               "whole segment",
		`safe_routes: ["GET /a?b=1"]`:                            "no query",
		`values: {"/a/{id}": SELECT 1}`:                          "not a parameter's name",
		`values: {id: SELECT 1}`:                                 "have a database",
	} {
		_, err := Parse("/project/greenroom.yaml", []byte(head+block))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "greenroom.yaml:6: load.") {
			t.Errorf("%s\ngives %v, want %q", block, err, want)
		}
	}
	if _, err := Parse("/project/greenroom.yaml", []byte("name: n\nload: {rate: 1}")); err == nil || !strings.Contains(err.Error(), ":2: load needs a web service") {
		t.Errorf("with no services: %v", err)
	}
}

func TestOnlyWhatSafeRoutesNamesIsSafe(t *testing.T) {
	l := &LoadTest{SafeRoutes: []string{"get /products", "* /orders/**", "GET /users/{id}", "PUT /carts/*/items", "GET /files/{name}.pdf"}}
	for want, routes := range map[bool][]string{
		true: {"GET /products", "GET /products/?page=2", "DELETE /orders", "POST /orders/{id}/pay", "GET /users/{userId}", "GET /users/a%20b", "GET /users/50%25", "PUT /carts/1/items", "GET /files/a.b.pdf"},
		false: {
			"POST /products", "GET /products/1", "GET /Products", "GET /ordersx", "GET /users", "GET /users/1/keys", "PUT /carts//items", "GET /files/a.txt", "GET /{any}", "GET products",
			"GET /orders/../admin", "GET /orders/%2e%2E/admin", "GET /orders/..;/admin", "GET /users/a%2Fb", "GET /users/a%252Fb", "GET /users/a%5Cb", "GET /users/.", "GET /users/a%00",
		},
	} {
		for _, route := range routes {
			if method, path, _ := strings.Cut(route, " "); l.IsSafe(method, path) != want {
				t.Errorf("%s: want %v", route, want)
			}
		}
	}
	if l.IsSafeAt("GET", "/users/export", "/users/export") || !l.IsSafeAt("GET", "/users/7", "/users/{userId}") || (*LoadTest)(nil).IsSafe("GET", "/") {
		t.Error("a parameter must name only a parameter of the spec's, and no block nothing")
	}
}

func TestASafePathStaysWhereItIsHoweverItIsDecoded(t *testing.T) {
	l := &LoadTest{SafeRoutes: []string{"GET /orders/{id}"}}
	pieces := rapid.SampledFrom([]string{"a", ".", "/", "%", "%25", "%2F", "2F", "%2e", "2e", ";"})
	rapid.Check(t, func(t *rapid.T) {
		sent := "/orders/" + strings.Join(rapid.SliceOfN(pieces, 0, 5).Draw(t, "value"), "")
		for seen, err := sent, error(nil); l.IsSafe("GET", sent) && err == nil; {
			if path.Dir(path.Clean(seen)) != "/orders" {
				t.Fatalf("%s is safe, and can be read as %s", sent, seen)
			}
			if !strings.Contains(seen, "%") {
				break
			}
			seen, err = url.PathUnescape(seen)
		}
	})
}
