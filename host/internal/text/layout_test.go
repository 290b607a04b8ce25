package text

import (
	"strings"
	"testing"
)

func FuzzLayOutChangesOnlyWhiteSpace(f *testing.F) {
	for written, want := range map[string]string{
		`{"a":[1, {}],"b\"":"x, {y}\\"}`: "{\n  \"a\": [\n    1,\n    {}\n  ],\n  \"b\\\"\": \"x, {y}\\\\\"\n}",
		`[{"a":"cut sh`:                  "[\n  {\n    \"a\": \"cut sh",
		"[warn] a, b":                    "[warn] a, b",
		"{\"a\":1}\n{\"a\":2}":           "{\"a\":1}\n{\"a\":2}",
	} {
		if got := LayOut(written); got != want {
			f.Errorf("%s is laid out as\n%s", written, got)
		}
		f.Add(written)
	}
	bare := strings.NewReplacer(" ", "", "\n", "", "\r", "", "\t", "").Replace
	f.Fuzz(func(t *testing.T, written string) {
		if got := LayOut(written); bare(got) != bare(written) {
			t.Errorf("%q became %q", written, got)
		}
	})
}
