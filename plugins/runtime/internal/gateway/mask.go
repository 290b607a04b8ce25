package gateway

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"html"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A mask writes stars over a credential, in each form in which a server might echo it and in any
// letter case. Lengths do not change, so Content-Length and the frames of gRPC and WebSocket stay true.
type mask struct {
	forms   [][]byte
	longest int
}

// newMask also takes the Authorization header as it was sent.
func newMask(credential, authorization string) *mask {
	secrets := []string{credential}
	if i := strings.LastIndexAny(credential, " :"); i >= 0 && len(credential)-i > 8 {
		secrets = append(secrets, credential[i+1:])
	}
	if encoded, ok := strings.CutPrefix(authorization, "Basic "); ok {
		secrets = append(secrets, encoded)
	}
	var forms []string
	for _, secret := range secrets {
		inUTF16 := strings.Join(strings.Split(secret, ""), "\x00") // which an Accept header can ask for
		forms = append(forms, hex.EncodeToString([]byte(secret)), inUTF16)
		for _, text := range append(inBase64(secret), secret) {
			forms = append(forms, escapes(text)...)
		}
	}
	slices.Sort(forms)
	m := &mask{}
	for _, form := range slices.Compact(forms) {
		m.forms, m.longest = append(m.forms, lower([]byte(form))), max(m.longest, len(form))
	}
	return m
}

// inBase64 gives a secret's encodings on its own, and at each of the three offsets within a longer text.
func inBase64(secret string) (forms []string) {
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(secret)))
		for offset := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, offset), secret...))
			if from, to := (offset*8+5)/6, (offset+len(secret))*8/6; to-from >= 6 {
				forms = append(forms, encoded[from:to])
			}
		}
	}
	return forms
}

func escapes(text string) []string {
	quoted := strconv.Quote(text)
	quoted = quoted[1 : len(quoted)-1]
	markup := []string{"<", `\u003c`, ">", `\u003e`, "&", `\u0026`}
	query := url.QueryEscape(text)
	return []string{
		text, html.EscapeString(text),
		query, url.QueryEscape(query), url.PathEscape(text), strings.NewReplacer("%2F", "/", "+", "%20").Replace(query),
		quoted, strings.ReplaceAll(quoted, "/", `\/`), strings.NewReplacer(markup...).Replace(quoted),
		strings.NewReplacer(append(markup, "/", `\/`)...).Replace(quoted),
		strings.NewReplacer(append(markup, "=", `\u003d`, "'", `\u0027`)...).Replace(quoted), // Gson
		strings.NewReplacer(append(markup, "+", `\u002b`, "'", `\u0027`)...).Replace(quoted), // .NET
	}
}

// lower, unlike bytes.ToLower, keeps every byte in its place.
func lower(text []byte) []byte {
	out := bytes.Clone(text)
	for i, b := range out {
		if 'A' <= b && b <= 'Z' {
			out[i] += 'a' - 'A'
		}
	}
	return out
}

// cover puts stars in text wherever lowered, which is as long, has a form.
func (m *mask) cover(text, lowered []byte) {
	for _, form := range m.forms {
		for at := 0; ; at++ {
			i := bytes.Index(lowered[at:], form)
			if i < 0 {
				break
			}
			at += i
			copy(text[at:], bytes.Repeat([]byte("*"), len(form)))
		}
	}
}

func (m *mask) text(text string) string {
	out := []byte(text)
	m.cover(out, lower(out))
	return string(out)
}

// minHeld is the shortest start of a form that is held back until more comes. Holding
// less would stall a stream whose message merely ends in the credential's first letter.
const minHeld = 4

// unfinished gives the length of the longest end of lowered that is the start of a form.
func (m *mask) unfinished(lowered []byte) int {
	for n := min(m.longest-1, len(lowered)); n >= minHeld; n-- {
		end := lowered[len(lowered)-n:]
		if slices.ContainsFunc(m.forms, func(form []byte) bool { return len(form) > n && bytes.HasPrefix(form, end) }) {
			return n
		}
	}
	return 0
}

// A maskedReader covers forms however reads divide them.
type maskedReader struct {
	mask *mask
	from io.Reader
	// text[:sent] is kept to match against, text[sent:ready] is to be read, and the rest is held back.
	text, lowered []byte
	sent, ready   int
	err           error
}

func (r *maskedReader) Read(p []byte) (int, error) {
	for r.sent == r.ready && len(p) > 0 {
		if r.err != nil {
			return 0, r.err
		}
		old := max(r.sent-r.mask.longest, 0)
		r.text, r.lowered, r.sent = slices.Delete(r.text, 0, old), slices.Delete(r.lowered, 0, old), r.sent-old
		var n int
		n, r.err = r.from.Read(p)
		r.text, r.lowered = append(r.text, p[:n]...), append(r.lowered, lower(p[:n])...)
		r.mask.cover(r.text, r.lowered)
		if r.ready = len(r.text); !errors.Is(r.err, io.EOF) {
			r.ready = max(r.ready-r.mask.unfinished(r.lowered), r.sent)
		}
	}
	n := copy(p, r.text[r.sent:r.ready])
	r.sent += n
	return n, nil
}
