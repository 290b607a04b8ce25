package rest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/shape"
)

// filter keeps the records whose properties equal the query's parameters of the same names, and that have the words searched for.
func (c *call) filter(f *shape.Form) func(*record) bool {
	wanted := map[string][]string{}
	for name, values := range c.query {
		if f.Properties[name] != nil && !slices.Contains([]string{"page", "limit", "offset"}, name) && values[0] != "all" && values[0] != "" {
			wanted[name] = slices.Concat(values, strings.Split(values[0], ","))
		}
	}
	words := searched(cmp.Or(c.query.Get("query"), c.query.Get("q"), c.query.Get("search")))
	return func(r *record) bool {
		for name, values := range wanted {
			if !equalsAny(r.fields[name], values) {
				return false
			}
		}
		if len(words) == 0 {
			return true
		}
		text, err := json.Marshal(r.fields)
		all := strings.ToLower(string(text))
		return err == nil && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
	}
}

func equalsAny(value any, texts []string) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return equalsAny(item, texts) })
	case map[string]any:
		return equalsAny(value["id"], texts) || equalsAny(value["name"], texts)
	}
	return slices.Contains(texts, shape.Text(value))
}

// searched returns what a query quotes, as in email:'a@example.com', or else its words.
func searched(query string) (words []string) {
	query = strings.ToLower(query)
	parts := strings.Split(strings.ReplaceAll(query, `"`, "'"), "'")
	for i := 1; i < len(parts)-1; i += 2 {
		words = append(words, parts[i])
	}
	if len(words) == 0 {
		return strings.Fields(query)
	}
	return words
}
