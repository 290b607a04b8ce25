package gateway

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// A refusal is the body of the gateway's own answers. Most providers' libraries show error.message.
type refusal struct {
	Error struct {
		Type    string         `json:"type"`
		Reason  runtime.Reason `json:"reason,omitempty"`
		Rule    int            `json:"rule,omitempty"`
		Message string         `json:"message"`
	} `json:"error"`
}

// refuse blocks the request, and tells the client why.
func (x *exchange) refuse(reason runtime.Reason, cause error) {
	x.verdict = x.blocked(reason)
	x.explain(cause)
}

func (x *exchange) explain(cause error) {
	status, outcome := http.StatusForbidden, "blocked"
	switch x.reason {
	case runtime.Unreachable:
		status, outcome = http.StatusBadGateway, "could not pass on"
	case runtime.TooMany:
		status = http.StatusServiceUnavailable
	}
	_ = x.record(status) // it is refused either way
	x.say(status, fmt.Sprintf("Greenroom %s this request to %s: %s", outcome, x.to, x.why(cause)))
}

func (x *exchange) unlogged() {
	x.say(http.StatusServiceUnavailable, "Greenroom cannot write its log of decisions, so nothing goes out. Free some disk space, tear the environment down and start it again.")
}

func (x *exchange) say(status int, message string) {
	var body refusal
	body.Error.Type, body.Error.Message = "greenroom_egress", message
	body.Error.Reason, body.Error.Rule = x.reason, x.decision(x.to, "").Rule
	x.drain()
	x.w.Header().Set("Content-Type", "application/json")
	x.w.Header().Set("X-Content-Type-Options", "nosniff")
	x.w.WriteHeader(status)
	if err := json.NewEncoder(x.w).Encode(body); err != nil {
		panic(http.ErrAbortHandler)
	}
}

func (x *exchange) why(cause error) string {
	add := fmt.Sprintf("add {host: %s, mode: allow} to egress.rules in greenroom.yaml", x.to.host)
	number := x.decision(x.to, "").Rule
	switch x.reason {
	case runtime.ByDefault:
		return "no egress rule fits it. To let it through, " + add + ", or the same with the mode capture, mock or sandbox."
	case runtime.RawAddress:
		return "that is not a name, or no name gave that address. Call it by a name, and add {host: NAME, mode: allow, upstream: ADDRESS:PORT} to egress.rules in greenroom.yaml."
	case runtime.PrivateAddress:
		return "it leads to this machine or its network, which a pattern or the default does not allow. If that is meant, " + add + ", above any pattern."
	case runtime.Ambiguous:
		return fmt.Sprintf("servers differ on whether its method and path are those of egress rule %d. Send them plainly, or widen the rule.", number)
	case runtime.NoCredential:
		return fmt.Sprintf("egress rule %d is a sandbox, and %s.", number, x.whyNoCredential())
	case runtime.NotHTTP:
		return "it is neither for an http or https URL, nor a CONNECT to a host and port over HTTP/1.1."
	case runtime.TooMany:
		return "too many requests are under way. Try again."
	case runtime.Unreachable:
		return cause.Error()
	}
	return fmt.Sprintf("egress rule %d blocks it. To let it through, %s, above that rule.", number, add)
}

func (x *exchange) whyNoCredential() string {
	switch {
	case x.rule.Credential == "":
		return `has no credential. Give it one, as in credential: {secret: "env:TEST_KEY"}`
	case !x.secure && x.rule.Upstream == "":
		return "its credential is sent only over TLS. Use https, or give the rule an upstream"
	}
	return "the request has no key or token to replace. Name the header that carries it, as in header: X-Api-Key"
}
