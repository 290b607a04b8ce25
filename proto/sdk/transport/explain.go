package transport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/url"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/system"
)

// A failure is a request that got no answer.
type failure struct {
	err error
	// ended is the error of the trip's context, if that is over.
	ended      error
	url, proxy *url.URL
	watch      *watch
}

// explain names the cause and the next step. It quotes the host but never the
// URL, whose query may hold a key.
func (t *trip) explain(f failure) *sdk.Error {
	e := t.cause(f)
	if n := len(t.redirects); n > 0 {
		e.Message += ", after " + t.home.Host + " answered with a redirect"
	}
	if f.watch.mayHaveWritten() {
		e.Next = "The request may have arrived, and was not resent: check its effect before repeating it. " + e.Next
	}
	e.Message = valid(e.Message)
	return e
}

func (t *trip) cause(f failure) *sdk.Error {
	host := f.url.Host
	if known, ok := errors.AsType[*sdk.Error](f.err); ok {
		return known
	}
	if errors.Is(f.ended, context.Canceled) {
		return sdk.Unavailablef("the request to %s was cancelled", host).WithNext("Send it again if it is still wanted.")
	}
	if op, ok := errors.AsType[*net.OpError](f.err); ok && f.proxy != nil && (op.Op == "proxyconnect" || strings.HasPrefix(op.Op, "socks")) {
		return sdk.Unavailablef("the proxy %s did not connect to %s: %v", f.proxy.Host, host, op.Err).
			WithNext(`Check settings.proxy, or HTTP_PROXY and HTTPS_PROXY where it is unset. "none" connects directly.`)
	}
	if timed, ok := errors.AsType[net.Error](f.err); f.ended != nil || ok && timed.Timeout() {
		return t.timeout(host + " did not answer")
	}
	if e := t.tlsCause(f.err, host); e != nil {
		return e
	}
	if dns, ok := errors.AsType[*net.DNSError](f.err); ok {
		return sdk.Unavailablef("the host %s is unknown: %s", dns.Name, dns.Err).
			WithNext("Check the URL's spelling, the active environment, and any VPN that the host needs.")
	}
	switch {
	case system.Refused(f.err):
		return sdk.Unavailablef("connection refused: nothing is listening at %s", host).
			WithNext("Start the server, or check the URL's port and the active environment.")
	case f.watch.certificateAsked.Load() && len(t.connection.ClientCert) == 0:
		return sdk.Unavailablef("%s wants a client certificate", host).
			WithNext("Set settings.tls.cert and settings.tls.key.")
	case f.watch.certificateAsked.Load():
		return sdk.Unavailablef("%s broke off after it was shown the client certificate", host).
			WithNext("Check that the server trusts the issuer of settings.tls.cert, and that it has not expired.")
	case errors.Is(f.err, io.EOF), errors.Is(f.err, io.ErrUnexpectedEOF), system.Reset(f.err),
		errors.Is(f.err, errNotResent), errors.Is(f.err, context.Canceled):
		return sdk.Unavailablef("%s broke off without answering", host).WithNext("Look in the server's log for a crash.")
	}
	return sdk.Unavailablef("the request to %s failed: %v", host, f.err).
		WithNext("Check that the server is up, and speaks HTTP at this scheme and port.")
}

func (t *trip) timeout(what string) *sdk.Error {
	within := " in time"
	if t.connection.Timeout > 0 {
		within += " (the limit is " + t.connection.Timeout.String() + ")"
	}
	return &sdk.Error{Reason: sdk.Timeout, Message: what + within, Next: "If the server is only slow, raise settings.timeout."}
}

func (t *trip) tlsCause(err error, host string) *sdk.Error {
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return sdk.Unavailablef("%s does not speak TLS", host).WithNext("Use a URL without TLS, such as http:// or grpc://, or the server's TLS port.")
	}
	refused, ok := errors.AsType[*tls.CertificateVerificationError](err)
	if !ok {
		return nil
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		next := "Set settings.tls.ca to that authority's PEM file."
		if len(t.connection.CA) > 0 {
			next = "The file in settings.tls.ca does not have that authority. Add its certificate."
		}
		return sdk.Unavailablef("the certificate of %s is signed by an unknown authority", host).WithNext(next)
	}
	next := "Renew the server's certificate, or set settings.tls.ca to its issuer."
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		next = "Use a name that the certificate lists, in the URL or in settings.tls.server_name."
	}
	return sdk.Unavailablef("the certificate of %s was refused: %s", host, strings.TrimPrefix(refused.Err.Error(), "x509: ")).WithNext(next)
}
