// Package message turns what an application tried to send into what a caller may read. The application wrote all of it.
package message

import (
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// A Message is a captured one, bounded and neutralised.
type Message struct {
	ID       int64     `json:"id"`
	At       time.Time `json:"at"`
	Provider string    `json:"provider"`
	Channel  string    `json:"channel"`
	From     string    `json:"from,omitempty"`
	To       []string  `json:"to"`
	// MoreTo counts the recipients that To leaves out.
	MoreTo  int    `json:"more_to,omitzero"`
	Subject string `json:"subject,omitempty"`
	Link
	Code        string `json:"code,omitempty"`
	Attachments int    `json:"attachments,omitzero"`
	// Withheld names each field that it had, and that is left out.
	Withheld []string `json:"withheld,omitempty"`

	// The rest come only where the body was asked for, and HTML only for a person.
	Body            string   `json:"body,omitempty"`
	BodyTruncated   bool     `json:"body_truncated,omitzero"`
	HTML            string   `json:"html,omitempty"`
	OtherLinks      []Link   `json:"other_links,omitempty"`
	OtherCodes      []string `json:"other_codes,omitempty"`
	AttachmentNames []string `json:"attachment_names,omitempty"`
}

// A View says how much of a message to show.
type View struct {
	Redactor *secret.Redactor
	// Outside returns the host and port of this machine that lead to what a link names inside, or "".
	Outside func(link string) string
	// Body is the most of the text to give, and 0 withholds it.
	Body int
	HTML bool
}

const mostListed = 10

// Show masks secrets before it clips, which could cut one in two.
func (v View) Show(m runtime.Message) Message {
	shown := Message{
		ID: m.ID, At: m.At.UTC(), Provider: among(m.Provider, runtime.Providers()), Channel: among(m.Channel, []string{"email", "sms", "chat"}),
		From: v.address(m.From), MoreTo: max(0, len(m.To)-mostListed), Subject: v.line(m.Subject, 200), Attachments: len(m.Attachments),
	}
	for _, to := range first(m.To) {
		shown.To = append(shown.To, v.address(to))
	}
	links, codes := v.links(first(m.Links)), slices.DeleteFunc(slices.Clone(first(m.Codes)), notCode)
	if len(links) > 0 {
		shown.Link, links = links[0], links[1:]
	} else if len(m.Links) > 0 {
		shown.Withheld = append(shown.Withheld, "link")
	}
	if len(codes) > 0 {
		shown.Code, codes = codes[0], codes[1:]
	} else if len(m.Codes) > 0 {
		shown.Withheld = append(shown.Withheld, "code")
	}
	if v.Body == 0 {
		shown.Withheld = append(shown.Withheld, "body")
		return shown
	}
	body := v.Redactor.String(text.Clean(m.Text))
	shown.Body, shown.BodyTruncated, shown.OtherLinks, shown.OtherCodes = text.Clip(body, v.Body), len(body) > v.Body, links, codes
	for _, name := range first(m.Attachments) {
		shown.AttachmentNames = append(shown.AttachmentNames, v.line(name, 100))
	}
	if v.HTML {
		shown.HTML = v.Redactor.String(text.Clean(m.HTML))
	}
	return shown
}

func (v View) line(s string, limit int) string { return text.Line(v.Redactor.String(s), limit) }

// address lets a few spaces pass, as a number or a sender's name has, and no sentence.
func (v View) address(s string) string {
	if s = v.line(s, 254); strings.Contains(s, " ") && len(s) > 24 {
		return "(not an address)"
	}
	return s
}

func notCode(code string) bool {
	return len(code) < 4 || len(code) > 12 || strings.ContainsFunc(code, func(r rune) bool {
		return r != '-' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
	})
}

func among(word string, known []string) string {
	if slices.Contains(known, word) {
		return word
	}
	return "unknown"
}

func first(list []string) []string { return list[:min(len(list), mostListed)] }
