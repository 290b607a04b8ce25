package capture

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A call is one request to a provider.
type call struct {
	*http.Request
	box  *Box
	body []byte
	// letters are kept once the provider has answered, so a request that it refuses can leave none.
	letters []letter
}

// route is the method and the path, as in "POST /emails".
func (c *call) route() string { return c.Method + " " + strings.TrimSuffix(c.URL.Path, "/") }

func (c *call) send(l letter) { c.letters = append(c.letters, l) }

// form returns the fields of the query and of a form of either encoding, and its files' names by field.
// A file's content is also its field's value.
func (c *call) form() (fields, files url.Values) {
	fields, files = c.URL.Query(), url.Values{}
	kind, params, _ := mime.ParseMediaType(c.Header.Get("Content-Type"))
	if kind != "multipart/form-data" {
		posted, _ := url.ParseQuery(string(c.body)) // the provider then says which field it lacks
		for name, values := range posted {
			fields[name] = slices.Concat(values, fields[name])
		}
		return fields, files
	}
	parts := multipart.NewReader(bytes.NewReader(c.body), params["boundary"])
	for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
		value, _ := io.ReadAll(part)
		fields.Add(part.FormName(), string(value))
		if part.FileName() != "" {
			files.Add(part.FormName(), part.FileName())
		}
	}
	return fields, files
}

func randomHex(digits int) string {
	random := make([]byte, (digits+1)/2)
	rand.Read(random)
	return hex.EncodeToString(random)[:digits]
}

func uuid() string {
	return fmt.Sprintf("%s-%s-4%s-a%s-%s", randomHex(8), randomHex(4), randomHex(3), randomHex(3), randomHex(12))
}
