package mock

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// A judge is a validator that shares no code with the mock. It has all of a catalogue's responses as one schema's properties.
type judge struct{ *jsonschema.Resolved }

func newJudge(catalog *protocol.Catalog) judge {
	definitions, responses := map[string]any{}, map[string]any{}
	for _, d := range catalog.Definitions {
		definitions[plainName(d.Name)] = forJudging(d.Schema)
	}
	for _, e := range catalog.Endpoints {
		for _, o := range e.Outcomes {
			if len(o.Bodies) > 0 && o.Bodies[0].Schema != nil && strings.Contains(o.Bodies[0].MediaType, "json") {
				responses[e.ID+" "+o.Status] = forJudging(o.Bodies[0].Schema)
			}
		}
	}
	var root jsonschema.Schema
	must(0, json.Unmarshal(must(json.Marshal(map[string]any{"$defs": definitions, "properties": responses})), &root))
	return judge{must(root.Resolve(nil))}
}

func plainName(name string) string { return fmt.Sprintf("%x", name) }

// forJudging escapes references, and drops the patterns that Go cannot compile.
func forJudging(text json.RawMessage) (schema any) {
	must(0, json.Unmarshal(text, &schema))
	var walk func(any)
	walk = func(value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				walk(item)
			}
		case map[string]any:
			if ref, ok := value["$ref"].(string); ok {
				value["$ref"] = protocol.RefPrefix + plainName(strings.TrimPrefix(ref, protocol.RefPrefix))
			}
			if pattern, ok := value["pattern"].(string); ok {
				if _, err := regexp.Compile(pattern); err != nil {
					delete(value, "pattern")
				}
			}
			for _, member := range value {
				walk(member)
			}
		}
	}
	walk(schema)
	return schema
}

// check returns false where the document has no JSON schema for the answer.
func (j judge) check(e protocol.Endpoint, r response) (judged bool, err error) {
	for _, status := range []string{strconv.Itoa(r.Code), strconv.Itoa(r.Code/100) + "XX", "default"} {
		if !slices.ContainsFunc(e.Outcomes, func(o protocol.Outcome) bool { return o.Status == status }) {
			continue
		}
		if j.Schema().Properties[e.ID+" "+status] == nil || r.Code == 204 || e.Method == http.MethodHead {
			return false, nil
		}
		var value any
		if err := json.Unmarshal(r.Body.Bytes(), &value); err != nil {
			return true, err
		}
		return true, j.Validate(map[string]any{e.ID + " " + status: value})
	}
	return false, nil
}

// tour orders endpoints so that things are created, then read and changed, and then deleted from the inside out.
func tour(endpoints []protocol.Endpoint) []protocol.Endpoint {
	rank := func(e protocol.Endpoint) int {
		depth := strings.Count(strings.TrimSuffix(e.Path, "/"), "/")
		switch e.Method {
		case http.MethodPost:
			return depth
		case http.MethodDelete:
			return 200 - depth
		}
		return 100
	}
	return slices.SortedStableFunc(slices.Values(endpoints), func(a, b protocol.Endpoint) int { return rank(a) - rank(b) })
}

var parameter = regexp.MustCompile(`\{[^}]*\}`)

// concrete fills a path with the keys that its collections gave.
func concrete(path string, keys map[string]string) (filled string) {
	for segment := range strings.SplitSeq(strings.Trim(path, "/"), "/") {
		key, made := keys[filled]
		if !made {
			key = "1"
		}
		filled += "/" + parameter.ReplaceAllLiteralString(segment, key)
	}
	return filled
}

func TestAnswersConformToRealSpecs(t *testing.T) {
	conform(t, map[string]int{"airflow.yaml.gz": 0, "gitea.json.gz": 0, "museum.yaml": 0, "petstore3.yaml": 0, "realworld.yml": 0, "stripe-2023.yaml.gz": 0})
}

// conform calls every endpoint of some specs. Each has the number of answers that may fit more than one alternative of a oneOf.
func conform(t *testing.T, specs map[string]int) {
	t.Helper()
	for name, tolerated := range specs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			callAll(t, catalogOf(t, corpusSpec(t, name)), tolerated)
		})
	}
}

func callAll(t *testing.T, catalog *protocol.Catalog, tolerated int) {
	t.Helper()
	api, j, keys := mockOf(t, catalog), newJudge(catalog), map[string]string{}
	var wrong []string
	var sizes []int
	succeeded := 0
	for _, e := range tour(catalog.Endpoints) {
		path, body := concrete(e.Path, keys), ""
		if len(e.Bodies) > 0 && strings.HasPrefix(string(e.Bodies[0].Example), "{") {
			body = string(e.Bodies[0].Example)
		}
		r := api.do(e.Method+" "+path, body)
		if !r.known {
			t.Errorf("%s %s is not known", e.Method, e.Path)
		}
		if key, made := strings.CutPrefix(r.Header().Get("Location"), path+"/"); made {
			keys[path] = key
		}
		if r.Code < 400 {
			succeeded++
		}
		judged, err := j.check(e, r)
		if judged {
			sizes = append(sizes, r.Body.Len())
		}
		if err != nil {
			reason := err.Error()
			wrong = append(wrong, fmt.Sprintf("%s %s %d: %s", e.Method, e.Path, r.Code, reason[max(0, len(reason)-160):]))
		}
	}
	slices.Sort(sizes)
	t.Logf("%d of %d answers conform; %d of %d calls succeed; median %d bytes, largest %d",
		len(sizes)-len(wrong), len(sizes), succeeded, len(catalog.Endpoints), sizes[len(sizes)/2], sizes[len(sizes)-1])
	if len(wrong) > tolerated || succeeded < len(catalog.Endpoints)*95/100 || sizes[len(sizes)/2] > 1<<10 {
		t.Errorf("too few succeed or conform, or they are too large:\n%s", strings.Join(wrong[:min(len(wrong), 25)], "\n"))
	}
}
