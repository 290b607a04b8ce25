package mock

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/golang-jwt/jwt/v5"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func TestTheFirstReplyThatFitsWins(t *testing.T) {
	api := client{t, must(New("api.example", runtime.Mock{Replies: []runtime.Reply{
		{Method: "post", Path: "/rates/*", Status: 429, Headers: map[string]string{"retry-after": "3"}, Body: json.RawMessage(`{"slow":true}`)},
		{Path: "/rates/**", Body: json.RawMessage(`"1.10\n"`)},
	}}))}
	if r := api.do("POST /rates/eur", "").status(429).is("slow", "true"); r.Header().Get("Retry-After") != "3" {
		t.Errorf("got %v", r.Header())
	}
	if r := api.do("GET /rates/eur/usd", "").status(200); r.Body.String() != "1.10\n" {
		t.Errorf("got %q", r.Body)
	}
	if api.do("GET /other", "").status(404).known {
		t.Error("a request with no reply is known")
	}
	if _, err := api.Mint(nil); err == nil {
		t.Error("a mock that is no identity provider minted a token")
	}
}

func providerAt(t *testing.T, host, issuer string) client {
	t.Helper()
	return client{t, must(New(host, runtime.Mock{OIDC: &runtime.OIDC{Issuer: issuer}}))}
}

func (c client) mint(claims string) string { return must(c.Mint(json.RawMessage(claims))).Token }

func TestDiscoveryAndTokensAgreeOnTheIssuer(t *testing.T) {
	const discovery = "/.well-known/openid-configuration"
	for _, tt := range []struct{ host, given, first, want string }{
		{"shop.eu.auth0.com", "", discovery, "https://shop.eu.auth0.com/"},
		{"login.shop.example", "", discovery, "https://login.shop.example"},
		{"login.shop.example", "https://login.shop.example/", "/other" + discovery, "https://login.shop.example/"},
		{"dev-1.okta.com", "", "/oauth2/default/v1/keys", "https://dev-1.okta.com/oauth2/default"},
		{"sso.example", "", "/realms/Shop/protocol/openid-connect/certs", "https://sso.example/realms/Shop"},
		{"sso.example", "", "/.well-known/oauth-authorization-server/tenant", "https://sso.example/tenant"},
		{"cognito-idp.eu-west-1.amazonaws.com", "", "/eu-west-1_aB/.well-known/jwks.json", "https://cognito-idp.eu-west-1.amazonaws.com/eu-west-1_aB"},
	} {
		p := providerAt(t, tt.host, tt.given)
		p.do("GET "+tt.first, "").status(200)
		p.do("GET "+discovery, "").is("issuer", tt.want)
		p.do("POST /oauth/introspect", "token="+p.mint(`{}`)).is("iss", tt.want)
	}
}

func TestAPatternIsNoIssuer(t *testing.T) {
	if _, err := New("*.auth0.com", runtime.Mock{OIDC: &runtime.OIDC{}}); err == nil || !strings.Contains(err.Error(), "issuer: URL") {
		t.Errorf("with no issuer: %v", err)
	}
	const issuer = "https://shop.auth0.com/"
	providerAt(t, "*.auth0.com", issuer).do("GET /.well-known/openid-configuration", "").is("issuer", issuer)
}

func TestKeysTokensAndUserInfo(t *testing.T) {
	p := providerAt(t, "www.googleapis.com", "")
	token := p.mint(`{"sub": "alice", "aud": "shop-1", "account": 9007199254740993}`)
	_, err := jwt.Parse(token, func(token *jwt.Token) (any, error) {
		certificates := p.do("GET /robot/v1/metadata/x509/securetoken@system.gserviceaccount.com", "")
		return jwt.ParseRSAPublicKeyFromPEM([]byte(certificates.get(token.Header["kid"].(string))))
	}, jwt.WithIssuer("https://securetoken.google.com/shop-1"), jwt.WithExpirationRequired())
	if err != nil {
		t.Error(err)
	}
	for _, path := range []string{"/v1/jwks", "/oauth2/v3/certs", "/tenant/discovery/v2.0/keys", "/application/o/shop/jwks/"} {
		p.do("GET "+path, "").is("keys.0.alg", "RS256")
	}
	p.do("GET /userinfo", "", "Authorization", "Bearer "+token).is("sub", "alice", "account", "9007199254740993", "exp", "null")
	p.do("GET /userinfo", "", "Authorization", "Bearer "+p.mint(`{"exp": 1}`)).status(401)
	p.do("POST /introspect", "token="+token[:strings.LastIndex(token, ".")+1]).is("", `{"active":false}`)

	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("worker:any"))
	for _, granted := range []response{
		p.do("POST /oauth2/token", "grant_type=client_credentials&scope=read", "Authorization", basic),
		p.do("POST /oauth/token", `{"grant_type": "client_credentials", "client_id": "worker", "scope": "read"}`),
	} {
		p.do("POST /introspect", "token="+granted.get("access_token")).is("active", "true", "sub", "worker", "scope", "read")
	}
	p.do("POST /token", "grant_type=client_credentials").status(401)
	if p.do("POST /token", "grant_type=password").status(400).known || p.do("GET /authorize", "").status(404).known {
		t.Error("a login is known")
	}
	for _, claims := range []string{`[]`, `null`, `{"exp": "soon"}`} {
		if _, err := p.Mint(json.RawMessage(claims)); err == nil {
			t.Errorf("minted %s", claims)
		}
	}
}
