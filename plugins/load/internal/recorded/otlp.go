package recorded

import (
	"bufio"
	"bytes"
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A span gathers what is read of one. Its members may come in any order.
type span struct {
	request

	server     bool
	url        string
	key, value string
}

// readOTLP takes one export, or one on each line, as the Collector's file exporter writes them.
func readOTLP(text *bufio.Reader, c *census) {
	c.Format = "otlp"
	var w walker
	for d := (&documents{text: text}); d.next(); {
		var s span
		line := d.line
		err := w.walk(d, func(path []byte, token jsontext.Token) {
			member, inSpan := bytes.CutPrefix(path, []byte("resourcespansscopespansspans"))
			if !inSpan {
				member, inSpan = bytes.CutPrefix(path, []byte("resourcespansinstrumentationlibraryspansspans"))
			}
			if inSpan && len(member) > 0 {
				s.set(member, token)
			} else if inSpan {
				if s.target = cmp.Or(s.target, s.url); s.server && s.method+s.target+s.route != "" && !c.add(s.request) {
					c.unreadable(line)
				}
				s = span{}
			}
		})
		if err != nil {
			c.unreadable(line)
		}
	}
}

func (s *span) set(member []byte, token jsontext.Token) {
	switch string(member) {
	case "kind":
		s.server = token.String() == "2" || strings.EqualFold(token.String(), "SPAN_KIND_SERVER")
	case "starttimeunixnano":
		s.at = parseTime(token.String())
	case "attributeskey":
		s.key = token.String()
	case "attributesvaluestringvalue", "attributesvalueintvalue":
		s.value = token.String()
	case "attributes":
		switch s.key {
		case "http.request.method", "http.method":
			s.method = s.value
		case "url.path", "http.target":
			s.target = s.value
		case "url.full", "http.url":
			s.url = s.value
		case "http.route":
			s.route = s.value
		case "http.response.status_code", "http.status_code":
			s.status = leadingNumber(s.value)
		}
		s.key, s.value = "", ""
	}
}
