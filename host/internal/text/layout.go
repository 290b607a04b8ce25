package text

import (
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// LayOut indents a JSON object or array, which may be cut short, and changes only its white space.
// Other text is returned as it is.
func LayOut(s string) string {
	if !beginsJSON(s) {
		return s
	}
	const deepest = 40
	var out strings.Builder
	var last byte
	depth, quoted, escaped := 0, false, false
	for _, c := range []byte(s) {
		if quoted {
			quoted, escaped = escaped || c != '"', !escaped && c == '\\'
			out.WriteByte(c)
			continue
		}
		if c <= ' ' {
			continue
		}
		opened, closes := last == '{' || last == '[', c == '}' || c == ']'
		if opened {
			depth++
		}
		if closes {
			depth--
		}
		if opened != closes || last == ',' {
			out.WriteString("\n" + strings.Repeat("  ", min(depth, deepest)))
		} else if last == ':' {
			out.WriteByte(' ')
		}
		out.WriteByte(c)
		last, quoted = c, c == '"'
	}
	return out.String()
}

func beginsJSON(s string) bool {
	dec := jsontext.NewDecoder(strings.NewReader(s), Lenient())
	if kind := dec.PeekKind(); kind != '{' && kind != '[' {
		return false
	}
	if _, err := dec.ReadValue(); err != nil {
		return errors.Is(err, io.ErrUnexpectedEOF)
	}
	return strings.TrimSpace(s[dec.InputOffset():]) == ""
}
