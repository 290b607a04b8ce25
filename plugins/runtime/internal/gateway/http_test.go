package gateway

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func TestEachModeAnswersOverHTTP1AndHTTP2(t *testing.T) {
	r := newRig(t, outside(t, "allowed.test", runtime.Allow, tell),
		runtime.Rule{Host: "api.resend.com", Mode: runtime.Capture},
		runtime.Rule{Host: "mock.test", Mode: runtime.Mocked, Mock: runtime.Mock{Replies: []runtime.Reply{{Path: "/a", Status: 201, Body: []byte(`"canned"`)}}}},
		runtime.Rule{Host: "no.test", Mode: runtime.Block})
	for _, http2 := range []bool{false, true} {
		transport := r.transport(http2)
		for _, c := range []struct{ url, body, logged string }{
			{"https://allowed.test/a%2Fb?x=1;y", "allowed.test /a%2Fb?x=1;y", "https allowed.test:443 POST /a%2Fb allow #1 200"},
			{"https://api.resend.com/emails", `"id"`, "https api.resend.com:443 POST /emails capture #2 200"},
			{"https://mock.test:8444/a", "canned", "https mock.test:8444 POST /a mock #3 201"},
			{"http://mock.test/b", "", "http mock.test:80 POST /b mock #3 no_answer 404"},
			{"https://no.test/", "egress rule 4 blocks it", "https no.test:443 POST / block #4 403"},
			{"https://other.test/?key=k", "{host: other.test, mode: allow}", "https other.test:443 POST / block #0 default 403"},
			{"https://hooks.slack.com/services/T0/B0/secret", "no egress rule", "https hooks.slack.com:443 POST /services/**** block #0 default 403"},
			{"https://192.0.2.7/", "raw_address", "https 192.0.2.7:443 POST / block #0 raw_address 403"},
		} {
			letter := strings.NewReader(`{"from":"a@shop.test","to":"b@shop.test","subject":"s","text":"t"}`)
			got := send(transport, request(http.MethodPost, c.url, letter, "Content-Type: application/json", "Authorization: Bearer re_1"))
			if !strings.Contains(got.body, c.body) || got.status == http.StatusForbidden && !json.Valid([]byte(got.body)) {
				t.Errorf("%s: %s", c.url, got.body)
			}
			r.logged(c.logged)
		}
	}
}

func TestAClientThatSendsAllBeforeItReadsGetsItsRefusal(t *testing.T) {
	const size = 8 << 20
	conn := newRig(t).dial("blocked.test:80")
	if _, err := fmt.Fprintf(conn, "PUT / HTTP/1.1\r\nHost: blocked.test\r\nContent-Length: %d\r\n\r\n%s", size, make([]byte, size)); err != nil {
		t.Fatal(err)
	}
	if got := raw(conn, ""); got.status != http.StatusForbidden {
		t.Errorf("got %+v", got)
	}
}

func TestARequestIsJudgedByWhereItWouldGo(t *testing.T) {
	r := newRig(t, outside(t, "allowed.test", runtime.Allow, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.TLS.ServerName, " ", r.Host, r.Header.Get("X-Forwarded-Host"), r.Header.Get("X-Original-Url"), r.Header.Get("Upgrade"))
	}))
	const passed = "https allowed.test:443 GET / allow #1 200"
	for _, c := range []struct{ address, sni, request, logged string }{
		{"allowed.test:443", "allowed.test", "GET / HTTP/1.1\r\nHost: evil.test", "https evil.test:443 GET / block #0 default 403"},
		{"allowed.test:443", "evil.test", "GET / HTTP/1.0", "https evil.test:443 GET / block #0 default 403"},
		{"allowed.test:443", "allowed.test", "GET https://evil.test/ HTTP/1.1\r\nHost: allowed.test", "https evil.test:443 GET / block #0 default 403"},
		{"allowed.test:443", "allowed.test", "GET / HTTP/1.1\r\nHost: 0xc0000207", "https 0xc0000207:443 GET / block #0 raw_address 403"},
		{"192.0.2.7:443", "allowed.test", "GET / HTTP/1.1\r\nHost: allowed.test", "https 192.0.2.7:443 GET / block #0 raw_address 403"},
		{"allowed.test:443", "allowed.test", "\r\n\r\nget  /  http/1.1\r\nHost: evil.test", "tls allowed.test:443 block #1 not_http 0"},
		{"evil.test:443", "evil.test", "GET / HTTP/1.1\r\nHost: Allowed.Test.:8", passed},
		{"allowed.test:443", "allowed.test", "GET / HTTP/1.1\r\nHost: allowed.test\r\nX-Forwarded-Host: a\r\nX-Original-URL: /b\r\nConnection: Upgrade\r\nUpgrade: h2c", passed},
	} {
		got := raw(r.dialTLS(c.address, c.sni), c.request+"\r\n\r\n")
		r.logged(c.logged)
		if c.logged == passed && got.body != "allowed.test allowed.test" {
			t.Errorf("%q reached %q", c.request, got.body)
		}
	}
}

