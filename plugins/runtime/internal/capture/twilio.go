package capture

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

func twilio(c *call) reply {
	fields, _ := c.form()
	if rest, is := strings.CutPrefix(c.route(), "POST /2010-04-01/Accounts/"); is && strings.HasSuffix(rest, "/Messages.json") {
		return twilioMessage(c, strings.TrimSuffix(rest, "/Messages.json"), fields)
	}
	rest, isVerify := strings.CutPrefix(c.route(), "POST /v2/Services/")
	switch service, action, _ := strings.Cut(rest, "/"); {
	case isVerify && action == "Verifications":
		return c.box.verifications.start(c, service, fields)
	case isVerify && action == "VerificationCheck":
		return c.box.verifications.check(service, fields)
	}
	return twilioError(http.StatusNotFound, 20404, notCaptured).unanswered()
}

func twilioMessage(c *call, account string, fields url.Values) reply {
	to, from, body, service := fields.Get("To"), fields.Get("From"), fields.Get("Body"), fields.Get("MessagingServiceSid")
	l := letter{channel: "sms", from: cmp.Or(from, service), to: []string{to}, text: body, attachments: fields["MediaUrl"]}
	if template := fields.Get("ContentSid"); template != "" {
		l.text = templated(template, []byte(fields.Get("ContentVariables")))
	}
	switch {
	case to == "":
		return twilioError(http.StatusBadRequest, 21604, "A 'To' phone number is required.")
	case notNumber(to):
		return twilioError(http.StatusBadRequest, 21211, "Invalid 'To' Phone Number")
	case l.from == "":
		return twilioError(http.StatusBadRequest, 21603, "A 'From' phone number is required.")
	case l.text == "" && len(l.attachments) == 0:
		return twilioError(http.StatusBadRequest, 21602, "Message body is required.")
	case utf8.RuneCountInString(body) > 1600:
		return twilioError(http.StatusBadRequest, 21617, "The body is longer than 1600 characters.")
	}
	c.send(l)
	sid, status := "SM"+randomHex(32), "queued"
	if len(l.attachments) > 0 {
		sid = "MM" + sid[2:]
	}
	if fields.Has("SendAt") {
		status = "scheduled"
	} else if service != "" {
		status = "accepted"
	}
	now, uri := time.Now().UTC().Format(time.RFC1123Z), "/2010-04-01/Accounts/"+account+"/Messages/"+sid
	return reply{status: http.StatusCreated, body: object{
		"sid": sid, "account_sid": account, "api_version": "2010-04-01", "status": status, "direction": "outbound-api",
		"to": to, "from": orNull(from), "messaging_service_sid": orNull(service), "body": body,
		"num_segments": strconv.Itoa(segments(body)), "num_media": strconv.Itoa(len(l.attachments)),
		"date_created": now, "date_updated": now, "date_sent": nil, "error_code": nil, "error_message": nil, "price": nil, "price_unit": "USD",
		"uri": uri + ".json", "subresource_uris": object{"media": uri + "/Media.json"},
	}}
}

// notNumber is lenient, as Twilio is about spaces and dashes. A channel such as whatsapp: may come first.
func notNumber(to string) bool {
	to = to[strings.IndexByte(to, ':')+1:]
	return strings.Trim(to, "+0123456789 -().") != "" || len(digitsOf(to)) < 5 || len(digitsOf(to)) > 17
}

// segments takes ASCII for the GSM alphabet, which is nearly so.
func segments(body string) int {
	whole, part, length := 160, 153, utf8.RuneCountInString(body)
	if length != len(body) {
		whole, part = 70, 67
	}
	if length <= whole {
		return 1
	}
	return (length + part - 1) / part
}

func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

func twilioError(status, code int, message string) reply {
	return reply{status: status, body: object{
		"code": code, "message": message, "more_info": fmt.Sprint("https://www.twilio.com/docs/errors/", code), "status": status,
	}}
}
