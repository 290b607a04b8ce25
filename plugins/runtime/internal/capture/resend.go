package capture

import (
	"encoding/json"
	"net/http"
	"slices"
)

type resendEmail struct {
	From, Subject, Text, HTML string
	To, Cc, Bcc               oneOrMore
	Attachments               []struct{ Filename string }
	Template                  *struct {
		ID        string
		Variables json.RawMessage
	}
}

// oneOrMore is a string or a list of them.
type oneOrMore []string

func (o *oneOrMore) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*o = oneOrMore{""}
		return json.Unmarshal(data, &(*o)[0])
	}
	return json.Unmarshal(data, (*[]string)(o))
}

func resend(c *call) reply {
	switch c.route() {
	case "POST /emails":
		var email resendEmail
		if json.Unmarshal(c.body, &email) != nil {
			return resendError(http.StatusBadRequest, "validation_error", "The request body is not a valid email in JSON.")
		}
		if name, message := email.mistake(); name != "" {
			return resendError(http.StatusUnprocessableEntity, name, message)
		}
		c.send(email.letter())
		return ok(object{"id": uuid()})
	case "POST /emails/batch":
		return resendBatch(c)
	}
	return resendError(http.StatusNotFound, "not_found", notCaptured).unanswered()
}

// resendBatch sends all or none, unless a header asks for those that are valid.
func resendBatch(c *call) reply {
	var emails []resendEmail
	if json.Unmarshal(c.body, &emails) != nil || len(emails) == 0 || len(emails) > 100 {
		return resendError(http.StatusUnprocessableEntity, "validation_error", "The request body must be an array of 1 to 100 emails.")
	}
	permissive := c.Header.Get("X-Batch-Validation") == "permissive"
	sent, refused := []object{}, []object{}
	for i, email := range emails {
		switch name, message := email.mistake(); {
		case name == "":
			c.send(email.letter())
			sent = append(sent, object{"id": uuid()})
		case permissive:
			refused = append(refused, object{"index": i, "message": message})
		default:
			return resendError(http.StatusUnprocessableEntity, name, message)
		}
	}
	if permissive {
		return ok(object{"data": sent, "errors": refused})
	}
	return ok(object{"data": sent})
}

func (e *resendEmail) mistake() (name, message string) {
	const missing, invalid = "missing_required_field", "validation_error"
	switch {
	case len(e.To) == 0:
		return missing, "Missing `to` field."
	case len(e.To) > 50:
		return invalid, "The `to` field takes at most 50 addresses."
	case slices.ContainsFunc(slices.Concat(e.To, e.Cc, e.Bcc), notAddress):
		return invalid, "Invalid `to`, `cc` or `bcc` field: write email@example.com or Name <email@example.com>."
	case e.From != "" && notAddress(e.From):
		return invalid, "Invalid `from` field: write email@example.com or Name <email@example.com>."
	case e.Template != nil && e.HTML+e.Text != "":
		return invalid, "A `template` cannot come with `html` or `text`."
	case e.Template != nil: // it may have the rest
	case e.From == "":
		return missing, "Missing `from` field."
	case e.Subject == "":
		return missing, "Missing `subject` field."
	case e.HTML+e.Text == "":
		return invalid, "Missing `html` or `text` field."
	}
	return "", ""
}

func (e *resendEmail) letter() letter {
	l := letter{from: e.From, to: slices.Concat(e.To, e.Cc, e.Bcc), subject: e.Subject, text: e.Text, html: e.HTML}
	if e.Template != nil {
		l.text = templated(e.Template.ID, e.Template.Variables)
	}
	for _, a := range e.Attachments {
		l.attachments = append(l.attachments, a.Filename)
	}
	return l
}

func resendError(status int, name, message string) reply {
	return reply{status: status, body: object{"statusCode": status, "name": name, "message": message}}
}
