package capture

import (
	"bytes"
	"cmp"
	"net/mail"
	"slices"
	"strings"

	"github.com/jhillyerd/enmime/v2"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// What is taken, and what is kept of one message.
const (
	mostRequest    = 40 << 20
	mostSearched   = 1 << 20 // of each body, for links and codes
	mostBody       = 256 << 10
	mostLine       = 1000
	mostRecipients = 1000
	mostValues     = 500 // of a template
	mostFiles      = 50
)

// A letter is a message as a provider was given it.
type letter struct {
	channel     string // "" is email
	from        string
	to          []string
	subject     string
	text, html  string
	anchors     []anchor // links that neither body has
	attachments []string
	// fills are pairs of a placeholder and its value. They wait, so that a batch shares one body until then.
	fills []string
}

func (l letter) message(provider string) *runtime.Message {
	l = l.filled()
	visible, anchors := readHTML(clip(l.html, mostSearched))
	text := strings.ReplaceAll(clip(l.text, mostSearched), "\r\n", "\n")
	m := &runtime.Message{
		Provider: provider, Channel: cmp.Or(l.channel, "email"),
		From: clip(bare(l.from), mostLine), Subject: clip(l.subject, mostLine),
		Text: clip(cmp.Or(strings.TrimSpace(text), visible), mostBody), HTML: clip(l.html, mostBody),
		Links: findLinks(slices.Concat(l.anchors, anchors, anchorsIn(text), anchorsIn(visible))),
	}
	m.Codes = findCodes(m.Subject, text, visible)
	for _, to := range l.to[:min(len(l.to), mostRecipients)] {
		if to = clip(bare(to), mostLine); to != "" && !slices.Contains(m.To, to) {
			m.To = append(m.To, to)
		}
	}
	for _, name := range l.attachments[:min(len(l.attachments), mostFiles)] {
		m.Attachments = append(m.Attachments, clip(name, mostLine))
	}
	return m
}

// readMIME takes the recipients from the headers. A message too broken to parse is kept as its text.
func readMIME(raw []byte) letter {
	parser := enmime.NewParser(enmime.SkipMalformedParts(true), enmime.DisableTextConversion(true), enmime.MaxMIMEParts(1000))
	mime, err := parser.ReadEnvelope(bytes.NewReader(raw))
	if err != nil || mime.Text+mime.HTML+mime.GetHeader("From") == "" {
		return letter{text: string(raw)}
	}
	l := letter{from: mime.GetHeader("From"), subject: mime.GetHeader("Subject"), text: mime.Text, html: mime.HTML}
	for _, header := range []string{"To", "Cc", "Bcc"} {
		addresses, _ := mime.AddressList(header) // absent or unreadable, it names nobody
		for _, a := range addresses {
			l.to = append(l.to, a.Address)
		}
	}
	for _, part := range slices.Concat(mime.Attachments, mime.Inlines) {
		if part.FileName != "" {
			l.attachments = append(l.attachments, part.FileName)
		}
	}
	return l
}

// bare returns the address in "Name <address>", and anything else as it is.
func bare(address string) string {
	address = strings.TrimSpace(address)
	if open := strings.LastIndexByte(address, '<'); open >= 0 && strings.HasSuffix(address, ">") {
		return strings.TrimSpace(address[open+1 : len(address)-1])
	}
	return address
}

func notAddress(address string) bool {
	_, err := mail.ParseAddress("<" + bare(address) + ">")
	return err != nil
}

// splitAddresses takes lists with commas, in which a quoted name may have one too.
func splitAddresses(lists ...string) []string {
	var all []string
	for _, list := range lists {
		quoted := false
		for _, address := range strings.FieldsFunc(list, func(r rune) bool {
			quoted = quoted != (r == '"')
			return r == ',' && !quoted
		}) {
			if address = bare(address); address != "" {
				all = append(all, address)
			}
		}
	}
	return all
}

func clip(s string, most int) string { return strings.ToValidUTF8(s[:min(len(s), most)], "") }
