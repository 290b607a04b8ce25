package capture

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// verifications are those that Twilio Verify has pending, oldest first. They are kept in memory alone.
type verifications struct {
	mu      sync.Mutex
	pending []*verification
}

type verification struct {
	sid, service, to, channel, code string
	created                         time.Time
	checks                          int
}

// find first forgets those that have had their ten minutes.
func (vs *verifications) find(service, to, sid string) int {
	vs.pending = slices.DeleteFunc(vs.pending, func(v *verification) bool { return time.Since(v.created) > 10*time.Minute })
	return slices.IndexFunc(vs.pending, func(v *verification) bool { return v.service == service && (v.to == to || v.sid == sid) })
}

// start sends the same code again while one is pending.
func (vs *verifications) start(c *call, service string, fields url.Values) reply {
	to, channel := fields.Get("To"), fields.Get("Channel")
	switch {
	case !slices.Contains([]string{"sms", "call", "email", "whatsapp", "auto"}, channel):
		return twilioError(http.StatusBadRequest, 60200, "Invalid parameter: Channel")
	case len(to) > mostLine, channel == "email" && notAddress(to), channel != "email" && notNumber(to):
		return twilioError(http.StatusBadRequest, 60200, "Invalid parameter: To")
	}
	vs.mu.Lock()
	defer vs.mu.Unlock()
	i := vs.find(service, to, "")
	if i < 0 {
		code := cmp.Or(fields.Get("CustomCode"), fmt.Sprintf("%06d", rand.IntN(1e6)))
		vs.pending = append(vs.pending[max(0, len(vs.pending)-mostMessages):], &verification{
			sid: "VE" + randomHex(32), service: strings.Clone(service), to: strings.Clone(to), channel: strings.Clone(channel),
			code: strings.Clone(clip(code, 10)), created: time.Now().UTC(),
		})
		i = len(vs.pending) - 1
	}
	v, l := vs.pending[i], letter{channel: "sms", from: service, to: []string{to}}
	if l.text = "Your verification code is: " + v.code; channel == "email" {
		l.channel = "email"
	}
	c.send(l)
	return reply{status: http.StatusCreated, body: v.as("pending")}
}

// check forgets one that is approved, so that a code works once.
func (vs *verifications) check(service string, fields url.Values) reply {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	i := vs.find(service, fields.Get("To"), fields.Get("VerificationSid"))
	if i < 0 {
		return twilioError(http.StatusNotFound, 20404, "No such verification is pending.")
	}
	v := vs.pending[i]
	if v.checks++; v.checks > 5 {
		return twilioError(http.StatusTooManyRequests, 60202, "Max check attempts reached")
	}
	if fields.Get("Code") != v.code {
		return reply{status: http.StatusCreated, body: v.as("pending")}
	}
	vs.pending = slices.Delete(vs.pending, i, i+1)
	return reply{status: http.StatusCreated, body: v.as("approved")}
}

func (v *verification) as(status string) object {
	return object{
		"sid": v.sid, "service_sid": v.service, "to": v.to, "channel": v.channel, "status": status, "valid": status == "approved",
		"date_created": v.created.Format(time.RFC3339), "date_updated": time.Now().UTC().Format(time.RFC3339), "amount": nil, "payee": nil,
	}
}
