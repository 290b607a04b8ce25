package cli

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/api/send"
)

func TestAnExpectationSplitsAtTheFirstPlainEquals(t *testing.T) {
	for typed, want := range map[string][2]string{
		".state=new":     {".state", `"new"`},
		".n = 2":         {".n", "2"},
		".url=a=b":       {".url", `"a=b"`},
		".a=":            {".a", `""`},
		".n >= 1":        {".n >= 1", "true"},
		`.a == "b"`:      {`.a == "b"`, "true"},
		".a != 1=false":  {".a != 1", "false"},
		`.tags=["a", 1]`: {".tags", `["a", 1]`},
	} {
		got, err := expectations([]string{typed})
		if err != nil || [2]string{got[0].Name, string(got[0].Value)} != want {
			t.Errorf("%s gave %s, %v; want %s", typed, got, err, want)
		}
	}
}

func FuzzExpectations(f *testing.F) {
	for _, seed := range []string{"", "=", ".a=1", ".a==1", ".a<=1=true", " .é = \xff", `.a={"b":`, ".a=\"\\ud800\""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		got, err := expectations([]string{typed})
		if err != nil || len(got) != 1 || !got[0].Value.IsValid() || !strings.HasPrefix(strings.TrimSpace(typed), strings.TrimSpace(got[0].Name)) {
			t.Fatalf("%q gave %s, %v", typed, got, err)
		}
		if _, err := expectations([]string{typed, typed}); err == nil {
			t.Fatalf("%q was taken twice", typed)
		}
		value := jsontext.Value(strings.TrimSpace(typed))
		if got, _ := expectations([]string{".a= " + typed}); got[0].Name != ".a" || value.IsValid() && string(got[0].Value) != string(value) {
			t.Fatalf("as a value, %q gave %s", typed, got)
		}
	})
}

func TestABodyThatStartsAsJSONMustBeJSON(t *testing.T) {
	for typed, want := range map[string]string{
		`{"a":1,}`:                             "line 1, column 8",
		"\n[\"é\" 2]":                          "line 2, column 6",
		`{"a": {{id}} "b": 1}`:                 "line 1, column 14",
		`{"a": 1`:                              "unexpected EOF",
		`{} {}`:                                "line 1, column 4",
		`{"a":1,"a":2}`:                        "",
		`{"id": {{id}}, "a": "{{b}} \{{c}}" }`: "",
		`{{greeting}}, world`:                  "",
		`a=1&b={`:                              "",
	} {
		if err := send.CheckJSON(typed); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", typed, err, want)
		}
	}
}
