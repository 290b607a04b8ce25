package transport

import (
	"net/url"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// routeOf returns the address that a Connection's Routes give a URL, or "".
func routeOf(conn protocol.Connection, target *url.URL) string {
	for _, route := range conn.Routes {
		if strings.EqualFold(route.From, addressOf(target)) {
			return route.To
		}
	}
	return ""
}

// A way leads to a server through a proxy, or to another address than the server's own, or neither.
type way struct {
	proxy   *url.URL
	address string
}

func (c *Client) wayTo(conn protocol.Connection, target *url.URL) (w way, err error) {
	if len(conn.Routes) == 0 {
		w.proxy, err = c.proxyFor(conn.Proxy, target)
	} else if w.address = routeOf(conn, target); w.address == "" {
		err = sdk.Invalidf("url", "%s is outside the rehearsal", target.Host).WithNext("Use the address of one of its services.")
	}
	return w, err
}

// confine reports whether a redirect stays on the Routes. A service has several names, and no TLS.
func (t *trip) confine(to *url.URL) bool {
	if len(t.connection.Routes) == 0 {
		return true
	}
	address := routeOf(t.connection, to)
	if address == routeOf(t.connection, t.home) {
		to.Host = t.home.Host
	}
	to.Scheme = t.home.Scheme
	return address != ""
}
