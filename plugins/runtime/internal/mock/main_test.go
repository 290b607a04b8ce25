package mock

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/shape"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

var scratch = must(os.MkdirTemp("", "greenroom-mock-"))

func TestMain(m *testing.M) {
	defer os.RemoveAll(scratch)
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// httpPlugin is what reads a document for the host.
var httpPlugin = sync.OnceValue(func() string {
	path := filepath.Join(scratch, "http")
	if out, err := exec.Command("go", "build", "-C", "../../../http", "-o", path, ".").CombinedOutput(); err != nil {
		panic(string(out))
	}
	return path
})

func catalogOf(tb testing.TB, path string) *protocol.Catalog {
	tb.Helper()
	provider := protocol.Provider{Source: must(filepath.Abs(path)), Config: json.RawMessage(`{"response_examples":true}`)}
	return must(plugintest.StartBinary(tb, httpPlugin()).Protocol().Catalog(tb.Context(), &protocol.CatalogRequest{Provider: provider}))
}

func corpusSpec(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(cmp.Or(os.Getenv("GREENROOM_CORPUS"), "../../../../../shared/corpus"), "openapi", name)
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Skipf("no corpus of real specs; set GREENROOM_CORPUS: %v", err)
	}
	dir := tb.TempDir()
	switch {
	case name == "digitalocean.tar.gz":
		must(exec.CommandContext(tb.Context(), "tar", "-xzf", path, "-C", dir).Output())
		return filepath.Join(dir, "digitalocean", "DigitalOcean-public.v2.yaml")
	case strings.HasSuffix(name, ".gz"):
		path = filepath.Join(dir, strings.TrimSuffix(name, ".gz"))
		must(0, os.WriteFile(path, must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(data))))), 0o600))
	}
	return path
}

type client struct {
	testing.TB
	*Mock
}

func mockOf(tb testing.TB, catalog *protocol.Catalog) client {
	tb.Helper()
	return client{tb, must(New("api.example", runtime.Mock{Catalog: must(catalog.MarshalBinary())}))}
}

type response struct {
	*httptest.ResponseRecorder
	tb      testing.TB
	request string
	known   bool
}

// do sends "METHOD /path". A body is JSON or a form, and headers are pairs.
func (c client) do(request, body string, headers ...string) response {
	method, target, _ := strings.Cut(request, " ")
	r := httptest.NewRequestWithContext(c.Context(), method, "https://api.example"+target, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if strings.HasPrefix(body, "{") {
		r.Header.Set("Content-Type", "application/json")
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	out := response{ResponseRecorder: httptest.NewRecorder(), tb: c.TB, request: request}
	out.known = c.Answer(out, r)
	return out
}

func (r response) status(want int) response {
	r.tb.Helper()
	if r.Code != want {
		r.tb.Errorf("%s: got %d, want %d: %.500s", r.request, r.Code, want, r.Body)
	}
	return r
}

// get returns the JSON at a dotted path, or a string's text. # is each item of an array.
func (r response) get(path string) string {
	var value any
	_ = shape.Decode(r.Body.Bytes(), &value)
	value = pick(value, strings.FieldsFunc(path, func(r rune) bool { return r == '.' }))
	if text, ok := value.(string); ok {
		return text
	}
	return string(must(json.Marshal(value)))
}

func pick(value any, path []string) any {
	if len(path) == 0 {
		return value
	}
	items, isArray := value.([]any)
	if i, err := strconv.Atoi(path[0]); err == nil && i < len(items) {
		return pick(items[i], path[1:])
	} else if isArray {
		picked := []any{}
		for _, item := range items {
			picked = append(picked, pick(item, path[1:]))
		}
		return picked
	}
	object, _ := value.(map[string]any)
	return pick(object[path[0]], path[1:])
}

// is takes pairs of a path and what must be there.
func (r response) is(pairs ...string) response {
	r.tb.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := r.get(pairs[i]); got != pairs[i+1] {
			r.tb.Errorf("%s: %s is %.300s, want %s, in %.1000s", r.request, pairs[i], got, pairs[i+1], r.Body)
		}
	}
	return r
}
