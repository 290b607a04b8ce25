package describe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// A Field is a part of a schema, as a person reads it.
type Field struct {
	Name, Type, About string
	Required          bool
	// More is the path that opens what was left out of it.
	More   string
	Fields []Field
}

// Fields lays out a Description's schema. An object with no name is only its properties.
func Fields(name string, schema jsontext.Value) []Field {
	if len(schema) == 0 {
		return nil
	}
	parsed := gjson.ParseBytes(schema)
	root := fieldOf(name, parsed, false)
	if name == "" && parsed.Get("properties").Exists() {
		return root.Fields
	}
	return []Field{root}
}

func fieldOf(name string, schema gjson.Result, required bool) Field {
	inner := schema
	for inner.Get("items").IsObject() {
		inner = inner.Get("items")
	}
	field := Field{Name: name, Type: typeOf(schema), About: schema.Get("description").Str, Required: required, More: inner.Get("more").Str}
	needed := inner.Get("required").Array()
	for key, property := range inner.Get("properties").ForEach {
		field.Fields = append(field.Fields, fieldOf(key.Str, property, slices.ContainsFunc(needed, func(listed gjson.Result) bool { return listed.Str == key.Str })))
	}
	for i, option := range append(inner.Get("oneOf").Array(), inner.Get("anyOf").Array()...) {
		field.Fields = append(field.Fields, fieldOf(fmt.Sprintf("(option %d)", i+1), option, false))
	}
	return field
}

// TypeOf names a schema's type, or its values. An array's is in brackets.
func TypeOf(schema jsontext.Value) string { return typeOf(gjson.ParseBytes(schema)) }

func typeOf(schema gjson.Result) string {
	if items := schema.Get("items"); items.IsObject() {
		return "[" + typeOf(items) + "]"
	}
	var names []string
	for _, value := range schema.Get("enum").Array() {
		names = append(names, value.Raw)
	}
	if len(names) == 0 {
		for _, name := range schema.Get("type").Array() {
			names = append(names, name.Str)
		}
	}
	return text.Line(strings.Join(names, "|"), 50)
}
