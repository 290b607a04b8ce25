// Package ui is the look of Greenroom's web pages: their frame, their parts and their one style sheet. All
// text goes through g.Text or an attribute, which escape it. Nothing is loaded from anywhere else.
package ui

import (
	"embed"
	"net/http"
)

//go:embed assets
var assets embed.FS

// ServeAssets adds the style sheet, the script and the icon.
func ServeAssets(mux *http.ServeMux) { mux.Handle("GET /assets/", http.FileServerFS(assets)) }

// Protect sets the headers of every answer. Markup that did get into a page could still run no script, and load nothing.
func Protect(header http.Header) {
	header.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "+
		"frame-src 'self'; form-action 'self'; base-uri 'self'; frame-ancestors 'none'")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
}
