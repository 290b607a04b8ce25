package gateway

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// request decides an HTTP request. Where servers differ on whether it fits a rule,
// it gets the outcome that lets less out.
func (p *policy) request(t target, secure bool, q *question) verdict {
	if !t.named {
		return verdict{}.blocked(runtime.RawAddress)
	}
	for _, r := range p.rules {
		if !r.covers(t) {
			continue
		}
		switch fit := q.fit(r); {
		case fit == never, fit == perhaps && r.open():
			continue
		case fit == perhaps && (r.Mode == runtime.Allow || r.Mode == runtime.Sandbox):
			return r.verdict().blocked(runtime.Ambiguous)
		case r.Mode == runtime.Sandbox && (r.Credential == "" || !secure && r.Upstream == ""):
			return r.verdict().blocked(runtime.NoCredential)
		}
		return r.verdict()
	}
	return p.fallback.verdict()
}

// stream decides a connection that is not HTTP. Capture stands for SMTP.
func (p *policy) stream(t target) verdict {
	if !t.named {
		return verdict{}.blocked(runtime.RawAddress)
	}
	// unread is the first rule that needs HTTP, and strict the first of those that bytes could be smuggled past.
	var unread, strict *rule
	whole := p.fallback
	for _, r := range p.rules {
		if !r.covers(t) {
			continue
		}
		if !r.narrow() {
			whole = r
			break
		}
		unread = cmp.Or(unread, r)
		if !r.open() {
			strict = cmp.Or(strict, r)
		}
	}
	switch {
	case whole.Mode == runtime.Allow && strict != nil:
		return strict.verdict().blocked(runtime.NotHTTP)
	case whole == p.fallback && whole.Mode == runtime.Block && unread != nil:
		return unread.verdict().blocked(runtime.NotHTTP)
	case whole.Mode == runtime.Allow, whole.Mode == runtime.Block,
		whole.Mode == runtime.Capture && cmp.Or(whole.Provider, "smtp") == "smtp":
		return whole.verdict()
	}
	return whole.verdict().blocked(runtime.NotHTTP)
}

// Decide says what a gateway would do with some requests. It resolves no name and sends nothing.
func Decide(req *runtime.DecideRequest) (*runtime.Decisions, error) {
	p, out := newPolicy(req.Egress), &runtime.Decisions{}
	for i, probe := range req.Probes {
		d, err := p.probe(probe)
		if err != nil {
			return nil, sdk.Invalidf(fmt.Sprintf("probe.%d.url", i), "%v", err)
		}
		out.Decisions = append(out.Decisions, d)
	}
	return out, nil
}

func (p *policy) probe(probe runtime.Probe) (runtime.Decision, error) {
	u, err := url.Parse(strings.TrimSpace(probe.URL))
	if err != nil || u.Hostname() == "" || u.Scheme == "" {
		return runtime.Decision{}, fmt.Errorf("%q is not a URL such as https://api.stripe.com/v1/charges or tcp://cache.example:6379", probe.URL)
	}
	protocol, port := scheme(u.Scheme)
	if u.Port() != "" {
		port, _ = strconv.Atoi(u.Port())
	}
	if port < 1 || port > 65535 {
		return runtime.Decision{}, fmt.Errorf("%q needs a port from 1 to 65535", u.Redacted())
	}
	t := newTarget(u.Hostname(), port)
	switch protocol {
	case "udp":
		return verdict{}.blocked(runtime.UDP).decision(t, protocol), nil
	case "http", "https":
		r := &http.Request{Method: strings.ToUpper(cmp.Or(probe.Method, http.MethodGet)), URL: u}
		d := p.request(t, protocol == "https", newQuestion(r)).decision(t, protocol)
		d.Method, d.Path = r.Method, cmp.Or(u.EscapedPath(), "/")
		return d, nil
	}
	v := p.stream(t)
	if v.mode == runtime.Capture && protocol != "smtp" {
		v = v.blocked(runtime.NotHTTP)
	}
	return v.decision(t, protocol), nil
}

// scheme gives the protocol of a URL's scheme, and its usual port or 0.
func scheme(name string) (protocol string, port int) {
	switch name {
	case "http", "ws":
		return "http", 80
	case "https", "wss":
		return "https", 443
	case "smtp":
		return "smtp", 25
	case "smtps":
		return "smtp", 465
	case "tls", "udp":
		return name, 0
	}
	return "tcp", 0
}
