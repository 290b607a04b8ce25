//go:build acceptance

package mock

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func node(t *testing.T, script string, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "node", append([]string{"../../../../acceptance/" + script}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func TestStripesOwnClientWorksAgainstItsSpec(t *testing.T) {
	stripe := mockOf(t, catalogOf(t, corpusSpec(t, "stripe-2023.yaml.gz")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { stripe.Answer(w, r) }))
	defer server.Close()
	node(t, "mock-stripe.js", server.URL)
}

func TestRealVerifiersAcceptTheTokens(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	issuer := "http://" + server.Listener.Addr().String() + "/"
	provider := must(New("id.example", runtime.Mock{OIDC: &runtime.OIDC{Issuer: issuer}}))
	stranger := must(New("id.example", runtime.Mock{OIDC: &runtime.OIDC{Issuer: issuer}}))
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { provider.Answer(w, r) })
	server.Start()
	defer server.Close()
	claims := json.RawMessage(`{"sub": "auth0|alice", "aud": "https://api.shop.example", "scope": "read:orders"}`)
	node(t, "mock-oidc.js", issuer, must(provider.Mint(claims)).Token, must(stranger.Mint(claims)).Token)
}

func TestAnswersConformToLargeSpecs(t *testing.T) {
	conform(t, map[string]int{"authentik.yml.gz": 2, "digitalocean.tar.gz": 0, "github.json.gz": 9, "kubernetes.json.gz": 0, "stripe-old.yaml.gz": 0})
}
