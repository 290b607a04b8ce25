package shape

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
	"github.com/greenroom-dev/greenroom/host/internal/api/jq"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// A Contract has the schemas that a value may fit, which may be none. They tell a field's name from a key that is data.
type Contract struct {
	Schemas *catalog.Schemas
	Options []gjson.Result
}

// ContractOf returns that of all an endpoint's answers. The endpoint may be nil.
func ContractOf(source *catalog.Catalog, endpoint *protocol.Endpoint) Contract {
	if endpoint == nil {
		return Contract{Schemas: catalog.NewSchemas(func(string) []byte { return nil })}
	}
	contract := Contract{Schemas: catalog.NewSchemas(source.Definition)}
	for _, outcome := range endpoint.Outcomes {
		for _, body := range outcome.Bodies {
			contract.Options = append(contract.Options, gjson.ParseBytes(body.Schema))
		}
	}
	return contract
}

// Outline is Summarize for a body whose values are withheld. It also folds the keys that could be values.
func Outline(body []byte, contract Contract) jsontext.Value { return summarize(body, &contract) }

// nodes returns each schema with its alternatives. A nil Contract is that of a plain summary.
func (c *Contract) nodes() (nodes []*catalog.Node) {
	const most = 50
	for todo := slices.Clone(c.Options); len(todo) > 0 && len(nodes) < most; todo = todo[1:] {
		node := c.Schemas.Resolve(todo[0])
		nodes, todo = append(nodes, node), append(todo, node.Alternatives...)
	}
	return nodes
}

func (c *Contract) below(pick func(*catalog.Node) gjson.Result) *Contract {
	if c == nil {
		return nil
	}
	next := &Contract{Schemas: c.Schemas}
	for _, node := range c.nodes() {
		if picked := pick(node); picked.IsObject() {
			next.Options = append(next.Options, picked)
		}
	}
	return next
}

// Item returns that of an array's items.
func (c *Contract) Item() *Contract {
	return c.below(func(node *catalog.Node) gjson.Result { return node.Get("items") })
}

// Member returns that of one of an object's members.
func (c *Contract) Member(name string) *Contract {
	return c.below(func(node *catalog.Node) gjson.Result {
		if property, declared := node.Properties.Get(name); declared {
			return property
		}
		return node.Get("additionalProperties")
	})
}

// DataKeys returns the test of an object's keys. One that a schema declares is never data.
func (c *Contract) DataKeys(object gjson.Result) func(name string, value gjson.Result) bool {
	if c == nil {
		return func(string, gjson.Result) bool { return false }
	}
	nodes := c.nodes()
	isMap := looksLikeMap(object) || slices.ContainsFunc(nodes, func(node *catalog.Node) bool { return node.Get("additionalProperties").IsObject() })
	return func(name string, value gjson.Result) bool {
		declares := func(node *catalog.Node) bool {
			_, declared := node.Properties.Get(name)
			return declared
		}
		return !slices.ContainsFunc(nodes, declares) && (isMap || !IsFieldName(name) || repeats(value, name))
	}
}

// looksLikeMap goes by members that are alike. A record's strings are too, but its names seldom start with a capital then.
func looksLikeMap(object gjson.Result) bool {
	const widestRecord, mostAlike = 100, 3
	var first gjson.Result
	count, alike, capitals := 0, true, true
	for key, member := range object.ForEach {
		if count++; count == 1 {
			first = member
		}
		if count > widestRecord {
			return true
		}
		alike = alike && member.Type == first.Type && member.IsObject() == first.IsObject() && (!member.IsObject() || member.Get("@keys").Raw == first.Get("@keys").Raw)
		capitals = capitals && strings.IndexFunc(key.Str, unicode.IsUpper) == 0
	}
	return alike && (capitals || count > 1 && first.IsObject() || count > mostAlike && first.Type != gjson.String && first.Type != gjson.Null)
}

// repeats reports whether a member has its own key as a value, as one that is filed under its name does.
func repeats(member gjson.Result, key string) (found bool) {
	for _, value := range member.ForEach {
		found = found || member.IsObject() && value.Str == key
	}
	return found
}

// IsFieldName reports whether a key is written as programs write names: a few ASCII words, with at most one short number.
func IsFieldName(key string) bool {
	const longest, mostDigits = 40, 3
	name := strings.TrimLeft(key, "_$@")
	isDigit := func(r rune) bool { return '0' <= r && r <= '9' }
	numbers := strings.FieldsFunc(name, func(r rune) bool { return !isDigit(r) })
	switch {
	case name == "" || len(key) > longest || isDigit(rune(name[0])) || len(numbers) > 1 || len(numbers) == 1 && len(numbers[0]) > mostDigits:
		return false
	case strings.Contains(name, "_") && strings.ToLower(name) != name: // as in cus_NffrFeUf
		return false
	}
	return !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII || r != '_' && !unicode.IsLetter(r) && !isDigit(r) })
}

// CheckVeiled refuses what cannot be done without showing values.
func (p *Plan) CheckVeiled() error {
	if p.selector != nil {
		return fault.ValuesWithheld.New("select is refused, since this rehearsal's rows came from production").At("select")
	}
	return nil
}

// ApplyVeiled is Apply where the values are withheld. standIn takes the body's place, unless it is nil. An expectation says only whether it held.
func (p *Plan) ApplyVeiled(ctx context.Context, runner *jq.Runner, body Body, standIn jsontext.Value, limit int) Shaped {
	shaped := p.Apply(ctx, runner, body, limit)
	if standIn != nil {
		if shaped.Body == nil {
			standIn = nil
		}
		shaped = Shaped{Body: standIn, BodyChars: utf8.RuneCount(body.Text), Expect: shaped.Expect}
	}
	if shaped.Expect == nil {
		return shaped
	}
	for i := range shaped.Expect.Failed {
		unmet := &shaped.Expect.Failed[i]
		if unmet.Actual = nil; unmet.Error != "" && body.JSONError() == nil {
			unmet.Error = jq.Veiled
		}
	}
	return shaped
}
