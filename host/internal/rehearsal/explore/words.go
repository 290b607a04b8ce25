package explore

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/kljensen/snowball/english"
	"go.yaml.in/yaml/v4"

	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// A phrase is the stems of a text, each between spaces.
type phrase string

func notInWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func phraseOf(s string) phrase {
	var out strings.Builder
	for word := range strings.FieldsFuncSeq(strings.ToLower(text.Prefix(s, 2000)), notInWord) {
		out.WriteString(" " + english.Stem(word, true))
	}
	return phrase(out.String() + " ")
}

// UnmarshalText lets words.yaml be written in plain words.
func (p *phrase) UnmarshalText(written []byte) error {
	*p = phraseOf(string(written))
	return nil
}

func (p phrase) has(part phrase) bool {
	return part != " " && strings.Contains(string(p), string(part))
}

func (p phrase) hasAny(parts []phrase) bool { return slices.ContainsFunc(parts, p.has) }

func (p phrase) stems() (each []phrase) {
	for stem := range strings.FieldsSeq(string(p)) {
		each = append(each, phrase(" "+stem+" "))
	}
	return each
}

//go:embed words.yaml
var wordsYAML []byte

// A lexicon is words.yaml.
type lexicon struct {
	Ignored, Vague, Onward, Homeward, Unseen, Searching, Mailed, Consenting, Prompting, Plain []phrase

	SignUp            []phrase `yaml:"sign_up"`
	SignIn            []phrase `yaml:"sign_in"`
	Synonyms, Harmful [][]phrase
	Fields            []fieldRule
}

var words = sync.OnceValue(func() *lexicon {
	var l lexicon
	if err := yaml.Unmarshal(wordsYAML, &l); err != nil {
		panic(err) // it is embedded, and every test reads it
	}
	return &l
})

// An idea is one thing that a goal speaks of.
type idea struct {
	said   phrase
	akin   []phrase
	weight float64
}

// ideasOf takes a phrase such as "sign up" for one idea, so that "Sign in" does not half fit it.
func ideasOf(goal string) (ideas []idea) {
	const vague = 0.35
	l, rest := words(), phraseOf(goal)
	add := func(said phrase) {
		found := idea{said: said, weight: 1}
		if slices.Contains(l.Vague, said) {
			found.weight = vague
		}
		for _, row := range l.Synonyms {
			if slices.Contains(row, said) {
				found.akin = append(found.akin, row...)
			}
		}
		ideas = append(ideas, found)
	}
	for _, said := range slices.Concat(l.Synonyms...) {
		if len(said.stems()) > 1 && rest.has(said) {
			add(said)
			rest = phrase(strings.ReplaceAll(string(rest), string(said), " "))
		}
	}
	for _, said := range rest.stems() {
		if !slices.Contains(l.Ignored, said) {
			add(said)
		}
	}
	return ideas
}

// fit says how much of the ideas a text has. A synonym counts for less than the goal's own word.
func fit(ideas []idea, p phrase) (sum float64) {
	const synonym = 0.7
	for _, idea := range ideas {
		if p.has(idea.said) {
			sum += idea.weight
		} else if p.hasAny(idea.akin) {
			sum += idea.weight * synonym
		}
	}
	return sum
}

// shows reports whether a page's text has the wanted words, whole and in the same letter case.
func shows(page, wanted string) bool {
	page, wanted = strings.Join(strings.Fields(page), " "), strings.Join(strings.Fields(wanted), " ")
	// Scripts that are written without spaces have no letter case either.
	inWord := func(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) || unicode.IsDigit(r) }
	joined := func(left, right string) bool {
		return strings.TrimRightFunc(left, inWord) != left && strings.TrimLeftFunc(right, inWord) != right
	}
	for from := 0; wanted != ""; from++ {
		at := strings.Index(page[from:], wanted)
		if at < 0 {
			break
		}
		if from += at; !joined(page[:from], wanted) && !joined(wanted, page[from+len(wanted):]) {
			return true
		}
	}
	return false
}
