package ui

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// File returns a page that stands alone: it holds the style sheet, runs nothing and loads nothing.
func File(title string, body ...g.Node) []byte {
	style, _ := assets.ReadFile("assets/style.css")    // it is embedded
	style = bytes.ReplaceAll(style, []byte("\r"), nil) // a browser drops them before it takes the hash
	sum := sha256.Sum256(style)
	policy := "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'; base-uri 'none'; form-action 'none'"
	head := g.Group{h.Meta(g.Attr("http-equiv", "Content-Security-Policy"), h.Content(policy)), h.StyleEl(g.Raw(string(style)))}
	var page bytes.Buffer
	_ = document(title, head, h.Main(body...)).Render(&page) // a buffer takes all
	return page.Bytes()
}
