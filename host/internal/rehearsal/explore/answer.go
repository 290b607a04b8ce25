package explore

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/text"
)

const longestTyped = 200

var errNoMove = errors.New("an answer of the model's was none of the moves that it was offered")

// choice holds a model's answer to what the brief offered.
func (b *brief) choice(answer string) (Choice, error) {
	// Models put thoughts and a code fence around their JSON.
	if _, after, thought := strings.Cut(answer, "</think>"); thought {
		answer = after
	}
	var said struct {
		Move   *int                   `json:"move"`
		GiveUp bool                   `json:"give_up"`
		Values map[int]jsontext.Value `json:"values"`
	}
	_, object, _ := strings.Cut(answer, "{")
	if json.UnmarshalDecode(jsontext.NewDecoder(strings.NewReader("{"+object)), &said) != nil || said.GiveUp == (said.Move != nil) {
		return Choice{}, errNoMove
	}
	if said.GiveUp {
		return Choice{GiveUp: true}, nil
	}
	at := slices.IndexFunc(b.Untrusted.Moves, func(move offeredMove) bool { return move.Number == *said.Move })
	if at < 0 {
		return Choice{}, errNoMove
	}
	choice, fields := Choice{Offer: *said.Move, Values: map[int]string{}}, b.Untrusted.Moves[at].Fields
	for i, written := range said.Values {
		if i < 0 || i >= len(fields) || !strings.ContainsRune(`"0tf`, rune(written.Kind())) { // text, a number, true or false
			return Choice{}, errNoMove
		}
		value, fits := fields[i].take(text.Plain(written))
		if !fits {
			return Choice{}, errNoMove
		}
		choice.Values[i] = value
	}
	return choice, nil
}

func (f offeredField) take(value string) (string, bool) {
	switch {
	case isBox(f.control):
		return value, value == "true" || value == "false"
	case len(f.Options) > 0:
		at := slices.Index(f.Options, value)
		return f.control.Options[max(at, 0)], at >= 0
	}
	oneLine := value == text.Clean(value) && !strings.ContainsAny(value, "\n\t")
	return value, oneLine && utf8.RuneCountInString(value) <= longestTyped && !strings.Contains(value, "{{")
}
