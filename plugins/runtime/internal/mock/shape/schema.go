// Package shape makes values that conform to a catalogue's JSON Schemas, keeping what fits of a given value.
// Values are as encoding/json decodes them, with json.Number. Nothing here may be used concurrently.
package shape

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// A Schema is one as written. Nil allows anything.
type Schema struct {
	Ref   string    `json:"$ref"`
	AllOf []*Schema `json:"allOf"`
	AnyOf []*Schema `json:"anyOf"`
	OneOf []*Schema `json:"oneOf"`
	Not   *Schema   `json:"not"`
	Const any       `json:"const"`
	Keywords

	never     bool
	forms     []*Form
	expanding bool
}

// Keywords are those that speak of the value itself, and combine no schemas.
type Keywords struct {
	Types      types              `json:"type"`
	Enum       []any              `json:"enum"`
	Properties map[string]*Schema `json:"properties"`
	Additional *Schema            `json:"additionalProperties"`
	Required   []string           `json:"required"`
	Items      *Schema            `json:"items"`
	Prefix     []*Schema          `json:"prefixItems"`
	Format     string             `json:"format"`
	Pattern    string             `json:"pattern"`
	Examples   []any              `json:"examples"`
	Default    any                `json:"default"`
	WriteOnly  bool               `json:"writeOnly"`
	Unique     bool               `json:"uniqueItems"`

	Minimum       *float64 `json:"minimum"`
	Maximum       *float64 `json:"maximum"`
	Above         *float64 `json:"exclusiveMinimum"`
	Below         *float64 `json:"exclusiveMaximum"`
	MultipleOf    float64  `json:"multipleOf"`
	MinLength     int      `json:"minLength"`
	MaxLength     *int     `json:"maxLength"`
	MinItems      int      `json:"minItems"`
	MaxItems      *int     `json:"maxItems"`
	MinProperties int      `json:"minProperties"`
	MaxProperties *int     `json:"maxProperties"`
}

type types []string

func (t *types) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*t = types{""}
		return json.Unmarshal(data, &(*t)[0])
	}
	return json.Unmarshal(data, (*[]string)(t))
}

// UnmarshalJSON leaves out a keyword of the wrong type, so that the rest still serve.
func (s *Schema) UnmarshalJSON(data []byte) error {
	type fields Schema
	s.never = string(data) == "false"
	_ = Decode(data, (*fields)(s))
	if s.Const != nil {
		s.Enum = []any{s.Const}
	}
	return nil
}

// Decode is json.Unmarshal that keeps every digit of a number.
func Decode[T any](data []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// Parse returns nil for no text.
func Parse(text json.RawMessage) *Schema {
	var s *Schema
	_ = json.Unmarshal(text, &s)
	return s
}

// A Set has a catalogue's definitions, and parses each when it is first referred to.
type Set struct {
	texts    map[string]json.RawMessage
	parsed   map[string]*Schema
	patterns map[string]*regexp.Regexp
}

// NewSet parses nothing yet.
func NewSet(definitions []protocol.Definition) *Set {
	set := &Set{texts: map[string]json.RawMessage{}, parsed: map[string]*Schema{}, patterns: map[string]*regexp.Regexp{}}
	for _, d := range definitions {
		set.texts[d.Name] = d.Schema
	}
	return set
}

func (set *Set) resolve(ref string) (name string, s *Schema) {
	name = strings.TrimPrefix(ref, protocol.RefPrefix)
	s, ok := set.parsed[name]
	if !ok {
		s = Parse(set.texts[name])
		set.parsed[name] = s
	}
	return name, s
}

// matches takes a pattern that Go cannot read, such as one with a lookahead, to allow anything.
func (set *Set) matches(pattern, text string) bool {
	compiled, ok := set.patterns[pattern]
	if !ok {
		compiled, _ = regexp.Compile(pattern)
		set.patterns[pattern] = compiled
	}
	return compiled == nil || compiled.MatchString(text)
}
