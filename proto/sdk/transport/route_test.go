package transport

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

func TestRoutesAreTheOnlyWay(t *testing.T) {
	outside := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a server that no route leads to was reached") })
	service := strings.TrimPrefix(serve(t, func(w http.ResponseWriter, r *http.Request) {
		equal(t, "the host", r.Host, "shop.test:8080")
		relay(w, r)
	}), "http://")
	routed := func(address string) *protocol.ExchangeRequest {
		req := request("GET", address, "Authorization: Bearer x")
		req.Connection.Proxy, req.Connection.Routes = outside, []protocol.Route{{From: "shop.test:8080", To: service}, {From: "web.test:8080", To: service}}
		return req
	}
	c := New()
	resp := exchange(t, c, routed(via("http://shop.test:8080", 302, "https://WEB.test:8080/next")))
	equal(t, "the answer under the service's other name", string(resp.Body), `GET "" [Authorization]`)

	resp = exchange(t, c, routed(via("http://shop.test:8080", 302, outside)))
	equal(t, "the status", resp.Status, 302)
	wantNote(t, resp, "leads out of the rehearsal")

	_, err := c.Exchange(t.Context(), routed(outside))
	wantError(t, err, sdk.Invalid, "outside the rehearsal", "services")
	target, _ := url.Parse(outside)
	_, err = c.Dial(t.Context(), routed(outside).Connection, target)
	wantError(t, err, sdk.Invalid, "outside the rehearsal", "services")
	conn, err := c.Dial(t.Context(), routed(outside).Connection, &url.URL{Scheme: "http", Host: "shop.test:8080"})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	equal(t, "what was dialled", conn.RemoteAddr().String(), service)
}
