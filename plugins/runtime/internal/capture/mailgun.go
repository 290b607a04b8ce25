package capture

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

func mailgun(c *call) reply {
	rest, isV3 := strings.CutPrefix(c.route(), "POST /v3/")
	domain, action, _ := strings.Cut(rest, "/")
	if !isV3 || action != "messages" && action != "messages.mime" {
		return reply{status: http.StatusNotFound, body: object{"message": notCaptured}, unknown: true}
	}
	fields, files := c.form()
	l := mailgunLetter(fields, files)
	if action == "messages.mime" {
		l = readMIME([]byte(fields.Get("message")))
	}
	to := splitAddresses(fields["to"]...)
	l.to = slices.Concat(to, splitAddresses(slices.Concat(fields["cc"], fields["bcc"])...))
	var batch map[string]json.RawMessage
	mistake := ""
	switch {
	case action == "messages.mime" && fields.Get("message") == "":
		mistake = "message parameter is missing"
	case action == "messages" && l.from == "" && !fields.Has("template"):
		mistake = "from parameter is missing"
	case len(to) == 0:
		mistake = "to parameter is missing"
	case len(l.to) > mostRecipients:
		mistake = "a message has at most 1000 recipients"
	case slices.ContainsFunc(l.to, notAddress):
		mistake = "to parameter is not a valid address"
	case action == "messages" && l.text+l.html == "":
		mistake = "Need at least one of 'text', 'html' or 'template' parameters specified"
	case fields.Has("recipient-variables") && json.Unmarshal([]byte(fields.Get("recipient-variables")), &batch) != nil:
		mistake = "'recipient-variables' parameter is not a valid JSON"
	}
	if mistake != "" {
		return reply{status: http.StatusBadRequest, body: object{"message": mistake}}
	}
	if batch == nil {
		c.send(l)
	} else {
		sendEach(c, l, len(to), batch)
	}
	id := fmt.Sprintf("<%s.%s@%s>", time.Now().UTC().Format("20060102150405"), randomHex(16), domain)
	return ok(object{"id": id, "message": "Queued. Thank you."})
}

// sendEach gives the first count recipients a message each, with their own variables. The others get every copy.
func sendEach(c *call, shared letter, count int, variables map[string]json.RawMessage) {
	for _, to := range shared.to[:count] {
		l := shared
		l.to, l.fills = slices.Concat([]string{to}, shared.to[count:]), []string{"%recipient%", to, "%recipient_email%", to}
		walk(variables[to], func(name, value string) { l.fills = append(l.fills, "%recipient."+name+"%", value) })
		c.send(l)
	}
}

func mailgunLetter(fields, files url.Values) letter {
	// The PHP client numbers a field that repeats, as in to[0].
	for _, form := range []url.Values{fields, files} {
		for _, name := range []string{"to", "cc", "bcc", "attachment", "inline"} {
			for i := 0; form.Has(fmt.Sprintf("%s[%d]", name, i)); i++ {
				form.Add(name, form.Get(fmt.Sprintf("%s[%d]", name, i)))
			}
		}
	}
	l := letter{
		from: fields.Get("from"), subject: fields.Get("subject"), text: fields.Get("text"), html: fields.Get("html"),
		attachments: slices.Concat(files["attachment"], files["inline"]),
	}
	if fields.Get("template") != "" {
		own := map[string]string{}
		for name := range fields {
			if variable, is := strings.CutPrefix(name, "v:"); is {
				own[variable] = fields.Get(name)
			}
		}
		values, _ := json.Marshal(own) //nolint:errchkjson // strings always encode
		l.text = templated(fields.Get("template"), []byte(cmp.Or(fields.Get("t:variables"), fields.Get("h:X-Mailgun-Variables"))), values)
	}
	return l
}
