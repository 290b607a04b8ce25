package capture

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const notKept = "Greenroom could not keep the message; its disk may be full"

// A call is one request to a provider.
type call struct {
	*http.Request
	box  *Box
	body []byte
	// letters are kept once the provider has answered, so a request that it refuses can leave none.
	letters []letter
}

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
		"resend": resend,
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
	} else if err := json.NewEncoder(w).Encode(r.body); err != nil {
		return !r.unknown // the client has left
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

// route is the method and the path, as in "POST /emails".
func (c *call) route() string { return c.Method + " " + strings.TrimSuffix(c.URL.Path, "/") }

func (c *call) send(l letter) { c.letters = append(c.letters, l) }

// form returns the fields of the query and of a form of either encoding, and its files' names by field.
// A file's content is also its field's value.
func (c *call) form() (fields, files url.Values) {
	fields, files = c.URL.Query(), url.Values{}
	kind, params, _ := mime.ParseMediaType(c.Header.Get("Content-Type"))
	if kind != "multipart/form-data" {
		posted, _ := url.ParseQuery(string(c.body)) // the provider then says which field it lacks
		for name, values := range posted {
			fields[name] = slices.Concat(values, fields[name])
		}
		return fields, files
	}
	parts := multipart.NewReader(bytes.NewReader(c.body), params["boundary"])
	for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
		value, _ := io.ReadAll(part)
		fields.Add(part.FormName(), string(value))
		if part.FileName() != "" {
			files.Add(part.FormName(), part.FileName())
		}
	}
	return fields, files
}

func randomHex(digits int) string {
	random := make([]byte, (digits+1)/2)
	rand.Read(random)
	return hex.EncodeToString(random)[:digits]
}

func uuid() string {
	return fmt.Sprintf("%s-%s-4%s-a%s-%s", randomHex(8), randomHex(4), randomHex(3), randomHex(3), randomHex(12))
}
