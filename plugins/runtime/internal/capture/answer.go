package capture

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
)

const notKept = "Greenroom could not keep the message; its disk may be full"

// A reply's body is sent as JSON, unless it is a string.
type reply struct {
	status  int
	body    any
	header  map[string]string
	unknown bool
}

// An object is JSON that is only written.
type object = map[string]any

// Answer answers r as a provider would, and reports whether it knew how. The provider "" is told from r.Host.
func (b *Box) Answer(provider string, w http.ResponseWriter, r *http.Request) (known bool) {
	if provider == "" {
		provider = providerOf(r.Host)
	}
	answer := map[string]func(*call) reply{
		"resend": resend, "sendgrid": sendgrid, "postmark": postmark, "mailgun": mailgun, "ses": ses, "twilio": twilio, "slack": slack,
	}[provider]
	if answer == nil {
		return reply{status: http.StatusNotImplemented, unknown: true, body: object{
			"message": "Greenroom cannot tell whose API this is. Give the capture rule a provider, or use mode mock.",
		}}.write(w)
	}
	body, err := readBody(w, r)
	if _, long := errors.AsType[*http.MaxBytesError](err); long {
		return reply{status: http.StatusRequestEntityTooLarge, body: object{"message": "Greenroom captures requests of at most 40 MB."}}.write(w)
	} else if err != nil {
		return reply{status: http.StatusBadRequest, body: object{"message": "The request's body could not be read."}}.write(w)
	}
	c := &call{Request: r, box: b, body: body}
	out := answer(c)
	for _, l := range c.letters {
		if out.status < http.StatusBadRequest && b.keep(provider, l) != nil {
			out = reply{status: http.StatusInternalServerError, body: object{"message": notKept}}
		}
	}
	return out.write(w)
}

func providerOf(host string) string {
	host, _, _ = strings.Cut(strings.ToLower(host), ":")
	host = strings.TrimSuffix(host, ".")
	for domain, provider := range map[string]string{
		"resend.com": "resend", "sendgrid.com": "sendgrid", "postmarkapp.com": "postmark", "mailgun.net": "mailgun",
		"twilio.com": "twilio", "slack.com": "slack", "slack-gov.com": "slack",
	} {
		if strings.HasSuffix("."+host, "."+domain) {
			return provider
		}
	}
	if (strings.HasPrefix(host, "email.") || strings.HasPrefix(host, "email-fips.")) && (strings.HasSuffix(host, ".amazonaws.com") || strings.HasSuffix(host, ".api.aws")) {
		return "ses"
	}
	return ""
}

func readBody(w http.ResponseWriter, r *http.Request) (body []byte, err error) {
	from := http.MaxBytesReader(w, r.Body, mostRequest)
	if strings.EqualFold(r.Header.Get("Content-Encoding"), "gzip") {
		if from, err = gzip.NewReader(from); err != nil {
			return nil, err
		}
	}
	return io.ReadAll(http.MaxBytesReader(w, from, mostRequest))
}

func (r reply) write(w http.ResponseWriter) (known bool) {
	text, isText := r.body.(string)
	if isText {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	} else {
		w.Header().Set("Content-Type", "application/json")
	}
	for name, value := range r.header {
		w.Header().Set(name, value)
	}
	w.WriteHeader(r.status)
	if isText {
		_, _ = io.WriteString(w, text)
	} else {
		_ = json.NewEncoder(w).Encode(r.body) //nolint:errchkjson // it fails only where the client has left
	}
	return !r.unknown
}

func ok(body any) reply { return reply{status: http.StatusOK, body: body} }

// unanswered marks a provider's error as one that the real provider might not have given.
func (r reply) unanswered() reply {
	r.unknown = true
	return r
}

const notCaptured = "Greenroom captures only this provider's sends. Give other calls a rule with mode mock."