func TestAProgramsOwnProxyIsNoWayRound(t *testing.T) {
	plain := httptest.NewServer(http.HandlerFunc(tell))
	defer plain.Close()
	r := newRig(t, outside(t, "allowed.test", runtime.Allow, tell),
		runtime.Rule{Host: "plain.test", Mode: runtime.Allow, Upstream: plain.URL},
		runtime.Rule{Host: "proxy.test", Mode: runtime.Allow, Upstream: serveEach(listen(t), func(net.Conn) { t.Error("the proxy was contacted") })})
	for _, proxy := range []string{"http://proxy.test:3128", "https://proxy.test:3129"} {
		transport := r.transport(false)
		transport.Proxy = http.ProxyURL(must(url.Parse(proxy)))
		for url, want := range map[string]string{
			"https://allowed.test/a": "https allowed.test:443 GET /a allow #1 200",
			"http://plain.test:81/a": "http plain.test:81 GET /a allow #2 200",
			"https://evil.test/a":    "https evil.test:443 GET /a block #0 default 403",
			"http://evil.test/a":     "http evil.test:80 GET /a block #0 default 403",
		} {
			send(transport, request(http.MethodGet, url, nil))
			r.logged(want)
		}
	}
	raw(r.dial("proxy.test:3128"), "CONNECT 192.0.2.7:22 HTTP/1.1\r\nHost: proxy.test\r\n\r\n")
	r.logged("http 192.0.2.7:22 CONNECT / block #0 raw_address 403")
	conn := r.dial("proxy.test:3128")
	fmt.Fprint(conn, "CONNECT evil.test:6379 HTTP/1.1\r\nHost: proxy.test\r\n\r\nPING\r\n")
	_, _ = io.ReadAll(conn)
	r.logged("tcp evil.test:6379 block #0 default 0")
}

func duplex(w http.ResponseWriter, r *http.Request) {
	control := http.NewResponseController(w)
	_ = control.EnableFullDuplex()
	for lines := bufio.NewScanner(r.Body); lines.Scan(); {
		fmt.Fprintln(w, r.Proto, lines.Text())
		_ = control.Flush()
	}
	w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
}

func TestBodiesStreamBothWaysWithTrailers(t *testing.T) {
	h2c := httptest.NewUnstartedServer(http.HandlerFunc(duplex))
	h2c.Config.Protocols = new(http.Protocols)
	h2c.Config.Protocols.SetUnencryptedHTTP2(true)
	h2c.Start()
	defer h2c.Close()
	r := newRig(t, outside(t, "tls.test", runtime.Allow, duplex), runtime.Rule{Host: "h2c.test", Mode: runtime.Allow, Upstream: h2c.URL})
	inClear := r.transport(true)
	inClear.Protocols = h2c.Config.Protocols
	for url, transport := range map[string]*http.Transport{
		"https://tls.test/1": r.transport(false), "https://tls.test/2": r.transport(true),
		"https://h2c.test/": r.transport(true), "http://h2c.test/": inClear,
	} {
		body, more := io.Pipe()
		go fmt.Fprintln(more, "one")
		res := must(transport.RoundTrip(request(http.MethodPost, url, body, "Content-Type: application/grpc", "Te: trailers"))) //nolint:bodyclose // read does
		first := line(res.Body)
		fmt.Fprintln(more, "two")
		more.Close()
		if got := read(res, nil); first+got.body != "HTTP/2.0 one\nHTTP/2.0 two\n" || got.trailer.Get("Grpc-Status") != "0" {
			t.Errorf("%s: %q, then %+v", url, first, got)
		}
	}
}

