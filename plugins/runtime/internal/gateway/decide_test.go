package gateway

import (
	"math/rand/v2"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

var sample = runtime.Egress{Rules: []runtime.Rule{
	{Host: "open.test", Paths: []string{"/admin/**", "/exact"}, Mode: runtime.Block},
	{Host: "open.test", Methods: []string{"DELETE"}, Mode: runtime.Block},
	{Host: "open.test", Paths: []string{"/pay/**"}, Mode: runtime.Sandbox, Credential: "k"},
	{Host: "open.test", Mode: runtime.Allow},
	{Host: "shut.test", Methods: []string{"GET"}, Paths: []string{"/public/**", "/a b"}, Mode: runtime.Allow},
	{Host: "*.mail.test", Port: 587, Mode: runtime.Capture},
	{Host: "nokey.test", Mode: runtime.Sandbox},
	{Host: "cache.test", Mode: runtime.Allow},
}}

func TestDecide(t *testing.T) {
	for probe, want := range map[string]string{
		"GET https://OPEN.test./":                                     "allow #4",
		"GET https://open.test/administer":                            "allow #4",
		"GET https://open.test/Admin":                                 "block #1",
		"GET https://open.test/exact/":                                "block #1",
		"GET https://open.test/%65xact;v=1":                           "block #1",
		"GET https://open.test/exact%00.png":                          "block #1",
		"GET https://open.test//admin/x":                              "block #1",
		"GET https://open.test/x/..%2fadmin":                          "block #1",
		"GET https://open.test/x/%252e%252e/admin":                    "block #1",
		"GET https://open.test/x/..;/admin":                           "block #1",
		"GET https://open.test/x%5c..%5cadmin":                        "block #1",
		"GET https://open.test/admin/../x":                            "block #1",
		"GET https://open.test/" + strings.Repeat("a", maxPathLength): "block #1",
		"delete https://open.test/x":                                  "block #2",
		"POST https://open.test/x?_method=delete":                     "block #2",
		"POST https://open.test/pay/1":                                "sandbox #3",
		"POST http://open.test/pay/1":                                 "block #3 no_credential",
		"POST https://open.test/PAY/1":                                "block #3 ambiguous",
		"POST https://open.test/pay/../x":                             "block #3 ambiguous",
		"GET https://shut.test/public/a%2Fb//c":                       "allow #5",
		"GET https://shut.test/a%20b":                                 "allow #5",
		"GET https://shut.test/Public/a":                              "block #0 default",
		"GET https://shut.test/public%2Fa":                            "block #0 default",
		"GET https://shut.test/public/%2e%2e/x":                       "block #0 default",
		"GET https://shut.test/x/../public/a":                         "block #0 default",
		"GET https://shut.test/public/a?_method=PUT":                  "block #0 default",
		"POST https://shut.test/public/a":                             "block #0 default",
		"GET https://nokey.test":                                      "block #7 no_credential",
		"GET http://[2001:db8::1]/":                                   "block #0 raw_address",
		"GET http://192.0.519/":                                       "block #0 raw_address",
		" smtp://a.mail.test:587":                                     "capture #6",
		" smtp://a.mail.test":                                         "block #0 default",
		" tcp://a.mail.test:587":                                      "block #6 not_http",
		" tcp://open.test:80":                                         "block #1 not_http",
		" tcp://nokey.test:80":                                        "block #7 not_http",
		" redis://cache.test:6379":                                    "allow #8",
		" udp://cache.test:53":                                        "block #0 udp",
	} {
		method, url, _ := strings.Cut(probe, " ")
		got := must(Decide(&runtime.DecideRequest{Egress: sample, Probes: []runtime.Probe{{Method: method, URL: url}}})).Decisions[0]
		if !strings.HasSuffix(describe(got), " "+want+" 0") {
			t.Errorf("%.80s: %.120s, want %s", probe, describe(got), want)
		}
	}
	for _, bad := range []string{"", "api.test/x", "tcp://cache.test", "https://a.test:70000", "http://a b"} {
		if _, err := Decide(&runtime.DecideRequest{Probes: []runtime.Probe{{URL: bad}}}); err == nil {
			t.Errorf("%q was decided", bad)
		}
	}
	r := request(http.MethodPost, "https://open.test/x", nil, "X-HTTP-Method-Override: DELETE")
	if v := newPolicy(sample).request(newTarget("open.test", 443), true, newQuestion(r)); v.mode != runtime.Block {
		t.Errorf("an overridden method got %s", v.mode)
	}
}

// checkPath holds the policy against servers that are modelled with other code than its own.
func checkPath(t *testing.T, target string) (allowed bool) {
	t.Helper()
	u, err := url.ParseRequestURI(target)
	if err != nil || u.Scheme != "" || target == "*" {
		return false
	}
	p, q := newPolicy(sample), newQuestion(&http.Request{Method: http.MethodGet, URL: u})
	passes := func(host string) bool { return p.request(newTarget(host, 443), true, q).mode == runtime.Allow }
	twice, err := url.PathUnescape(u.Path)
	if err != nil {
		twice = u.Path
	}
	resolved := new(url.URL).ResolveReference(&url.URL{Path: u.Path}).Path
	for _, served := range []string{u.Path, path.Clean(u.Path), path.Clean(u.EscapedPath()), path.Clean(twice), path.Clean(strings.ReplaceAll(u.Path, `\`, "/")), resolved} {
		folded := strings.ToLower(served) + "/"
		if passes("open.test") && (strings.HasPrefix(folded, "/admin/") || strings.HasPrefix(folded, "/pay/")) {
			t.Fatalf("%s is allowed, and served as %s", target, served)
		}
		if plain := unescape(served, "/") + "/"; passes("shut.test") && !strings.HasPrefix(plain, "/public/") && plain != "/a b/" {
			t.Fatalf("%s is allowed, and served as %s", target, served)
		}
	}
	return passes("shut.test")
}

func TestNoSpellingOfAPathGetsPastARule(t *testing.T) {
	random, allowed := rand.New(rand.NewPCG(8, 8)), 0
	segments := []string{"admin", "ADMIN", "%61dmin", "pay", "public", "public", "x", "", ".", "..", "%2e%2E", "%252e.", "..;"}
	separators := []string{"/", "/", "/", "%2f", `\`, "%252F"}
	for range 3000 {
		target := "/" + segments[random.IntN(len(segments))]
		for range random.IntN(5) {
			target += separators[random.IntN(len(separators))] + segments[random.IntN(len(segments))]
		}
		if checkPath(t, target) {
			allowed++
		}
	}
	if allowed < 100 {
		t.Errorf("only %d paths were allowed", allowed)
	}
}

func FuzzPath(f *testing.F) {
	f.Add("/public/%2e%2e/admin")
	f.Fuzz(func(t *testing.T, target string) { checkPath(t, target) })
}

func TestPrivateAddresses(t *testing.T) {
	for want, addresses := range map[bool]string{
		true:  "127.0.0.2 0.0.0.0 0.1.2.3 10.1.2.3 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1%eth0 fd00::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::7f00:1 2002:a00:1::",
		false: "203.0.113.9 172.32.0.1 2001:db8::9 64:ff9b::cb00:7109",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPrivate(netip.MustParseAddr(address)) != want {
				t.Errorf("isPrivate(%s) = %v", address, !want)
			}
		}
	}
}
