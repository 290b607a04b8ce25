package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/greenroom-dev/greenroom/plugins/http/internal/source"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

const (
	v2  = "swagger: '2.0'\n"
	v30 = "openapi: 3.0.3\n"
	v31 = "openapi: 3.1.0\n"
)

// write saves a root document as api/spec.yaml, with other files named relative to api/.
func write(tb testing.TB, root string, others ...string) string {
	tb.Helper()
	dir := filepath.Join(tb.TempDir(), "api")
	for files := append([]string{"spec.yaml", root}, others...); len(files) > 0; files = files[2:] {
		path := filepath.Join(dir, files[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(files[1]), 0o600)); err != nil {
			tb.Fatal(err)
		}
	}
	return filepath.Join(dir, "spec.yaml")
}

func read(tb testing.TB, path string) (*protocol.Catalog, error) {
	tb.Helper()
	src, err := source.Open(tb.Context(), path, source.Remote{})
	if err != nil {
		return nil, err
	}
	defer src.Close()
	catalog, err := Catalog(src, Options{})
	if err == nil {
		if breach := plugintest.CheckCatalog(catalog); breach != nil {
			tb.Error(breach)
		}
	}
	return catalog, err
}

func load(tb testing.TB, root string, others ...string) *protocol.Catalog {
	tb.Helper()
	catalog, err := read(tb, write(tb, root, others...))
	if err != nil {
		tb.Fatal(err)
	}
	return catalog
}

func same[T any](tb testing.TB, got, want T) {
	tb.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		tb.Errorf("-want +got:\n%s", diff)
	}
}

func each[T any](items []T, describe func(T) string) []string {
	var lines []string
	for _, item := range items {
		lines = append(lines, strings.TrimSpace(describe(item)))
	}
	return lines
}

func ids(c *protocol.Catalog) []string {
	return each(c.Endpoints, func(e protocol.Endpoint) string { return e.ID })
}

func problems(c *protocol.Catalog) []string {
	return each(c.Problems, func(p protocol.Problem) string {
		return fmt.Sprintf("%s %s:%d %s", p.Endpoint, filepath.Base(p.File), p.Line, strings.ReplaceAll(p.Message, filepath.Dir(c.Inputs[0].Location), "."))
	})
}

func definitions(c *protocol.Catalog) []string {
	return each(c.Definitions, func(d protocol.Definition) string { return d.Name + " " + string(d.Schema) })
}

func contents(bodies []protocol.Content) []string {
	return each(bodies, func(b protocol.Content) string { return fmt.Sprintf("%s %s %s", b.MediaType, b.Schema, b.Example) })
}

func parameters(e protocol.Endpoint) []string {
	return each(e.Parameters, func(p protocol.Parameter) string {
		return fmt.Sprintf("%s %s required=%v %s %s", p.In, p.Name, p.Required, p.Schema, cmp.Or(string(p.Example), p.Description))
	})
}

func TestADocumentThatIsNoSpecSaysWhatItIs(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "is empty",
		"\uFEFF \r\n":                           "is empty",
		"\n<!DOCTYPE html><p>hunter2":           "HTML page",
		`{"info":{"name":"hunter2"},"item":[]}`: "Postman collection",
		`{"__export_format":4}`:                 "Insomnia",
		`{"log":{"entries":[]}}`:                "HAR",
		"asyncapi: 3.0.0":                       "AsyncAPI",
		"PASSWORD=hunter2":                      "not an OpenAPI document",
		"paths: {}":                             "give its version",
		"openapi: 4.0.0":                        "spec.yaml:1: openapi 4.0.0 is not a supported",
		"swaggerVersion: '1.2'":                 "1.2 is not a supported",
		"openapi: hunter2":                      "not a supported",
		v30 + "paths: [hunter2]":                "spec.yaml:2: paths is not an object",
		v30 + "a: hunter2: b":                   "spec.yaml:2: it is not valid YAML",
	} {
		path := write(t, text)
		_, err := read(t, path)
		fault, ok := errors.AsType[*sdk.Error](err)
		if !ok || fault.Reason != sdk.Invalid || fault.File != path || fault.Next == "" ||
			!strings.Contains(fault.Error(), want) || strings.Contains(fault.Error(), "hunter2") {
			t.Errorf("%q: got %#v, want %q", text, err, want)
		}
	}
}

func TestASourceThatCannotBeReadSaysWhy(t *testing.T) {
	huge := write(t, "")
	if err := os.Truncate(huge, source.MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "no", "spec.yaml"): "does not exist",
		t.TempDir():          "is a folder",
		huge:                 "limit of 64 MiB",
		"":                   "has no source",
		"ftp://example.test": "http or https",
	} {
		_, err := read(t, path)
		if fault, ok := errors.AsType[*sdk.Error](err); !ok || fault.Next == "" || !strings.Contains(fault.Message, want) {
			t.Errorf("%s: got %#v, want %q", path, err, want)
		}
	}
}
