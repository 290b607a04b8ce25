package model

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
)

// A complaint is an error's body, in the shapes that the two providers and their imitators give it.
type complaint struct {
	// labels are its type and its codes, joined.
	labels, message string
}

func (r response) complaint() complaint {
	body := r.body
	if body.IsArray() {
		body = body.Get("0")
	}
	inner := body.Get("error")
	if !inner.IsObject() {
		return complaint{body.Get("code").Str, cmp.Or(body.Get("message").Str, inner.Str, body.Get("detail").Str)}
	}
	return complaint{inner.Get("type").Str + " " + inner.Get("code").Str + " " + inner.Get("details.error_code").Str, inner.Get("message").Str}
}

func hasAny(s string, phrases ...string) bool {
	s = strings.ToLower(s)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(s, phrase) })
}

// classify cannot go by the status alone: an empty balance is a 400, a 402 or a 429, and an unknown model a 400, a 403 or a 404.
func classify(status int, c complaint) (fault.ID, string) {
	invalid := status == http.StatusBadRequest || status == http.StatusUnprocessableEntity
	switch {
	case status == http.StatusPaymentRequired, hasAny(c.labels, "insufficient_quota", "billing", "credit_balance", "spend_limit", "usage_limit"),
		invalid && hasAny(c.message, "credit balance", "api usage limits"):
		return fault.ModelBalance, "the account has no balance left, or is at its own spending limit"
	case hasAny(c.labels, "model_not_found"), status == http.StatusNotFound && hasAny(c.message, "model"),
		invalid && hasAny(c.message, "model") && hasAny(c.message, "not found", "not exist", "not a valid model", "invalid model", "unknown model"):
		return fault.ModelUnserved, "the endpoint does not serve this model to this key"
	case status == http.StatusUnauthorized, status == http.StatusForbidden, invalid && hasAny(c.message, "api key"):
		return fault.ModelKey, "the key was rejected"
	case status == http.StatusTooManyRequests:
		return fault.ModelThrottled, "the account is being throttled"
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout:
		return fault.ModelOutage, "the provider is failing or overloaded"
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		return fault.ModelAnswer, "the endpoint redirects, and a key follows no redirect"
	}
	return fault.ModelAnswer, "the answer is no completion"
}

func (c *Client) failure(r response) error {
	said, status := r.complaint(), r.status
	if inner := r.body.Get("error.code").Int(); status == http.StatusOK && inner >= 400 { // a gateway that had begun to answer
		status = int(inner)
	}
	id, meaning := classify(status, said)
	if id == fault.ModelKey && c.key == "" {
		meaning = "the endpoint wants a key, and none is set"
	}
	detail := fmt.Sprintf("%s (HTTP %d from %s)", meaning, r.status, c.Endpoint)
	// A rejection may quote a key's two ends, which the redactor would not recognise.
	if said.message != "" && (id != fault.ModelKey || status == http.StatusForbidden) {
		detail += fmt.Sprintf("; it said %q", c.quote(said.message))
	}
	failure := id.New("%s", detail)
	switch seconds, err := strconv.Atoi(r.retryAfter); {
	case id == fault.ModelThrottled && err == nil && seconds > 0:
		return failure.Then("Try again in %d s. The key is good.", seconds)
	case c.byVariables && (id == fault.ModelKey || id == fault.ModelUnserved || id == fault.ModelAnswer):
		return failure.Then("%s Here the GREENROOM_MODEL variables stand in for that command.", failure.Next)
	}
	return failure
}
