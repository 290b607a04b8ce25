package model

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/model/modeltest"
)

func TestAVerificationIsOneTokenAndIsCounted(t *testing.T) {
	for _, api := range []API{Anthropic, OpenAI} {
		s, server := withFake(t, api)
		v, sent := verify(t, s, Works), server.Requests()
		if len(sent) != 1 || sent[0].MaxTokens != 1 || v.TokensCounted != modeltest.InputTokens+1 || used(t, s) != v.TokensCounted {
			t.Errorf("%s: sent %+v, counted %d, and the ledger has %d", api, sent, v.TokensCounted, used(t, s))
		}
		set(t, s, api, "absent", server.URL, modeltest.Key)
		verify(t, s, "model_not_served")
		set(t, s, api, modeltest.Model, server.URL, "another-key-wxyz")
		if v := verify(t, s, "rejected_key"); strings.Contains(v.Summary, "wxyz") {
			t.Errorf("the end of the key shows: %s", v.Summary)
		}
		set(t, s, api, modeltest.Model, server.URL+"/elsewhere", modeltest.Key)
		verify(t, s, "unexpected_answer")
		server.Close()
		verify(t, s, "no_answer")
		if used(t, s) != v.TokensCounted {
			t.Errorf("%s: calls that were refused or never sent are counted: %d", api, used(t, s))
		}
	}
}

func TestFailuresAreToldApartByTheirBodies(t *testing.T) {
	anthropic, openAI, raw := modeltest.AnthropicError, modeltest.OpenAIError, modeltest.Respond
	fixes := map[string]string{}
	for _, c := range []struct {
		api     API
		want    string
		handler http.HandlerFunc
	}{
		{Anthropic, "rejected_key", anthropic(403, "permission_error", "not for "+modeltest.Key)},
		{Anthropic, "empty_balance", anthropic(400, "invalid_request_error", "Your credit balance is too low")},
		{Anthropic, "empty_balance", anthropic(400, "invalid_request_error", "You have reached your specified workspace API usage limits.")},
		{Anthropic, "empty_balance", anthropic(402, "billing_error", "")},
		{Anthropic, "empty_balance", raw(429, `{"type":"error","error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}`)},
		{Anthropic, "throttled", anthropic(429, "rate_limit_error", "too many for this model")},
		{Anthropic, "outage", anthropic(529, "overloaded_error", "Overloaded")},
		{Anthropic, "unexpected_answer", anthropic(404, "not_found_error", "Not Found")},
		{Anthropic, "unexpected_answer", raw(200, `{"choices":[{"message":{"content":"OK"}}]}`)},
		{OpenAI, "rejected_key", raw(400, `[{"error":{"code":400,"message":"API key not valid"}}]`)},
		{OpenAI, "empty_balance", openAI(429, "insufficient_quota", "credit_balance_exhausted", "")},
		{OpenAI, "empty_balance", raw(200, `{"error":{"code":402,"message":"no credits"}}`)},
		{OpenAI, "model_not_served", openAI(403, "invalid_request_error", "model_not_found", "no access")},
		{OpenAI, "model_not_served", raw(404, `{"error":"model 'x' not found"}`)},
		{OpenAI, "throttled", openAI(429, "requests", "rate_limit_exceeded", "see your billing page for a higher quota")},
		{OpenAI, "outage", raw(502, "<html>Bad Gateway</html>")},
		{OpenAI, "unexpected_answer", raw(200, "<html>Sign in</html>")},
		{OpenAI, "unexpected_answer", raw(200, `{"choices":[{"message":{"content":"`+strings.Repeat("a", mostAnswer)+`"}}]}`)},
		{OpenAI, "no_answer", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
	} {
		s, server := withFake(t, c.api)
		server.Instead(c.handler)
		v := verify(t, s, c.want)
		if other := fixes[v.Fix]; v.Fix == "" || other != "" && other != c.want || strings.Contains(v.Summary, modeltest.Key) {
			t.Errorf("%s is reported as %+v", c.want, v)
		}
		fixes[v.Fix] = c.want
	}
}

func TestAKeyFollowsNoRedirect(t *testing.T) {
	s, server := withFake(t, Anthropic)
	other := modeltest.New(t)
	server.Instead(http.RedirectHandler(other.URL+"/v1/messages", http.StatusTemporaryRedirect).ServeHTTP)
	if v := verify(t, s, "unexpected_answer"); !strings.Contains(v.Summary, "redirect") || len(other.Requests()) > 0 {
		t.Errorf("%s, and the other server got %d", v.Summary, len(other.Requests()))
	}
}

func TestAReasoningModelGetsTheLimitThatItAsksFor(t *testing.T) {
	s, server := withFake(t, OpenAI)
	set(t, s, OpenAI, modeltest.Reasoner, server.URL, modeltest.Key)
	if v := verify(t, s, Works); v.TokensCounted < framing {
		t.Errorf("it reported no usage, and only %d tokens are counted", v.TokensCounted)
	}
	reply, err := open(t, s).Complete(t.Context(), Prompt{System: "s", User: "u", MaxTokens: 50}, time.Minute)
	if sent := server.Requests(); err != nil || reply.Text != "OK" || sent[0].MaxCompletionTokens != 50 {
		t.Errorf("%+v and %v, for %+v", reply, err, sent)
	}
}

func TestAnEndpointThatStallsIsGivenUpOn(t *testing.T) {
	s, server := withFake(t, OpenAI)
	server.Instead(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	if _, err := open(t, s).Complete(t.Context(), Prompt{User: "u", MaxTokens: 1}, 50*time.Millisecond); !fault.ModelSilent.Is(err) {
		t.Errorf("got %v", err)
	}
	if _, err := s.Verify(t.Context(), Verify{TimeoutSeconds: 46}); !fault.Usage.Is(err) {
		t.Errorf("a timeout past the ceiling gives %v", err)
	}
}

// Whatever a server reports must not take tokens off the ledger, or overflow it.
func FuzzUsage(f *testing.F) {
	for _, seed := range []string{
		`{"usage":{"prompt_tokens":5,"completion_tokens":-9}}`, `{"usage":{"input_tokens":1e30,"output_tokens":1}}`,
		`{"usage":{"prompt_tokens":5,"completion_tokens":1,"total_tokens":2}}`, `{"usage":{"input_tokens":"7"}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, api := range []API{Anthropic, OpenAI} {
			if u, known := api.usage(gjson.Parse(body)); known && (u.Input < 1 || u.Output < 0 || u.Input+u.Output > 4e9) {
				t.Errorf("%s believes %+v", api, u)
			}
		}
	})
}
