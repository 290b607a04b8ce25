package traffic

import (
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/sample"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// A slot is a place in a request that takes a value.
type slot struct {
	sample.Want

	// in is path, query or body, and name is what the wire calls it.
	in, name string
	// form is its text, with a {name} for each value, where it is not just one value.
	form string
	// key names its value in a row, as the route does. It is "" where form has no {name}.
	key string
	// examples are the spec's.
	examples []jsontext.Value
}

func bare(parameter string) string { return strings.Trim(parameter, "{}") }

// pathSlots returns one for each value of the endpoint's template or, with no endpoint, of the route's.
func pathSlots(at placed) (slots []slot, nouns []string) {
	segments := project.Segments(at.Path)
	template := segments
	if at.entry != nil {
		template = at.entry.segments
	}
	follows := false
	for i, part := range template {
		names := project.Parameter.FindAllString(part, -1)
		written := project.Capture(part, segments[i])
		for j, name := range names {
			s := slot{in: "path", name: bare(name), form: name}
			if j < len(written) {
				s.form = written[j]
			}
			s.key = bare(project.Parameter.FindString(s.form))
			s.Want = sample.Want{Names: []string{s.name, s.key}, Nouns: slices.Clone(nouns), Follows: follows && j == 0}
			slots = append(slots, s)
		}
		if follows = len(names) == 0; follows {
			nouns = append(nouns, part)
		}
	}
	return slots, nouns
}

// slotsOf returns those of the path, of the route's own query, and of what else the spec requires. endpoint may be nil.
func slotsOf(at placed, endpoint *protocol.Endpoint, schemas *catalog.Schemas, body jsontext.Value) []slot {
	slots, nouns := pathSlots(at)
	for pair := range strings.SplitSeq(at.Query, "&") {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			name, _ = url.QueryUnescape(name) // ParseRoute has read both
			value, _ = url.QueryUnescape(value)
			key := bare(project.Parameter.FindString(value))
			slots = append(slots, slot{in: "query", name: name, form: value, key: key, Want: sample.Want{Names: []string{key, name}, Nouns: nouns}})
		}
	}
	if endpoint == nil {
		return slots
	}
	for _, p := range endpoint.Parameters {
		i := slices.IndexFunc(slots, func(s slot) bool { return s.in == p.In && s.name == p.Name })
		if i < 0 && p.Required && p.In == "query" {
			i, slots = len(slots), append(slots, slot{in: p.In, name: p.Name, key: p.Name, Want: sample.Want{Names: []string{p.Name}, Nouns: nouns}})
		}
		if i >= 0 {
			node := schemas.Resolve(gjson.ParseBytes(p.Schema))
			slots[i].examples, slots[i].UUID = examplesOf(p, node), node.Get("format").Str == "uuid"
		}
	}
	if fields := gjson.ParseBytes(body); fields.IsObject() {
		fields.ForEach(func(name, value gjson.Result) bool {
			if value.Type == gjson.String || value.Type == gjson.Number {
				slots = append(slots, slot{in: "body", name: name.Str, key: name.Str, Want: sample.Want{Names: []string{name.Str}, Nouns: nouns, Reference: true}})
			}
			return true
		})
	}
	return slots
}

func examplesOf(p protocol.Parameter, node *catalog.Node) (examples []jsontext.Value) {
	for _, given := range [][]gjson.Result{
		{gjson.ParseBytes(p.Example)}, node.Get("examples").Array(), node.Get("enum").Array(), {node.Get("const")}, {node.Get("default")},
	} {
		for _, value := range given[:min(len(given), sample.Size)] {
			if value.Type != gjson.Null {
				examples = append(examples, jsontext.Value(value.Raw))
			}
		}
		if len(examples) > 0 {
			break
		}
	}
	return examples
}
