package transport

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// maxDrain is the largest redirect body that is read to keep its connection.
const maxDrain = 4 << 10

// A trip is a request and the redirects that follow from it.
type trip struct {
	client     *Client
	connection protocol.Connection
	jar        *jar
	secrets    secrets
	// travels reports whether a header, by canonical name, may go to another origin.
	travels func(name string) bool

	home      *url.URL
	started   time.Time
	redirects []protocol.Redirect
	notes     []string
}

// harmless lists the headers that describe a message and identify nobody.
func harmless(name string) bool {
	switch name {
	case "Accept", "Accept-Charset", "Accept-Encoding", "Accept-Language", "Cache-Control", "Range", "User-Agent",
		"Content-Encoding", "Content-Language", "Content-Type":
		return true
	}
	return false
}

// run returns the last response, with its body unread.
func (t *trip) run(ctx context.Context, req protocol.Request) (*http.Response, error) {
	h, err := firstHop(req)
	if err != nil {
		return nil, err
	}
	t.home = h.url
	for {
		resp, err := t.sendHop(ctx, h)
		if err != nil {
			return nil, err
		}
		if resp.StatusCode == http.StatusSwitchingProtocols {
			// The body is now the bare connection, which no timeout would end.
			resp.Body.Close()
			resp.Body = http.NoBody
		}
		if !isRedirect(resp) {
			return resp, nil
		}
		next, refusal := t.follow(h, resp)
		if refusal != "" {
			t.notes = append(t.notes, "The redirect was not followed: "+refusal+".")
			return resp, nil
		}
		if resp.ContentLength > 0 && resp.ContentLength <= maxDrain {
			_, _ = io.Copy(io.Discard, resp.Body)
		}
		resp.Body.Close()
		t.redirects = append(t.redirects, protocol.Redirect{Status: resp.StatusCode, URL: next.url.String()})
		h = next
	}
}

func (t *trip) sendHop(ctx context.Context, h hop) (*http.Response, error) {
	req, err := h.request(ctx)
	if err != nil {
		return nil, err
	}
	return t.send(req)
}

// send adds the jar's cookies to req, and makes one round trip.
func (t *trip) send(req *http.Request) (*http.Response, error) {
	way, err := t.client.wayTo(t.connection, req.URL)
	if err != nil {
		return nil, err
	}
	pool, err := t.client.pool(t.connection, way)
	if err != nil {
		return nil, err
	}
	cookies := t.jar.cookies(req.URL)
	if !sameOrigin(req.URL, t.home) {
		cookies = slices.DeleteFunc(cookies, func(c *http.Cookie) bool { return t.secrets.in(c.Value) })
	}
	addCookies(req.Header, cookies)

	ctx, w := req.Context(), newWatch(req.Method)
	resp, err := pool.RoundTrip(req.WithContext(w.attach(ctx)))
	if err != nil {
		return nil, t.explain(failure{err: err, ended: ctx.Err(), url: req.URL, proxy: way.proxy, watch: w})
	}
	if t.started.IsZero() {
		t.started = *cmp.Or(w.connected.Load(), new(time.Now()))
	}
	t.jar.keep(req.URL, resp.Cookies())
	return resp, nil
}

func isRedirect(resp *http.Response) bool {
	switch resp.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return resp.Header.Get("Location") != ""
	}
	return false
}

// follow returns the hop that resp asks for, or the reason not to make it.
func (t *trip) follow(from hop, resp *http.Response) (next hop, refusal string) {
	if len(t.redirects) >= t.connection.MaxRedirects {
		return hop{}, fmt.Sprintf("settings.redirects allows %d", t.connection.MaxRedirects)
	}
	location := resp.Header.Get("Location")
	ref, err := parseURL(location)
	if err != nil {
		return hop{}, "its Location is not a URL"
	}
	next = from.redirected(resp.StatusCode, from.url.ResolveReference(ref))
	switch {
	case !isHTTP(next.url):
		return hop{}, "its Location is not an http or https URL"
	case !t.confine(next.url):
		return hop{}, "it leads out of the rehearsal"
	case sameOrigin(next.url, t.home):
		return next, ""
	case t.secrets.in(location):
		return hop{}, "its Location would carry a secret to another origin"
	case len(next.body) > 0 || next.method != http.MethodGet && next.method != http.MethodHead:
		return hop{}, "it would repeat the request at another origin, where nobody approved it"
	}
	t.leaveHome(&next)
	return next, ""
}

// leaveHome drops, for the rest of the trip, all that was meant for the first origin.
func (t *trip) leaveHome(next *hop) {
	t.connection.ClientCert, t.connection.ClientKey = nil, nil
	t.connection.ServerName, t.connection.Insecure = "", false
	var dropped []string
	next.headers = slices.DeleteFunc(next.headers, func(header protocol.Header) bool {
		name := http.CanonicalHeaderKey(header.Name)
		if t.travels(name) && !t.secrets.in(header.Value) {
			return false
		}
		dropped = append(dropped, name)
		return true
	})
	if len(dropped) > 0 {
		slices.Sort(dropped)
		t.notes = append(t.notes, "A redirect led to another origin, so these headers were dropped: "+strings.Join(slices.Compact(dropped), ", ")+".")
	}
}

// redirected applies the Fetch standard's rules for the method and body.
func (h hop) redirected(status int, to *url.URL) hop {
	to.User = nil
	h.url, h.headers = to, slices.Clone(h.headers)
	moved := status == http.StatusMovedPermanently || status == http.StatusFound
	if moved && h.method == http.MethodPost || status == http.StatusSeeOther && h.method != http.MethodHead {
		h.method, h.body = http.MethodGet, nil
		h.headers = slices.DeleteFunc(h.headers, func(header protocol.Header) bool {
			return strings.HasPrefix(http.CanonicalHeaderKey(header.Name), "Content-")
		})
	}
	return h
}
