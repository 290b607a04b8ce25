package capture

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
)

type postmarkEmail struct {
	From, To, Cc, Bcc           string
	Subject, TextBody, HTMLBody string
	Attachments                 []struct{ Name string }
	TemplateID                  json.Number
	TemplateAlias               string
	TemplateModel               json.RawMessage
}

// Postmark's own error codes.
const (
	postmarkBadEmail    = 300
	postmarkBadJSON     = 402
	postmarkLongBatch   = 410
	postmarkBadTemplate = 1101
)

func postmark(c *call) reply {
	var (
		one   postmarkEmail
		batch struct{ Messages []postmarkEmail }
		into  any
	)
	route := strings.ToLower(c.route())
	switch route {
	case "post /email", "post /email/withtemplate":
		into = &one
	case "post /email/batch":
		into = &batch.Messages
	case "post /email/batchwithtemplates":
		into = &batch
	default:
		return reply{status: http.StatusNotFound, body: postmarkError(http.StatusNotFound, notCaptured), unknown: true}
	}
	refuse := func(body object) reply { return reply{status: http.StatusUnprocessableEntity, body: body} }
	withTemplate := strings.Contains(route, "template")
	switch {
	case json.Unmarshal(c.body, into) != nil:
		return refuse(postmarkError(postmarkBadJSON, "Received invalid JSON input."))
	case len(batch.Messages) > 500:
		return refuse(postmarkError(postmarkLongBatch, "A batch has at most 500 messages."))
	case into == &one:
		result := one.send(c, withTemplate)
		if len(c.letters) == 0 {
			return refuse(result)
		}
		return ok(result)
	}
	results := []object{} // a batch succeeds, and each of its messages has its own code
	for _, email := range batch.Messages {
		results = append(results, email.send(c, withTemplate))
	}
	return ok(results)
}

func (e *postmarkEmail) send(c *call, withTemplate bool) object {
	l := letter{from: e.From, to: splitAddresses(e.To, e.Cc, e.Bcc), subject: e.Subject, text: e.TextBody, html: e.HTMLBody}
	template := cmp.Or(e.TemplateAlias, strings.TrimPrefix(e.TemplateID.String(), "0"))
	switch {
	case notAddress(e.From):
		return postmarkError(postmarkBadEmail, "Invalid 'From' address.")
	case len(l.to) == 0:
		return postmarkError(postmarkBadEmail, "Zero recipients specified")
	case len(l.to) > 50:
		return postmarkError(postmarkBadEmail, "A message has at most 50 recipients.")
	case slices.ContainsFunc(l.to, notAddress):
		return postmarkError(postmarkBadEmail, "Illegal email address among the recipients.")
	case withTemplate && template == "":
		return postmarkError(postmarkBadTemplate, "Either 'TemplateId' or 'TemplateAlias' is required.")
	case withTemplate:
		l.text = templated(template, e.TemplateModel)
	case l.text+l.html == "":
		return postmarkError(postmarkBadEmail, "Provide either email TextBody or HtmlBody or both.")
	}
	for _, a := range e.Attachments {
		l.attachments = append(l.attachments, a.Name)
	}
	c.send(l)
	return object{"ErrorCode": 0, "Message": "OK", "MessageID": uuid(), "SubmittedAt": time.Now().UTC(), "To": e.To}
}

func postmarkError(code int, message string) object {
	return object{"ErrorCode": code, "Message": message}
}
