package capture

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

type slackMessage struct {
	Channel, Text, Username, User, TS string
	Markdown                          string `json:"markdown_text"`
	Thread                            string `json:"thread_ts"`
	Blocks, Attachments               json.RawMessage
}

// Who Slack says that the application is.
const slackTeam, slackUser, slackBot = "T0GREENROOM", "U0GREENROOM", "B0GREENROOM"

func slack(c *call) reply {
	m, readable := readSlack(c)
	method, isAPI := strings.CutPrefix(c.URL.Path, "/api/")
	switch {
	case strings.HasPrefix(c.URL.Path, "/triggers/"), strings.HasPrefix(c.URL.Path, "/workflows/"): // they take a workflow's own variables
		c.send(letter{channel: "chat", to: []string{"webhook"}, text: templated("workflow", c.body)})
		return ok(object{"ok": true})
	case c.Method == http.MethodPost && hookPrefix(c.URL.Path) != "":
		return m.hook(c, readable)
	case method == "auth.test": // Bolt asks as it starts
		return ok(object{"ok": true, "url": "https://greenroom.slack.com/", "team": "Greenroom", "user": "app", "team_id": slackTeam, "user_id": slackUser, "bot_id": slackBot})
	case !isAPI || method != "chat.postMessage" && method != "chat.postEphemeral" && method != "chat.update":
		return ok(object{"ok": false, "error": "unknown_method", "response_metadata": object{"messages": []string{notCaptured}}}).unanswered()
	}
	l := m.letter()
	if mistake := m.mistake(readable, l); mistake != "" {
		return ok(object{"ok": false, "error": mistake})
	}
	c.send(l)
	now := time.Now()
	ts := cmp.Or(m.TS, fmt.Sprintf("%d.%06d", now.Unix(), now.Nanosecond()/1000))
	if method == "chat.postEphemeral" {
		return ok(object{"ok": true, "message_ts": ts})
	}
	posted := object{"type": "message", "text": m.Text, "user": slackUser, "bot_id": slackBot, "team": slackTeam, "ts": ts}
	for name, value := range map[string]any{"blocks": decode(m.Blocks), "attachments": decode(m.Attachments), "thread_ts": m.Thread} {
		if value != nil && value != "" {
			posted[name] = value
		}
	}
	return ok(object{"ok": true, "channel": m.Channel, "ts": ts, "message": posted})
}

// LoggedPath returns a request's path without the part that is a credential, as that of a Slack webhook is.
// The provider "" is told from the host.
func LoggedPath(provider, host, path string) string {
	if prefix := hookPrefix(path); prefix != "" && cmp.Or(provider, providerOf(host)) == "slack" {
		return prefix + "****"
	}
	return path
}

// hookPrefix returns the first segment of a path whose rest is a credential, or "".
func hookPrefix(path string) string {
	for _, prefix := range []string{"/services/", "/actions/", "/commands/", "/app/", "/triggers/", "/workflows/"} {
		if strings.HasPrefix(path, prefix) {
			return prefix
		}
	}
	return ""
}

// hook answers in plain text, as an incoming webhook and a response_url do.
func (m *slackMessage) hook(c *call, readable bool) reply {
	m.Channel = cmp.Or(m.Channel, "webhook")
	l := m.letter()
	switch mistake := m.mistake(readable, l); mistake {
	case "":
		c.send(l)
		return ok("ok")
	case "invalid_json":
		return reply{status: http.StatusBadRequest, body: "invalid_payload"}
	default:
		return reply{status: http.StatusBadRequest, body: mistake}
	}
}

// readSlack takes JSON, a form, or a form whose payload is JSON.
func readSlack(c *call) (m slackMessage, readable bool) {
	body := bytes.TrimSpace(c.body)
	if !bytes.HasPrefix(body, []byte("{")) {
		f, _ := c.form()
		if body = []byte(f.Get("payload")); len(body) == 0 {
			return slackMessage{
				Channel: f.Get("channel"), Text: f.Get("text"), Username: f.Get("username"), User: f.Get("user"), TS: f.Get("ts"),
				Markdown: f.Get("markdown_text"), Thread: f.Get("thread_ts"), Blocks: []byte(f.Get("blocks")), Attachments: []byte(f.Get("attachments")),
			}, strings.HasPrefix(c.URL.Path, "/api/")
		}
	}
	readable = json.Unmarshal(body, &m) == nil
	for _, list := range []*json.RawMessage{&m.Blocks, &m.Attachments} {
		if encoded, is := decode(*list).(string); is {
			*list = []byte(encoded)
		}
	}
	return m, readable
}

func (m *slackMessage) mistake(readable bool, l letter) string {
	blocks, isList := decode(m.Blocks).([]any)
	switch {
	case !readable:
		return "invalid_json"
	case m.Channel == "":
		return "channel_not_found"
	case !isList && len(m.Blocks) > 0 && string(m.Blocks) != "null":
		return "invalid_blocks_format"
	case len(blocks) > 50:
		return "invalid_blocks"
	case l.text == "" && len(blocks) == 0 && decode(m.Attachments) == nil:
		return "no_text"
	}
	return ""
}

var slackLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<(https?://[^|>\s]+)(?:\|([^>]*))?>`) })

func (m *slackMessage) letter() letter {
	l := letter{channel: "chat", from: m.Username, to: []string{m.Channel, m.User}}
	lines := []string{m.Text, m.Markdown}
	for _, list := range []json.RawMessage{m.Blocks, m.Attachments} {
		label := "" // a button's text comes just before its url
		walk(list, func(path, value string) {
			switch path[strings.LastIndexByte(path, '.')+1:] {
			case "text", "pretext", "title", "value", "footer":
				if !strings.HasSuffix(path, "value") || strings.HasPrefix(path, "fields.") {
					lines, label = append(lines, value), value
				}
			case "url", "title_link":
				l.anchors = append(l.anchors, anchor{url: value, label: clip(label, mostLine)})
			}
		})
	}
	text := slackLink().ReplaceAllString(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"), "$2 <$1>")
	l.text = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace(text)
	return l
}
