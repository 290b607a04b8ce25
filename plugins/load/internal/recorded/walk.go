package recorded

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// A walker goes through JSON a token at a time, and so holds none of it.
type walker struct {
	decoder jsontext.Decoder
	path    []byte
	// starts has the length that path had where each open object began.
	starts []int
}

// walk visits each scalar, and the end of each object. A path has the letters and digits of the names that
// lead there, in lower case.
func (w *walker) walk(r io.Reader, visit func(path []byte, token jsontext.Token)) error {
	const longestName = 64
	w.decoder.Reset(r, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	w.path, w.starts = w.path[:0], w.starts[:0]
	for {
		kind, read := w.decoder.StackIndex(w.decoder.StackDepth())
		token, err := w.decoder.ReadToken()
		switch last := len(w.starts) - 1; {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case token.Kind() == '{':
			w.starts = append(w.starts, len(w.path))
		case token.Kind() == '}':
			w.path, w.starts = w.path[:w.starts[last]], w.starts[:last]
			visit(w.path, token)
		case kind == '{' && read%2 == 0:
			w.path = w.path[:w.starts[last]]
			name := token.String()
			for _, b := range []byte(name[:min(len(name), longestName)]) {
				if lower := b | 0x20; 'a' <= lower && lower <= 'z' || '0' <= b && b <= '9' {
					w.path = append(w.path, lower)
				}
			}
		case isScalar(token):
			visit(w.path, token)
		}
	}
}

func isScalar(token jsontext.Token) bool { return token.Kind() == '"' || token.Kind() == '0' }

// longestToken is what a string is cut to. A HAR file's may be a whole video.
const longestToken = 8 << 10

// documents reads one JSON document at a time, with no long token. One ends with its last line or, where it
// was cut short, before the next line of an OTLP export.
type documents struct {
	text *bufio.Reader
	// line is the number of the one that is being read.
	line int64
	// err is the file's own, which is io.EOF at its end.
	err   error
	ended bool

	depth, length int
	inString      bool
	// escape counts what is left of one.
	escape   int
	dropping bool
}

// next skips the rest of a document, and reports whether there is more.
func (d *documents) next() bool {
	if d.line > 0 {
		_, _ = io.Copy(io.Discard, d) // it keeps its own error
	}
	*d = documents{text: d.text, line: max(d.line, 1), err: d.err}
	return d.err == nil
}

func (d *documents) Read(p []byte) (n int, err error) {
	for n < len(p) && !d.ended && d.err == nil {
		var b byte
		if b, d.err = d.text.ReadByte(); d.err == nil && d.keeps(b) {
			p[n] = b
			n++
		}
	}
	if n == 0 && d.err != nil {
		return 0, d.err
	} else if n == 0 && d.ended {
		return 0, io.EOF
	}
	return n, nil
}

func (d *documents) keeps(b byte) bool {
	d.length++
	switch {
	case b == '\n':
		d.line++
		next, _ := d.text.Peek(len(`{"resourceS`))
		d.ended = d.depth <= 0 || d.inString || bytes.Equal(next, []byte(`{"resourceS`))
	case d.escape > 0:
		if d.escape--; b == 'u' {
			d.escape = 4
		}
		return !d.dropping
	case b == '"':
		d.inString, d.length = !d.inString, 0
	case d.inString && b == '\\':
		d.escape = 1
	case d.inString:
	case b == '{' || b == '[':
		d.depth, d.length = d.depth+1, 0
	case b == '}' || b == ']':
		d.depth, d.length = d.depth-1, 0
	case b == ',' || b == ':':
		d.length = 0
	}
	d.dropping = d.length > longestToken
	return !d.dropping
}
