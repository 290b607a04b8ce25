package capture

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// templated is the text of a message whose template only the provider has: its name, and a line for each value.
func templated(name string, values ...json.RawMessage) string {
	lines := []string{"Template " + name}
	for _, v := range values {
		walk(v, func(path, value string) {
			if len(lines) < mostValues {
				lines = append(lines, path+": "+value)
			}
		})
	}
	return strings.Join(lines, "\n")
}

// walk visits the scalars of some JSON, in order of their paths. What is not JSON has none.
func walk(data json.RawMessage, visit func(path, value string)) {
	var into func(path string, v any)
	into = func(path string, v any) {
		path = clip(path, mostLine/10)
		switch v := v.(type) {
		case nil:
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(v)) {
				into(strings.TrimPrefix(path+"."+key, "."), v[key])
			}
		case []any:
			for _, item := range v {
				into(path, item)
			}
		default:
			visit(path, fmt.Sprint(v))
		}
	}
	into("", decode(data))
}

// decode reads the application's own JSON with every digit, or gives nil.
func decode(data json.RawMessage) (v any) {
	decoder := json.NewDecoder(bytes.NewReader(data[:min(len(data), mostSearched)]))
	decoder.UseNumber()
	if decoder.Decode(&v) != nil {
		return nil
	}
	return v
}

// filled leaves out what would grow past the searched size.
func (l letter) filled() letter {
	if len(l.fills) == 0 {
		return l
	}
	replacer := strings.NewReplacer(l.fills...)
	for _, field := range []*string{&l.subject, &l.text, &l.html} {
		var out capped
		_, _ = replacer.WriteString(&out, clip(*field, mostSearched)) // fails only at the cap
		*field = string(out)
	}
	return l
}

type capped []byte

func (c *capped) Write(p []byte) (int, error) {
	if *c = append(*c, p...); len(*c) > mostSearched {
		return len(p), bytes.ErrTooLarge
	}
	return len(p), nil
}
