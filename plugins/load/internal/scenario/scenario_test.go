package scenario

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

func compiled(t *testing.T, source string) *filter {
	t.Helper()
	f, err := compileFilter(source)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestAFilterThatRunsPastALimitIsNotRunAgain(t *testing.T) {
	for source, limit := range map[string]time.Duration{`until(. == 0; .)`: watchEvery, `if . == 0 then . else repeat("x" * 100000) end`: time.Hour} {
		f := compiled(t, source)
		f.limit = limit
		for _, input := range []int{1, 0} {
			if outputs, err := f.run(input, nil, nil, nil); !errors.Is(err, errStopped) || outputs != nil {
				t.Errorf("%s on %d gave %d outputs and %v", source, input, len(outputs), err)
			}
		}
	}
}

func TestAFilterSeesNoEnvironment(t *testing.T) {
	t.Setenv("PRIVATE", "word")
	if outputs, err := compiled(t, "env, $ENV").run(nil, nil, nil, nil); err != nil || string(join(outputs)) != "[{},{}]" {
		t.Errorf("got %s and %v", outputs, err)
	}
}

func FuzzAPlainPathGivesWhatJQDoes(f *testing.F) {
	for _, body := range []string{`{"a": [1, {"b": 9007199254740993}]}`, `{"a": 1, "a": [0, {"b": "last"}]}`, `{"a": null}`, `{"a": {"1": 2}}`, `[[1]]`, `"a"`} {
		for _, path := range []string{".", ".a", ".a[1].b", ".a[01]", ".[0][0]", ".a[5]"} {
			f.Add(path, body)
		}
	}
	f.Fuzz(func(t *testing.T, path, body string) {
		filter, err := compileFilter(path)
		if err != nil || filter.path == nil || !gjson.Valid(body) {
			return
		}
		followed, ok := filter.follow(gjson.Parse(body))
		if !ok {
			return
		}
		want, err := filter.run(decode([]byte(body)), nil, nil, nil)
		got, _ := compiled(t, ".").run(decode(followed), nil, nil, nil)
		if err != nil || string(join(got)) != string(join(want)) {
			t.Errorf("%s of %s is %s, and jq gives %s and %v", path, body, followed, want, err)
		}
	})
}

func TestAScriptThatDoesNotFitItsJourneyIsRefused(t *testing.T) {
	journey := func(variable load.Variable, action load.Action) *load.Journey {
		return &load.Journey{
			Steps:  []load.Step{{Requests: []load.Request{{Method: http.MethodGet, Path: "/a/"}}}},
			Script: &load.Script{Variables: []load.Variable{variable}, Actions: []load.Action{action}},
		}
	}
	sending := func(send load.Send) *load.Journey { return journey(load.Variable{}, load.Action{Send: &send}) }
	if _, err := Compile(sending(load.Send{Path: []load.Hole{{At: 3}}})); err != nil {
		t.Fatal(err)
	}
	for name, j := range map[string]*load.Journey{
		"a variable that stands in for itself": journey(load.Variable{Otherwise: []load.Template{{Holes: []load.Hole{{}}}}}, load.Action{}),
		"an unknown dynamic variable":          journey(load.Variable{Dynamic: "$other"}, load.Action{}),
		"an unknown flag":                      journey(load.Variable{}, load.Action{Spoils: []int{1}}),
		"jq that does not compile":             journey(load.Variable{}, load.Action{Assert: &load.Filter{Source: "input"}}),
		"an unknown step":                      sending(load.Send{Step: 1}),
		"a hole past the end":                  sending(load.Send{Path: []load.Hole{{At: 4}}}),
		"holes out of order":                   sending(load.Send{Path: []load.Hole{{At: 3}, {At: 2}}}),
		"holes for a header that is not there": sending(load.Send{Headers: []load.HeaderHoles{{}}}),
		"an extraction to nowhere":             sending(load.Send{Extracts: []load.Extract{{Filter: load.Filter{Source: "."}, Variable: -1}}}),
	} {
		if _, err := Compile(j); err == nil {
			t.Errorf("%s was taken", name)
		}
	}
}
