package shape

import (
	"bytes"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

const (
	summaryLimit = 4 << 10
	summaryDepth = 4
	summaryKeys  = 60
)

// A structure is a value without its data. A scalar's is just the name of its type.
type structure struct {
	Type     string                         `json:"type"`
	Length   *int                           `json:"length,omitzero"`
	First    jsontext.Value                 `json:"first,omitzero"`
	Keys     schema.Ordered[jsontext.Value] `json:"keys,omitzero"`
	MoreKeys int                            `json:"moreKeys,omitzero"`
	Chars    int                            `json:"chars,omitzero"`
	Lines    int                            `json:"lines,omitzero"`
}

// Summarize returns a body's keys, its arrays' lengths and their first items'
// keys, as deep as fits in a few kilobytes.
func Summarize(body []byte) jsontext.Value { return summarize(body, nil) }

func summarize(body []byte, contract *Contract) jsontext.Value {
	if !jsontext.Value(body).IsValid(text.Lenient()) {
		return encode(structure{Type: "text", Chars: utf8.RuneCount(body), Lines: bytes.Count(bytes.TrimSpace(body), []byte("\n")) + min(len(body), 1)})
	}
	value := gjson.ParseBytes(body)
	if value.Type != gjson.JSON {
		return encode(structure{Type: schema.TypeOf(value)})
	}
	for depth, keys := summaryDepth, summaryKeys; ; {
		z := summarizer{keys: keys, budget: summaryLimit}
		if summary := z.summarize(value, contract, depth); len(summary) <= summaryLimit && z.budget > 0 {
			return summary
		}
		if depth > 1 {
			depth--
		} else {
			keys /= 2
		}
	}
}

type summarizer struct {
	// keys is the most that one object shows.
	keys int
	// budget stops the work early, once the summary cannot fit.
	budget int
}

func (z *summarizer) summarize(value gjson.Result, contract *Contract, depth int) jsontext.Value {
	s := structure{Type: schema.TypeOf(value)}
	switch {
	case value.IsArray():
		s.Length = new(int(value.Get("#").Int()))
		if *s.Length > 0 && depth > 0 {
			first := value.Get("0")
			if first.IsArray() {
				depth--
			}
			s.First = z.summarize(first, contract.Item(), depth)
		}
	case value.IsObject() && depth > 0 && z.budget > 0:
		s.Keys = schema.Ordered[jsontext.Value]{}
		isData, folded := contract.DataKeys(value), false
		for key, member := range value.ForEach {
			hidden := isData(key.Str, member)
			if len(s.Keys) == z.keys || hidden && folded {
				s.MoreKeys++
				continue
			}
			name := text.Line(key.Str, 80)
			if hidden {
				name, folded = store.Hidden, true
			}
			z.budget -= len(name) + 10
			s.Keys = append(s.Keys, schema.Entry[jsontext.Value]{Name: name, Value: z.summarize(member, contract.Member(key.Str), depth-1)})
		}
	default:
		return text.Quote(s.Type)
	}
	return encode(s)
}

func encode(s structure) jsontext.Value {
	encoded, _ := text.Marshal(s) // made of valid JSON
	return encoded
}
