package capture

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

type sesText struct{ Data string }

type sesDestination struct{ ToAddresses, CcAddresses, BccAddresses []string }

type sesSimple struct {
	Subject     sesText
	Body        struct{ Text, HTML sesText }
	Attachments []struct{ FileName string }
}

type sesTemplate struct {
	TemplateName, TemplateArn, TemplateData string
	TemplateContent                         *struct{ Subject, Text, HTML string }
}

type sesRaw struct{ Data []byte }

// A sesEmail is as version 2 takes it. Version 1's forms are read into one.
type sesEmail struct {
	FromEmailAddress string
	Destination      sesDestination
	Content          struct {
		Simple   *sesSimple
		Raw      *sesRaw
		Template *sesTemplate
	}
	// replacement has the values that one entry of a bulk send lays over the template's.
	replacement string
}

func ses(c *call) reply {
	switch c.route() {
	case "POST /v2/email/outbound-emails":
		var email sesEmail
		if json.Unmarshal(c.body, &email) != nil {
			return sesError(http.StatusBadRequest, "BadRequestException", "The request is not an email in JSON.")
		}
		if mistake := email.send(c); mistake != "" {
			return sesError(http.StatusBadRequest, "BadRequestException", mistake)
		}
		return ok(object{"MessageId": sesID()})
	case "POST /v2/email/outbound-bulk-emails":
		return sesBulk(c)
	case "POST ", "GET ":
		return sesQuery(c)
	}
	return sesError(http.StatusNotFound, "NotFoundException", notCaptured).unanswered()
}

func sesBulk(c *call) reply {
	var bulk struct {
		FromEmailAddress string
		DefaultContent   struct{ Template *sesTemplate }
		BulkEmailEntries []struct {
			Destination             sesDestination
			ReplacementEmailContent struct {
				ReplacementTemplate struct{ ReplacementTemplateData string }
			}
		}
	}
	if json.Unmarshal(c.body, &bulk) != nil || bulk.DefaultContent.Template == nil || len(bulk.BulkEmailEntries) == 0 || len(bulk.BulkEmailEntries) > 50 {
		return sesError(http.StatusBadRequest, "BadRequestException", "A bulk send needs a template, and 1 to 50 entries.")
	}
	var results []object
	for _, entry := range bulk.BulkEmailEntries {
		email := sesEmail{
			FromEmailAddress: bulk.FromEmailAddress, Destination: entry.Destination,
			replacement: entry.ReplacementEmailContent.ReplacementTemplate.ReplacementTemplateData,
		}
		email.Content.Template = bulk.DefaultContent.Template
		if mistake := email.send(c); mistake != "" {
			results = append(results, object{"Status": "INVALID_PARAMETER", "Error": mistake})
		} else {
			results = append(results, object{"Status": "SUCCESS", "MessageId": sesID()})
		}
	}
	return ok(object{"BulkEmailEntryResults": results})
}

func (e *sesEmail) send(c *call) (mistake string) {
	var l letter
	switch content := e.Content; {
	case content.Raw != nil && len(content.Raw.Data) > 0:
		l = readMIME(content.Raw.Data)
	case content.Simple != nil:
		l = letter{subject: content.Simple.Subject.Data, text: content.Simple.Body.Text.Data, html: content.Simple.Body.HTML.Data}
		for _, a := range content.Simple.Attachments {
			l.attachments = append(l.attachments, a.FileName)
		}
	case content.Template != nil:
		l = content.Template.letter(e.replacement)
	default:
		return "The message has no content."
	}
	l.from = cmp.Or(e.FromEmailAddress, l.from)
	if to := slices.Concat(e.Destination.ToAddresses, e.Destination.CcAddresses, e.Destination.BccAddresses); len(to) > 0 {
		l.to = to
	}
	switch {
	case l.from == "":
		return "Missing required header 'From'."
	case len(l.to) == 0:
		return "Missing required header 'To'."
	case len(l.to) > 50:
		return "Recipient count exceeds 50."
	case notAddress(l.from) || slices.ContainsFunc(l.to, notAddress):
		return "Illegal address"
	}
	c.send(l)
	return ""
}

// letter fills the plain {{names}} of a template that came with the request.
func (t *sesTemplate) letter(replacement string) letter {
	data := []byte(t.TemplateData)
	if own, _ := decode([]byte(replacement)).(map[string]any); len(own) > 0 {
		data = []byte(replacement)
	}
	if t.TemplateContent == nil {
		return letter{text: templated(cmp.Or(t.TemplateName, t.TemplateArn), data)}
	}
	l := letter{subject: t.TemplateContent.Subject, text: t.TemplateContent.Text, html: t.TemplateContent.HTML}
	for _, values := range [][]byte{data, []byte(t.TemplateData)} { // the first for a name wins
		walk(values, func(name, value string) {
			if len(l.fills) < 4*mostValues {
				l.fills = append(l.fills, "{{"+name+"}}", value, "{{ "+name+" }}", value)
			}
		})
	}
	return l
}

func sesID() string { return strings.Join([]string{"0100" + randomHex(12), uuid(), "000000"}, "-") }

func sesError(status int, kind, message string) reply {
	return reply{status: status, body: object{"message": message}, header: map[string]string{"X-Amzn-Errortype": kind, "X-Amzn-Requestid": uuid()}}
}
