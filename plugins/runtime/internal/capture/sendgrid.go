package capture

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

type sendgridAddress struct{ Email string }

type sendgridMail struct {
	Personalizations []struct {
		To, Cc, Bcc   []sendgridAddress
		From          sendgridAddress
		Subject       string
		Substitutions map[string]any
		Data          json.RawMessage `json:"dynamic_template_data"`
	}
	From        sendgridAddress
	Subject     string
	Content     []struct{ Type, Value string }
	Attachments []struct{ Filename string }
	Template    string `json:"template_id"`
	Settings    struct {
		Sandbox struct{ Enable bool } `json:"sandbox_mode"`
	} `json:"mail_settings"`
}

func sendgrid(c *call) reply {
	if c.route() != "POST /v3/mail/send" {
		return sendgridError(http.StatusNotFound, nil, notCaptured).unanswered()
	}
	var mail sendgridMail
	if json.Unmarshal(c.body, &mail) != nil {
		return sendgridError(http.StatusBadRequest, nil, "Bad Request")
	}
	if field, message := mail.mistake(); field != "" {
		return sendgridError(http.StatusBadRequest, &field, message)
	}
	if mail.Settings.Sandbox.Enable { // it only validates
		return ok("")
	}
	shared := mail.letter()
	for _, p := range mail.Personalizations {
		l := shared
		l.from, l.subject = cmp.Or(p.From.Email, l.from), cmp.Or(p.Subject, l.subject)
		for _, to := range slices.Concat(p.To, p.Cc, p.Bcc) {
			l.to = append(l.to, to.Email)
		}
		for tag, value := range p.Substitutions {
			l.fills = append(l.fills, tag, fmt.Sprint(value))
		}
		if mail.Template != "" && l.text+l.html == "" || strings.HasPrefix(mail.Template, "d-") {
			substitutions, _ := json.Marshal(p.Substitutions) //nolint:errchkjson // it was JSON
			l.text, l.html, l.fills = templated(mail.Template, p.Data, substitutions), "", nil
		}
		c.send(l)
	}
	return reply{status: http.StatusAccepted, body: "", header: map[string]string{"X-Message-Id": rand.Text()[:22]}}
}

func (m *sendgridMail) letter() letter {
	l := letter{from: m.From.Email, subject: m.Subject}
	for _, content := range m.Content {
		if strings.HasPrefix(content.Type, "text/html") {
			l.html = content.Value
		} else if strings.HasPrefix(content.Type, "text/plain") {
			l.text = content.Value
		}
	}
	for _, a := range m.Attachments {
		l.attachments = append(l.attachments, a.Filename)
	}
	return l
}

func (m *sendgridMail) mistake() (field, message string) {
	switch {
	case len(m.Personalizations) == 0 || len(m.Personalizations) > 1000:
		return "personalizations", "There must be 1 to 1000 personalizations."
	case notAddress(m.From.Email):
		return "from.email", "The from email does not contain a valid address."
	case len(m.Content) == 0 && m.Template == "":
		return "content", "Content is required where there is no template_id."
	}
	for i, p := range m.Personalizations {
		at, seen := fmt.Sprint("personalizations.", i), map[string]bool{}
		switch {
		case len(p.To) == 0:
			return at + ".to", "Each personalization needs at least one to address."
		case p.Subject+m.Subject+m.Template == "":
			return "subject", "The subject is required."
		}
		for list, addresses := range [][]sendgridAddress{p.To, p.Cc, p.Bcc} {
			for j, a := range addresses {
				if notAddress(a.Email) {
					return fmt.Sprintf("%s.%s.%d.email", at, []string{"to", "cc", "bcc"}[list], j), "Does not contain a valid address."
				}
				if seen[strings.ToLower(a.Email)] {
					return at, "An address may appear only once among to, cc and bcc."
				}
				seen[strings.ToLower(a.Email)] = true
			}
		}
	}
	return "", ""
}

func sendgridError(status int, field *string, message string) reply {
	return reply{status: status, body: object{"errors": []object{{"message": message, "field": field, "help": nil}}}}
}
