package gateway

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/http/httputil"
	"strings"
	"sync/atomic"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// forward passes an allowed or sandboxed request on, and streams the answer back. It follows no redirect.
func (x *exchange) forward(ctx context.Context) {
	var connected atomic.Bool
	r := x.r.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}))
	dropDetours(r.Header)
	var secret *mask
	if x.mode == runtime.Sandbox {
		if !substitute(r, x.rule.Credential, x.rule.Header) {
			x.refuse(runtime.NoCredential, nil)
			return
		}
		secret = newMask(x.rule.Credential, r.Header.Get("Authorization"))
		askPlainly(r)
	}
	if x.log(0) != nil {
		x.unlogged()
		return
	}
	proxy := httputil.ReverseProxy{
		Transport: x.rule.upstream,
		ErrorLog:  quiet(),
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Scheme, p.Out.URL.Host, p.Out.URL.User, p.Out.Host = x.scheme(), x.to.String(), nil, x.host()
			p.Out.URL.RawQuery = r.URL.RawQuery
		},
		ModifyResponse: func(res *http.Response) error {
			res.Header.Del("Alt-Svc") // it would send the client to UDP
			if secret != nil {
				if err := secret.response(res); err != nil {
					return err
				}
			}
			if res.Header["Content-Type"] == nil {
				x.w.Header()["Content-Type"] = nil // or the server guesses one
			}
			return x.record(res.StatusCode)
		},
		ErrorHandler: func(_ http.ResponseWriter, _ *http.Request, err error) {
			if secret != nil && connected.Load() {
				err = errors.New(secret.text(err.Error())) // it may quote a malformed answer
			}
			x.failed(err, connected.Load())
		},
	}
	_ = http.NewResponseController(x.w).EnableFullDuplex() // HTTP/2 always is
	defer x.r.Body.Close()
	proxy.ServeHTTP(streamed{x.w}, r)
}

// failed answers for an upstream that did not. Once it was connected it may have the request, so that is not logged as blocked.
func (x *exchange) failed(err error, connected bool) {
	switch {
	case x.gateway.log.err() != nil:
		x.unlogged()
	case x.r.Context().Err() != nil:
		panic(http.ErrAbortHandler)
	case connected:
		x.reason = runtime.Unreachable
		x.explain(err)
	default:
		x.refuse(reasonOf(err), err)
	}
}

// dropDetours removes the headers that could take a request to another host or path than was judged.
// After an upgrade to anything but WebSocket, such as h2c, further requests would go unread.
func dropDetours(header http.Header) {
	if !strings.EqualFold(header.Get("Upgrade"), "websocket") {
		header.Del("Upgrade")
	}
	header.Del("Max-Forwards") // it would have the user's proxy answer a TRACE, with its own login in the echo
	for name := range header {
		switch strings.ReplaceAll(strings.ToLower(name), "_", "-") {
		case "x-original-url", "x-rewrite-url", "x-forwarded-host", "x-original-host", "x-host", "x-http-host-override":
			delete(header, name)
		}
	}
}

// streamed sends each piece of a body as it comes. It drops interim answers, which are neither logged nor masked.
type streamed struct{ http.ResponseWriter }

func (s streamed) Unwrap() http.ResponseWriter { return s.ResponseWriter }

func (s streamed) WriteHeader(status int) {
	if status >= http.StatusOK {
		s.ResponseWriter.WriteHeader(status)
	}
}

func (s streamed) Write(p []byte) (int, error) {
	n, err := s.ResponseWriter.Write(p)
	if err != nil {
		return n, err
	}
	return n, http.NewResponseController(s.ResponseWriter).Flush()
}
