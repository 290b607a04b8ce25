// Package proxy is a session's only way out. It dials the Sites' addresses, and never a host that a page names.
package proxy

import (
	"context"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// NoAnswer is a header of the 502 that stands for a Site's silence. A dropped connection would make the browser send a write again.
const NoAnswer = "Greenroom-No-Answer"

const maxRefused = 1000

// A Proxy serves one session.
type Proxy struct {
	// Address is where it listens.
	Address string

	sites     map[string]http.Handler
	transport *http.Transport
	// life ends with Close, and every connection with it.
	life context.Context
	end  context.CancelFunc

	mu      sync.Mutex
	refused map[string]int
}

// Start listens on a loopback port.
func Start(sites []browser.Site) (*Proxy, error) {
	p := &Proxy{sites: map[string]http.Handler{}, refused: map[string]int{}, transport: &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 16}}
	for _, site := range sites {
		if at, err := netip.ParseAddrPort(strings.Replace(site.Address, "localhost:", "127.0.0.1:", 1)); err != nil || !at.Addr().IsLoopback() {
			return nil, sdk.Invalidf("sites", "a site's address must be a loopback address and a port, and %q is not", site.Address)
		}
		for _, host := range site.Hosts {
			if _, _, err := net.SplitHostPort(host); err != nil {
				return nil, sdk.Invalidf("sites", "a site's host needs a port, and %q has none", host)
			}
			p.sites[strings.ToLower(host)] = p.forward(site, sites)
		}
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p.Address = listener.Addr().String()
	p.life, p.end = context.WithCancel(context.Background())
	server := p.server(http.HandlerFunc(p.route))
	context.AfterFunc(p.life, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return p, nil
}

// Close ends every connection.
func (p *Proxy) Close() {
	p.end()
	p.transport.CloseIdleConnections()
}

// Serves reports whether a URL is at one of the Sites.
func (p *Proxy) Serves(address string) bool { return p.sites[Host(address)] != nil }

// Refused counts the tries at each other host.
func (p *Proxy) Refused() map[string]int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.refused)
}

// Host returns a URL's host and port, or "" where it is not for the network.
func Host(address string) string {
	// Only the origin is parsed: a browser allows paths that Go does not.
	u, err := url.Parse(origin.FindString(address))
	if err != nil || u.Host == "" {
		return ""
	}
	port := u.Port()
	if port == "" {
		port = map[string]string{"http": "80", "ws": "80", "https": "443", "wss": "443"}[u.Scheme]
	}
	return strings.ToLower(net.JoinHostPort(u.Hostname(), port))
}

var origin = regexp.MustCompile(`^(?i:https?|wss?)://[^/?#\\]*`)

func (p *Proxy) server(handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0), BaseContext: func(net.Listener) context.Context { return p.life }}
}

func (p *Proxy) route(w http.ResponseWriter, r *http.Request) {
	host := Host(r.RequestURI)
	if r.Method == http.MethodConnect {
		host = strings.ToLower(r.RequestURI)
	}
	switch site := p.sites[host]; {
	case site == nil:
		p.mu.Lock()
		if host != "" && (p.refused[host] > 0 || len(p.refused) < maxRefused) {
			p.refused[host]++
		}
		p.mu.Unlock()
		panic(http.ErrAbortHandler) // to the page, it is a host that is down
	case r.Method == http.MethodConnect:
		p.tunnel(w, site, strings.HasSuffix(host, ":443"))
	default:
		site.ServeHTTP(w, r)
	}
}

// prompting matches the challenges at which a browser waits for a person to type a password.
var prompting = regexp.MustCompile(`(?i)^\s*(basic|digest|ntlm|negotiate)\b`)

func (p *Proxy) forward(site browser.Site, all []browser.Site) http.Handler {
	return &httputil.ReverseProxy{
		Transport: p.transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.URL.RawQuery = "http", site.Address, r.In.URL.RawQuery
			if r.In.TLS != nil {
				r.Out.Header.Set("X-Forwarded-Proto", "https")
			}
			dropOthersCookies(r.Out.Header, site, all)
			for name, value := range site.Headers {
				r.Out.Header.Set(name, value)
			}
		},
		ModifyResponse: func(r *http.Response) error {
			r.Header["Www-Authenticate"] = slices.DeleteFunc(r.Header["Www-Authenticate"], prompting.MatchString)
			r.Header.Del("Proxy-Authenticate")
			r.Header.Del(NoAnswer)
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
			w.Header().Set(NoAnswer, "1")
			http.Error(w, "The service gave no answer.", http.StatusBadGateway)
		},
	}
}

// dropOthersCookies keeps a Site's credential from another on the same host, since a browser's cookies ignore ports.
func dropOthersCookies(header http.Header, site browser.Site, all []browser.Site) {
	for i, line := range header["Cookie"] {
		header["Cookie"][i] = strings.Join(slices.DeleteFunc(strings.Split(line, "; "), func(pair string) bool {
			name, value, _ := strings.Cut(pair, "=")
			return value != site.Cookies[name] && value != "" && slices.ContainsFunc(all, func(other browser.Site) bool { return other.Cookies[name] == value })
		}), "; ")
	}
}
