package capture

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const (
	addresses  = `"from": "a@x.test", "subject": "s", `
	sendgridTo = `{"from": {"email": "a@x.test"}, "subject": "s", "personalizations": [{"to": [{"email": "b@x.test"}]`
	twilioURL  = "api.twilio.com/2010-04-01/Accounts/AC0/Messages.json"
	sesURL     = "email.us-east-1.amazonaws.com/"
	hookURL    = "hooks.slack.com/services/T0/B0/" + credential
)

// In each, kept is the text of the one message that must be kept, or "" for none.
var exchanges = []struct {
	url, body    string
	status       int
	answer, kept string
}{
	{"api.resend.com/emails", `{` + addresses + `"to": "b@x.test", "html": "<p>Hi</p>"}`, 200, `"id":"`, "Hi"},
	{"API.resend.com:443/emails", `{` + addresses + `"text": "Hi"}`, 422, "missing_required_field", ""},
	{"api.resend.com/emails", `{"to": 1}`, 400, "validation_error", ""},
	{"api.resend.com/emails/batch", `[{` + addresses + `"to": "b@x.test", "text": "Hi"}, {}]`, 422, "missing_required_field", ""},
	{"api.sendgrid.com/v3/mail/send", sendgridTo + `, "substitutions": {"-n-": "Ann"}}], "content": [{"type": "text/plain", "value": "Hi -n-"}]}`, 202, "", "Hi Ann"},
	{"api.eu.sendgrid.com/v3/mail/send", sendgridTo + `, "dynamic_template_data": {"u": {"n": 10000000}}}], "template_id": "d-1"}`, 202, "", "Template d-1\nu.n: 10000000"},
	{"api.sendgrid.com/v3/mail/send", sendgridTo + `}], "template_id": "d-1", "mail_settings": {"sandbox_mode": {"enable": true}}}`, 200, "", ""},
	{"api.sendgrid.com/v3/mail/send", sendgridTo + `, "cc": [{"email": "B@x.test"}]}], "template_id": "d-1"}`, 400, `"field":"personalizations.0"`, ""},
	{"api.postmarkapp.com/email", `{` + addresses + `"To": "b@x.test, c@x.test", "TextBody": "Hi"}`, 200, `"ErrorCode":0`, "Hi"},
	{"api.postmarkapp.com/email", `{`, 422, `"ErrorCode":402`, ""},
	{"api.postmarkapp.com/email/withTemplate/", `{` + addresses + `"To": "b@x.test"}`, 422, `"ErrorCode":1101`, ""},
	{"api.postmarkapp.com/email/batch", `[{}, {` + addresses + `"To": "b@x.test", "TextBody": "Hi"}]`, 200, `"ErrorCode":300`, "Hi"},
	{"api.eu.mailgun.net/v3/mg.test/messages", "from=a@x.test&to[0]=b@x.test&text=Hi", 200, "Queued", "Hi"},
	{"api.mailgun.net/v3/mg.test/messages", "from=a@x.test&to=b@x.test", 400, "at least one of", ""},
	{sesURL, "Action=SendEmail&Source=a@x.test&Destination.CcAddresses.member.1=b@x.test&Message.Body.Text.Data=Hi&AWSAccessKeyId=" + credential, 200, "<MessageId>", "Hi"},
	{sesURL, "Action=SendRawEmail&RawMessage.Data=!", 400, "<Code>MalformedInput", ""},
	{sesURL + "v2/email/outbound-emails", `{"Content": {"Raw": {"Data": "RnJvbTogYUB4LnRlc3QKVG86IGJAeC50ZXN0CgpIaQ=="}}}`, 200, "MessageId", "Hi"},
	{twilioURL, "To=%2B15005550001&MessagingServiceSid=MG0&Body=Hi", 201, `"status":"accepted"`, "Hi"},
	{twilioURL, "To=%2B15005550001&Body=Hi", 400, `"code":21603`, ""},
	{"verify.twilio.com/v2/Services/VA0/Verifications", "To=%2B15005550001&Channel=sms&CustomCode=1234", 201, "pending", "Your verification code is: 1234"},
	{"verify.twilio.com/v2/Services/VA0/VerificationCheck", "To=%2B15005550001&Code=1234", 404, "20404", ""},
	{hookURL, `payload={"attachments": [{"title": "Hi", "fields": [{"value": "there"}]}]}`, 200, "ok", "there\nHi"},
	{"hooks.slack.com/triggers/T0/1/" + credential, `{"who": "Ann"}`, 200, `"ok":true`, "Template workflow\nwho: Ann"},
	{"hooks.slack.com/app/T0/1/" + credential, `{"text": "Hi"}`, 200, "ok", "Hi"},
	{hookURL, `{}`, 400, "no_text", ""},
	{hookURL, `text`, 400, "invalid_payload", ""},
	{"slack.com/api/chat.postMessage", "channel=C1&text=a+%26lt%3B+b&token=" + credential, 200, `"ok":true`, "a < b"},
	{"slack.com/api/chat.postMessage", `{"text": "Hi"}`, 200, "channel_not_found", ""},
}