// socket upgrades, sends the request's Authorization, and then echoes.
func socket(w http.ResponseWriter, r *http.Request) {
	conn, _, _ := http.NewResponseController(w).Hijack()
	defer conn.Close()
	fmt.Fprintf(conn, "HTTP/1.1 101 %[1]s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n%[1]s\n", r.Header.Get("Authorization"))
	echo(conn)
}

func TestWebSocketsPassUntilTheirRuleGoes(t *testing.T) {
	sandbox := outside(t, "sandbox.test", runtime.Sandbox, socket)
	sandbox.Credential = "sk_test_123"
	r := newRig(t, outside(t, "allowed.test", runtime.Allow, socket), sandbox)
	var open []io.Reader
	for host, want := range map[string]string{"allowed.test": "Bearer own\n", "sandbox.test": "Bearer ***********\n"} {
		res := must(r.transport(false).RoundTrip(request(http.MethodGet, "https://"+host, nil, "Connection: Upgrade", "Upgrade: websocket", "Authorization: Bearer own"))) //nolint:bodyclose // on the next line
		defer res.Body.Close()
		greeting := line(res.Body)
		fmt.Fprintln(res.Body.(io.Writer), "ping")
		if back := line(res.Body); greeting != want || back != "ping\n" || strings.Contains(res.Status, "sk_") || !strings.HasSuffix(r.last(), " 101") {
			t.Errorf("%s: %s, %q, %q; logged %s", host, res.Status, greeting, back, r.last())
		}
		open = append(open, res.Body)
	}
	if err := r.SetEgress(runtime.Egress{}); err != nil {
		t.Fatal(err)
	}
	for _, conn := range open {
		if _, err := io.ReadAll(conn); err != nil {
			t.Errorf("the socket did not end: %v", err)
		}
	}
}

func TestCertificatesAreCheckedOnBothSides(t *testing.T) {
	rule := outside(t, "allowed.test", runtime.Allow, tell)
	rule.CA = nil
	r := newRig(t, rule)
	if got := r.get("https://allowed.test/"); !strings.Contains(got.body, "unknown authority") {
		t.Errorf("an unknown upstream gave %s", got.body)
	}
	r.logged("https allowed.test:443 GET / block #1 unreachable 502")

	conn := r.dialTLS("allowed.test:443", "allowed.test")
	if err := conn.HandshakeContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	// What OpenSSL's X509_V_FLAG_X509_STRICT asks for, as Python does since 3.13.
	chain := conn.ConnectionState().VerifiedChains[0]
	if leaf, ca := chain[0], chain[1]; len(leaf.AuthorityKeyId) == 0 || len(ca.SubjectKeyId) == 0 || ca.KeyUsage == 0 || len(leaf.DNSNames) == 0 {
		t.Errorf("a strict client would refuse %+v", chain)
	}

	r.trust = newRig(t).trust
	if r.dialTLS("allowed.test:443", "allowed.test").HandshakeContext(t.Context()) == nil {
		t.Error("two environments share an authority")
	}
	eventually(t, "the refusal", func() bool { return r.last() == "tls allowed.test:443 block #1 certificate_refused 0" })
}

func TestOnlyANameSpelledOutMayBePrivate(t *testing.T) {
	local := httptest.NewServer(http.HandlerFunc(tell))
	defer local.Close()
	port := must(url.Parse(local.URL)).Port()
	r := newRig(t)
	if err := r.SetEgress(runtime.Egress{Default: runtime.Allow, Rules: []runtime.Rule{{Host: "exact.test", Mode: runtime.Allow}, {Host: "*.wild.test", Mode: runtime.Allow}}}); err != nil {
		t.Fatal(err)
	}
	for host, want := range map[string]string{"exact.test": "allow #1 200", "a.wild.test": "block #2 private_address 403", "any.test": "block #0 private_address 403"} {
		r.get("http://" + host + ":" + port)
		r.logged(fmt.Sprintf("http %s:%s GET / %s", host, port, want))
	}
	conn := r.dial("any.test:" + port)
	fmt.Fprint(conn, "PING\r\n")
	line(conn)
	r.logged("tcp any.test:" + port + " block #0 private_address 0")
}

