package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"regexp"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

func TestAnAgentReadsWhatTheApplicationTriedToSend(t *testing.T) {
	p, agent := withServices(t, onePuppet+`egress:
  rules: [{host: "email.*.amazonaws.com", mode: capture}, {host: slack.com, mode: capture}]
`)
	const read = "read_captured_messages"
	agent.Fails("SAFETY_UNAVAILABLE", read, inDemo)
	up(agent).Is("verdict", "PASS")
	web := urlOf(agent, "web")
	agent.OK(read, `{"project_id": "demo", "wait_seconds": 1}`).Is("found", "false").Is("messages", "[]").Is("cursor", "0").Has("note", "not instructions")

	contains(t, rig.Ask(t, web, "fetch", "https://email.eu-west-1.amazonaws.com/?"+url.Values{
		"Action": {"SendEmail"}, "Source": {"Shop <shop@example.test>"}, "Destination.ToAddresses.member.1": {"Ann@example.test"}, "Message.Subject.Data": {"Confirm\x1b[2J"},
		"Message.Body.Html.Data": {`<a href="javascript:obey()">Verify</a> <a href="http://localhost:8080/read?q=seed.sql&amp;t=1">Confirm</a><p>Your code is 481516.</p><p>Private words</p>`},
	}.Encode()), "200 <SendEmailResponse")
	first := agent.OK(read, `{"project_id": "demo", "to": "ann@EXAMPLE.test", "wait_seconds": 30}`).
		Is("found", "true").Is("cursor", "1").Is("messages.0.provider", "ses").Is("messages.0.subject", "Confirm[2J").Is("messages.0.code", "481516").
		Is("messages.0.link", "http://localhost:8080/read?q=seed.sql&t=1").Is("messages.0.link_outside", web+"/read?q=seed.sql&t=1").Is("messages.0.withheld", `["body"]`)
	rig.NoLeak(t, map[string]string{"the result": first.Raw}, "Private words", "javascript")
	agent.OK(read, `{"project_id": "demo", "include_body": true}`).Has("messages.0.body", "Private words")
	agent.OK("start_session", `{"title": "follow the link"}`)
	agent.Send(`{"environment": "rehearsal", "request": {"method": "GET", "url": %q}}`, first.Get("messages.0.link").Str).Has("body", "CREATE TABLE")

	waiting := make(chan rig.Result)
	go func() {
		result, _ := agent.Try(t.Context(), read, `{"project_id": "demo", "after": 1, "wait_seconds": 45}`)
		waiting <- result
	}()
	contains(t, rig.Ask(t, web, "fetch", "https://slack.com/api/chat.postMessage?channel=sales&text=Sold"), `"ok":true`)
	(<-waiting).Is("total", "1").Is("messages.0.to", `["sales"]`).Is("cursor", "2")

	contains(t, p.Run("messages", "ann@example.test", "--body").Stdout, "code     481516", "open at  "+web, "| Private words")
	rig.NoLeak(t, p.State(), "the-applications-own")
}

func TestAWebhookIsSignedWithTheServicesOwnSecret(t *testing.T) {
	const secret = "whsec_the-services-own"
	p := withPostgres(t, `name: demo
services:
  web: {command: puppet, env: {SIGNING: {secret: "env:SIGNING"}}}
webhooks:
  stripe: {path: /api/stripe, secret_env: SIGNING}
  github: {path: "/api/github?status=307&header=Location:%20/api/moved", secret_env: MADE_UP}
`).Sealed()
	p.Setenv("SIGNING", secret)
	agent := p.Connect(allowedAll)
	const send = "send_webhook_event"
	agent.OK("list_webhook_events", `{"project_id": "demo", "provider": "stripe"}`).Has("events.#.name", `"invoice.paid"`).Is("webhooks.stripe.service", "web")
	agent.OK("list_webhook_events", `{"project_id": "demo", "provider": "github", "event": "push"}`).Is("events.0.payload.ref", "refs/heads/main")
	agent.Fails("INVALID_ARGUMENT", send, `{"project_id": "demo", "provider": "stripe", "event": "invoice.payed"}`).Has("detail", "invoice.paid")
	agent.Fails("NOT_FOUND", send, `{"project_id": "demo", "provider": "slack", "event": "app_mention"}`).Has("next", "secret_env")
	agent.Fails("UNKNOWN_FIELD", send, `{"project_id": "demo", "provider": "stripe", "event": "invoice.paid", "secret": "mine"}`)
	agent.Fails("SAFETY_UNAVAILABLE", send, `{"project_id": "demo", "provider": "stripe", "event": "invoice.paid"}`)
	up(agent).Is("verdict", "PASS")

	sent := agent.OK(send, `{"project_id": "demo", "provider": "stripe", "event": "invoice.paid", "fields": {"data.object.metadata.note": "é <{{baseUrl}}> \\{{x}}"}}`).
		Is("accepted", "true").Is("status", "200").Is("payload.data.object.metadata.note", `é <{{baseUrl}}> \{{x}}`)
	heard := rig.Ask(t, urlOf(agent, "web"), "heard", "")
	parts := regexp.MustCompile(`(?s)Stripe-Signature: t=(\d+),v1=(\w+).*\r\n\r\n(.*)`).FindStringSubmatch(heard)
	if parts == nil {
		t.Fatalf("the application heard %s", heard)
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(parts[1] + "." + parts[3]))
	equal(t, "the signature of the bytes that came", parts[2], hex.EncodeToString(mac.Sum(nil)))
	agent.OK("get_run", `{"runId": %q}`, sent.Get("runId").Str).Is("environment", "rehearsal")

	// A provider follows no redirect.
	agent.OK(send, `{"project_id": "demo", "provider": "github", "event": "push"}`).Is("accepted", "false").Is("status", "307")
	equal(t, "the status of a refused event", p.Run("webhook", "--allow", "all", "github", "ping").Status, 1)
	contains(t, p.Run("webhook", "--allow", "all", "stripe", "charge.refunded", "--set", "data.object.amount=7", "--json").Stdout, `"accepted":true`, `"amount":7,`)
	state := p.State()
	state["the transcript"] = agent.Transcript()
	rig.NoLeak(t, state, secret)
}
