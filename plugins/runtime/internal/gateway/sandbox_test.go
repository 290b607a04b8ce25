package gateway

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func TestTheCredentialTakesTheApplicationsPlace(t *testing.T) {
	auth := func(pair string) string { return "Authorization: " + basic(pair) }
	for _, c := range []struct{ credential, header, sent, want string }{
		{"KEY", "", "Authorization: Bearer live|Cookie: a=live|X-Auth-Token: other|Idempotency-Key: 1|?api_key=live&a=%41", "Authorization: Bearer KEY|Idempotency-Key: 1|?a=%41"},
		{"KEY", "", "Apikey: live|Authorization: Bearer live", "Apikey: KEY|Authorization: Bearer KEY"},
		{"KEY", "", "Authorization: Bearer one|Authorization: Bearer two", "Authorization: Bearer KEY"},
		{"KEY", "", "Authorization: Bearer", "Authorization: Bearer KEY"},
		{"KEY", "", "Authorization: live", "Authorization: KEY"},
		{"KEY", "", "Authorization: Token token=live", "Authorization: Token token=KEY"},
		{"KEY", "", auth("live:"), auth("KEY:")},
		{"KEY", "", auth("live:X"), auth("KEY:X")},
		{"KEY", "", auth("api:live"), auth("api:KEY")},
		{"AC1:KEY", "", auth("AC0:live"), auth("AC1:KEY")},
		{"Bot KEY", "", "Authorization: Bot live", "Authorization: Bot KEY"},
		{"KEY", "", "X-Postmark-Server-Token: live|Connection: X-Postmark-Server-Token", "X-Postmark-Server-Token: KEY"},
		{"K/Y", "", "?q=1&key=live&token=live", "?q=1&key=K%2FY"},
		{"KEY", "x-shop", "Authorization: Bearer live|X-Shop: mine", "X-Shop: KEY"},
		{"KEY", "Authorization", "Accept: a", "Accept: a|Authorization: Bearer KEY"},
		{"KEY", "", "Accept: a", ""},
		{"KEY", "", "Authorization: AWS4-HMAC-SHA256 Credential=a, Signature=b", ""},
	} {
		headers, query, _ := strings.Cut(c.sent, "?")
		r := request(http.MethodGet, "https://a.test/?"+query, nil, strings.FieldsFunc(headers, func(r rune) bool { return r == '|' })...)
		var got strings.Builder
		if substitute(r, c.credential, c.header) {
			_ = r.Header.Write(&got)
			got.WriteString("?" + r.URL.RawQuery)
		}
		if got := strings.TrimRight(strings.ReplaceAll(got.String(), "\r\n", "|"), "|?"); got != c.want {
			t.Errorf("%s became %q, want %q", c.sent, got, c.want)
		}
	}
}

const credential = "sk_test/51+Canary&Zq9=x~"

func TestTheApplicationNeverLearnsTheCredential(t *testing.T) {
	rule := outside(t, "pay.test", runtime.Sandbox, func(w http.ResponseWriter, r *http.Request) {
		key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if key != credential || r.Header.Get("Accept-Encoding") != "identity" {
			t.Errorf("the provider got %v", r.Header)
		}
		w.Header().Set("Echo", key)
		switch r.URL.Path {
		case "/range":
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(key))
		case "/gzip", "/br":
			w.Header().Set("Content-Encoding", r.URL.Path[1:])
			zipped := gzip.NewWriter(w)
			fmt.Fprint(zipped, key)
			zipped.Close()
		case "/redirect":
			w.Header().Set("Location", "/followed?k="+url.QueryEscape(key))
			w.WriteHeader(http.StatusFound)
		case "/pieces":
			w.WriteHeader(http.StatusEarlyHints)
			for _, b := range []byte(key) {
				_, _ = w.Write([]byte{b})
				w.(http.Flusher).Flush()
			}
			w.Header().Set(http.TrailerPrefix+"Last", key)
		default:
			t.Errorf("%s was asked for", r.URL)
		}
	})
	rule.Credential = credential + "\n"
	r := newRig(t, rule, runtime.Rule{Host: "nokey.test", Mode: runtime.Sandbox, Upstream: rule.Upstream})
	stars := strings.Repeat("*", len(credential)-minHeld)
	for path, want := range map[string]string{"/range": stars, "/gzip": stars, "/pieces": stars, "/redirect": "", "/br": "cannot be masked"} {
		got := r.get("https://pay.test"+path, "Authorization: Bearer live", "Range: bytes=3-18", "Accept-Encoding: br")
		if !strings.Contains(got.body, want) || strings.Contains(fmt.Sprint(got), "Canary") || path == "/pieces" && got.trailer.Get("Last") == "" {
			t.Errorf("%s: %+v", path, got)
		}
	}
	r.get("https://pay.test/none")
	r.logged("https pay.test:443 GET /none block #1 no_credential 403")
	r.get("https://nokey.test/", "Authorization: Bearer live")
	r.logged("https nokey.test:443 GET / block #2 no_credential 403")
}

func TestEachFormOfAnEchoIsMasked(t *testing.T) {
	quoted := string(must(json.Marshal(credential)))
	forms := []string{
		strings.ToUpper(credential), hex.EncodeToString([]byte(credential)), url.QueryEscape(credential), url.PathEscape(credential),
		quoted, strings.ReplaceAll(quoted, "/", `\/`), strings.ReplaceAll(credential, "&", "&amp;"), strings.ReplaceAll(credential, "", "\x00"),
	}
	for _, before := range []string{"", "a", "ab"} {
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
			encoded := encoding.EncodeToString([]byte(before + credential + ":"))
			forms = append(forms, encoded, url.QueryEscape(encoded))
		}
	}
	for _, form := range forms {
		if got := newMask(credential, "").text(form); len(got) != len(form) || strings.Count(got, "*") < max(len(form)-14, len(credential)) {
			t.Errorf("%s became %s", form, got)
		}
	}
}

// However reads divide a body, it is masked as it would be whole, but for the first letters of a form.
func FuzzMaskedReader(f *testing.F) {
	f.Add([]byte("before sk_test/51"), []byte("after sk_t"), uint8(5))
	m := newMask(credential, "")
	f.Fuzz(func(t *testing.T, before, after []byte, size uint8) {
		text := bytes.Join([][]byte{before, after}, []byte(credential))
		var pieces []io.Reader
		for piece := range slices.Chunk(text, int(size)+1) {
			pieces = append(pieces, bytes.NewReader(piece))
		}
		got, whole := must(io.ReadAll(iotest.HalfReader(&maskedReader{mask: m, from: io.MultiReader(pieces...)}))), m.text(string(text))
		if len(got) != len(text) || bytes.Count(got[len(before):][:len(credential)], []byte("*")) <= len(credential)-minHeld {
			t.Fatalf("%q became %q", text, got)
		}
		for i := range got {
			if got[i] != whole[i] && got[i] != text[i] {
				t.Fatalf("%q became %q, and whole %q", text, got, whole)
			}
		}
	})
}
