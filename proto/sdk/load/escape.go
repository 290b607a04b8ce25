package load

import (
	"bytes"
	"html"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// An Escape is how a value is written where it lands.
type Escape string

// The escapes. AsJSON and AsNumber can only be a hole's first.
const (
	// AsJSON writes the value with its type, and AsNumber also takes the quotes off a string that is a number.
	AsJSON   Escape = "json"
	AsNumber Escape = "number"
	// InString is for between the quotes of a JSON string, and InMarkup for XML.
	InString Escape = "string"
	InMarkup Escape = "markup"
	// Percent encodes all but letters, digits and "-._~". InForm writes a space as "+", and InSegment keeps "$&+:=@".
	Percent   Escape = "percent"
	InForm    Escape = "form"
	InSegment Escape = "segment"
	// InReserved is for a parameter with allowReserved. It and InCookie keep what is percent-encoded already.
	InReserved Escape = "reserved"
	InCookie   Escape = "cookie"
)

// Write returns a JSON value as the hole takes it.
func (h *Hole) Write(value []byte) string {
	s := string(value)
	if jsontext.Value(value).Kind() == '"' {
		plain, _ := jsontext.AppendUnquote(nil, value) // invalid UTF-8 is replaced
		s = string(plain)
	}
	for _, escape := range h.Escapes {
		switch escape {
		case AsJSON, AsNumber:
			if number := jsontext.Value(s); escape == AsJSON || number.Kind() != '0' || !number.IsValid() {
				s = respell(value, escape)
			}
		case InString:
			quoted, _ := jsontext.AppendQuote(nil, s) // as above
			s = string(quoted[1 : len(quoted)-1])
		case InMarkup:
			s = html.EscapeString(s)
		case InForm:
			s = url.QueryEscape(s)
		case InSegment:
			s = url.PathEscape(s)
		case InReserved:
			s = percent(s, "/!$'()*,;=:@[]?")
		case InCookie:
			s = percent(s, "!#$&'()*+/:<=>?@[]^`{|}")
		default:
			s = percent(s, "")
		}
	}
	return s
}

// respell drops the escapes that JSON does not need, where a chain would.
func respell(value jsontext.Value, escape Escape) string {
	if bytes.IndexByte(value, '\\') >= 0 && (escape == AsJSON || bytes.Contains(value, []byte("{{"))) {
		value = value.Clone()
		_ = value.Format(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // it is JSON
	}
	return string(value)
}

func percent(s, keep string) string {
	const hex = "0123456789ABCDEF"
	out := make([]byte, 0, len(s))
	for i, c := range []byte(s) {
		encoded := c == '%' && keep != "" && i+2 < len(s) && strings.Trim(s[i+1:i+3], hex+"abcdef") == ""
		if encoded || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || strings.IndexByte("-._~", c) >= 0 || strings.IndexByte(keep, c) >= 0 {
			out = append(out, c)
		} else {
			out = append(out, '%', hex[c>>4], hex[c&15])
		}
	}
	return string(out)
}
