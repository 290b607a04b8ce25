package capture

import (
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"net/url"
)

const sesNamespace = "http://ses.amazonaws.com/doc/2010-12-01/"

// sesQuery answers version 1 of SES, which takes forms and gives XML.
func sesQuery(c *call) reply {
	fields, _ := c.form()
	email := sesEmail{FromEmailAddress: fields.Get("Source"), Destination: destinationIn(fields, "Destination")}
	action := fields.Get("Action")
	switch action {
	case "SendEmail":
		simple := &sesSimple{Subject: sesText{fields.Get("Message.Subject.Data")}}
		simple.Body.Text.Data, simple.Body.HTML.Data = fields.Get("Message.Body.Text.Data"), fields.Get("Message.Body.Html.Data")
		email.Content.Simple = simple
	case "SendRawEmail":
		raw, err := base64.StdEncoding.DecodeString(fields.Get("RawMessage.Data"))
		if err != nil {
			return sesQueryError("MalformedInput", "RawMessage.Data is not base64.")
		}
		email.Content.Raw, email.Destination.ToAddresses = &sesRaw{raw}, members(fields, "Destinations")
	case "SendTemplatedEmail":
		email.Content.Template = &sesTemplate{TemplateName: fields.Get("Template"), TemplateData: fields.Get("TemplateData")}
	case "SendBulkTemplatedEmail":
		email.Content.Template = &sesTemplate{TemplateName: fields.Get("Template"), TemplateData: fields.Get("DefaultTemplateData")}
		return sesResult(action, element("Status", sesQueryBulk(c, email, fields)))
	case "GetSendQuota": // django-ses asks before it sends
		return sesResult(action, element("Max24HourSend", "50000.0")+element("MaxSendRate", "1000.0")+element("SentLast24Hours", "0.0"))
	default:
		return sesQueryError("InvalidAction", notCaptured).unanswered()
	}
	if mistake := email.send(c); mistake != "" {
		return sesQueryError("InvalidParameterValue", mistake)
	}
	return sesResult(action, element("MessageId", sesID()))
}

func sesQueryBulk(c *call, email sesEmail, fields url.Values) (statuses string) {
	for i := 1; i <= 50; i++ {
		entry := fmt.Sprint("Destinations.member.", i)
		email.Destination, email.replacement = destinationIn(fields, entry+".Destination"), fields.Get(entry+".ReplacementTemplateData")
		if d := email.Destination; len(d.ToAddresses)+len(d.CcAddresses)+len(d.BccAddresses) == 0 {
			break
		}
		if mistake := email.send(c); mistake != "" {
			statuses += element("member", element("Status", "InvalidParameterValue")+element("Error", html.EscapeString(mistake)))
		} else {
			statuses += element("member", element("Status", "Success")+element("MessageId", sesID()))
		}
	}
	return statuses
}

func destinationIn(fields url.Values, name string) sesDestination {
	return sesDestination{members(fields, name+".ToAddresses"), members(fields, name+".CcAddresses"), members(fields, name+".BccAddresses")}
}

// members reads a list, which is written NAME.member.1 and so on.
func members(fields url.Values, name string) (list []string) {
	for {
		key := fmt.Sprint(name, ".member.", len(list)+1)
		if !fields.Has(key) {
			return list
		}
		list = append(list, fields.Get(key))
	}
}

func sesResult(action, result string) reply {
	id := uuid()
	return sesXML(http.StatusOK, action+"Response", id, element(action+"Result", result)+element("ResponseMetadata", element("RequestId", id)))
}

func sesQueryError(code, message string) reply {
	id, failure := uuid(), element("Type", "Sender")+element("Code", code)+element("Message", html.EscapeString(message))
	return sesXML(http.StatusBadRequest, "ErrorResponse", id, element("Error", failure)+element("RequestId", id))
}

func sesXML(status int, root, id, inner string) reply {
	return reply{
		status: status, header: map[string]string{"Content-Type": "text/xml", "X-Amzn-Requestid": id},
		body: fmt.Sprintf("<%s xmlns=%q>%s</%[1]s>", root, sesNamespace, inner),
	}
}

func element(name, inner string) string { return "<" + name + ">" + inner + "</" + name + ">" }
