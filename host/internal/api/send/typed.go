package send

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// TypeBody sets the body to what a person typed. Unless a header names its type, what starts as JSON must be JSON.
func (o *Overrides) TypeBody(typed string) error {
	o.Body = JSONOrText(typed)
	if slices.ContainsFunc(o.Headers.Names(), func(name string) bool { return strings.EqualFold(name, "Content-Type") }) {
		return nil
	}
	return CheckJSON(typed)
}

// TypeFiles sets the uploads from FIELD=PATH pairs.
func (o *Overrides) TypeFiles(what string, pairs []string) error {
	files, err := Pairs(what, "=", pairs)
	for field, path := range files.All() {
		o.Files = append(o.Files, schema.Entry[string]{Name: field, Value: strings.TrimPrefix(text.Plain(path), "@")})
	}
	return err
}

// CheckJSON refuses a body that starts as an object or an array does, and is neither.
func CheckJSON(typed string) error {
	// A number of the same length stands in for each {{variable}}, inside a string or out.
	filled, _ := template.Text(typed, func(name string) (jsontext.Value, error) {
		return jsontext.Value(strings.Repeat("1", len(template.Placeholder(name)))), nil
	})
	if kind := jsontext.Value(filled).Kind(); kind != '{' && kind != '[' {
		return nil
	}
	syntax, broken := errors.AsType[*jsontext.SyntacticError](json.Unmarshal([]byte(filled), new(jsontext.Value), text.Lenient()))
	if !broken {
		return nil
	}
	before := filled[:syntax.ByteOffset]
	line, column := strings.Count(before, "\n")+1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])+1
	return fault.Usage.New("the body is not valid JSON at line %d, column %d: %v", line, column, syntax.Err).
		Then("Correct it. To send it as it is, name its type in a header, as in 'Content-Type: application/json'.")
}

// JSONOrText returns what was typed as the JSON that it is, or else as a string.
func JSONOrText(typed string) jsontext.Value {
	if value := jsontext.Value(typed); value.IsValid() {
		return value
	}
	return text.Quote(typed)
}

// Pairs reads NAME=VALUE pairs, which were typed in the flag or field called what. A name that repeats becomes a list.
func Pairs(what, separator string, pairs []string) (Members, error) {
	var names []string
	values := map[string][]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, separator)
		if !ok || name == "" {
			return nil, fault.Usage.New("%s takes NAME%sVALUE", what, separator)
		}
		if separator == ":" {
			value = strings.TrimSpace(value)
		}
		if values[name] == nil {
			names = append(names, name)
		}
		values[name] = append(values[name], value)
	}
	var out Members
	for _, name := range names {
		value := text.Quote(values[name][0])
		if len(values[name]) > 1 {
			value, _ = text.Marshal(values[name]) // strings always encode
		}
		out = append(out, schema.Entry[jsontext.Value]{Name: name, Value: value})
	}
	return out, nil
}