func TestTheUsersProxyIsUsed(t *testing.T) {
	rule := outside(t, "allowed.test", runtime.Allow, tell)
	asked := make(chan string, 9)
	proxy := serveEach(listen(t), func(conn net.Conn) {
		req := must(http.ReadRequest(bufio.NewReader(conn)))
		asked <- req.Method + " " + req.RequestURI + " " + req.Header.Get("Proxy-Authorization")
		fmt.Fprint(conn, "HTTP/1.0 200 OK\r\n\r\n")
		if req.Method == http.MethodConnect {
			server := must(new(net.Dialer).DialContext(t.Context(), "tcp", rule.Upstream))
			defer server.Close()
			go io.Copy(conn, server) //nolint:errcheck // the client sees a failure
			_, _ = io.Copy(server, conn)
		}
	})
	r := newRig(t, runtime.Rule{Host: "allowed.test", Mode: runtime.Allow, CA: rule.CA}, runtime.Rule{Host: "*", Mode: runtime.Allow})
	t.Setenv("HTTPS_PROXY", "http://me:pw@"+proxy)
	t.Setenv("HTTP_PROXY", "me:pw@"+proxy)
	t.Setenv("NO_PROXY", "unrelated.test")
	r.network.proxy = newNetwork().proxy
	for url, want := range map[string]string{"https://allowed.test/a": "CONNECT allowed.test:443", "http://allowed.test/a": "GET http://allowed.test/a"} {
		if got := r.get(url); got.status != http.StatusOK {
			t.Fatalf("%s: %s", url, got.body)
		}
		if got := <-asked; got != want+" Basic bWU6cHc=" {
			t.Errorf("the proxy was asked %q", got)
		}
		r.get(strings.Replace(url, "allowed", "inner", 1))
		if !strings.Contains(r.last(), "private_address") || len(asked) > 0 {
			t.Errorf("a private name went to the proxy: %s", r.last())
		}
	}
}

func TestSetEgressKeepsAnUnchangedMock(t *testing.T) {
	identity := runtime.Rule{Host: "id.test", Mode: runtime.Mocked, Mock: runtime.Mock{OIDC: &runtime.OIDC{}}}
	r := newRig(t, identity)
	keys := func() string {
		var discovery struct {
			Keys string `json:"jwks_uri"`
		}
		_ = json.Unmarshal([]byte(r.get("https://id.test/.well-known/openid-configuration").body), &discovery)
		return r.get(discovery.Keys).body
	}
	before := keys()
	if err := r.SetEgress(runtime.Egress{Rules: []runtime.Rule{{Host: "new.test", Mode: runtime.Block}, identity}}); err != nil || keys() != before {
		t.Errorf("the keys changed: %v", err)
	}
	for _, bad := range []runtime.Rule{
		{Mode: runtime.Allow, Upstream: "no-port.test"},
		{Mode: runtime.Allow, Upstream: "https://a.test/v1"},
		{Mode: runtime.Allow, CA: []byte("text")},
		{Mode: runtime.Sandbox, Credential: "top\nsecret"},
		{Mode: runtime.Sandbox, Header: "a b"},
		{Mode: "pass"},
	} {
		if err := r.SetEgress(runtime.Egress{Rules: []runtime.Rule{bad}}); err == nil || !strings.Contains(err.Error(), "egress rule 1") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v gave %v", bad, err)
		}
	}
	for rule, mints := range map[int]bool{-1: false, 0: false, 1: true, 2: false} {
		if _, err := r.Mint(&runtime.MintRequest{Rule: rule, Claims: []byte(`{"sub":"a"}`)}); (err == nil) != mints {
			t.Errorf("Mint with rule %d: %v", rule, err)
		}
	}
}