func post(box *Box, url string, body io.Reader) (answer *httptest.ResponseRecorder, known bool) {
	request := httptest.NewRequest(http.MethodPost, "https://"+url, body) //nolint:noctx // nothing is sent
	request.Header.Set("Authorization", "Bearer "+credential)
	answer = httptest.NewRecorder()
	return answer, box.Answer("", answer, request)
}

func TestEachProviderAnswersInItsOwnWay(t *testing.T) {
	for _, e := range exchanges {
		box, dir := open(t)
		answer, known := post(box, e.url, strings.NewReader(e.body))
		var kept []string
		for _, m := range read(t, dir, runtime.MessagesRequest{}).Messages {
			kept = append(kept, m.Text)
		}
		if !known || answer.Code != e.status || !strings.Contains(answer.Body.String(), e.answer) || strings.Join(kept, "|") != e.kept {
			t.Errorf("%s %s: answered %d %s and kept %q", e.url, e.body, answer.Code, answer.Body, kept)
		}
		holdsNoCredential(t, dir)
	}
}

func TestWhatIsNotASendIsAnsweredAsUnknown(t *testing.T) {
	box, _ := open(t)
	for _, url := range []string{
		"notresend.com/emails", "s3.amazonaws.com/", "api.resend.com/domains", "api.sendgrid.com/v3/x", "api.postmarkapp.com/x",
		"api.mailgun.net/v3/x", sesURL, sesURL + "v2/x", "api.twilio.com/x", "slack.com/api/users.list",
	} {
		if answer, known := post(box, url, nil); known || !strings.Contains(answer.Body.String(), "mode mock") {
			t.Errorf("%s: %s", url, answer.Body)
		}
	}
}

func TestASlackWebhooksPathIsNotForALog(t *testing.T) {
	const path = "/services/T0/B0/" + credential
	same(t, "the paths", []string{LoggedPath("", "hooks.slack.com", path), LoggedPath("slack", "chat.example", path), LoggedPath("", "api.example", path)},
		[]string{"/services/****", "/services/****", path})
}

func TestARequestThatCannotBeKeptFails(t *testing.T) {
	box, _ := open(t)
	answer, _ := post(box, hookURL, strings.NewReader(strings.Repeat(" ", mostRequest+1)))
	same(t, "a large one", answer.Code, http.StatusRequestEntityTooLarge)
	box.Close()
	answer, _ = post(box, hookURL, strings.NewReader(`{"text": "Hi"}`))
	same(t, "a late one", answer.Code, http.StatusInternalServerError)
}

func FuzzAnyBodyIsAnswered(f *testing.F) {
	for i, e := range exchanges {
		f.Add(uint(i), e.body)
	}
	box, _ := open(f)
	f.Fuzz(func(t *testing.T, i uint, body string) {
		if answer, _ := post(box, exchanges[i%uint(len(exchanges))].url, strings.NewReader(body)); answer.Code >= http.StatusInternalServerError {
			t.Errorf("answered %d %s", answer.Code, answer.Body)
		}
	})
}
