package explore

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// plainWords has each word of words.yaml.
var plainWords = sync.OnceValue(func() map[phrase]bool {
	l, plain := words(), map[phrase]bool{}
	all := slices.Concat(l.Ignored, l.Vague, l.Onward, l.Homeward, l.Unseen, l.Searching, l.Consenting, l.Plain, slices.Concat(l.Synonyms...), slices.Concat(l.Harmful...))
	for _, rule := range l.Fields {
		all = append(all, rule.Words...)
	}
	for _, p := range all {
		for _, stem := range p.stems() {
			plain[stem] = true
		}
	}
	return plain
})

// A wording puts what pages say into a report.
type wording struct {
	atlas  atlas
	redact func(string) string
	// veiled keeps only the words that any interface has, and those that the goal itself has.
	veiled bool
	own    phrase
}

func (w wording) allows(s string) bool {
	return !w.veiled || !slices.ContainsFunc(phraseOf(s).stems(), func(stem phrase) bool { return !plainWords()[stem] && !w.own.has(stem) })
}

// name keeps too few words to carry a sentence far.
func (w wording) name(s string) string {
	const mostWords, longest = 6, 60
	var kept []string
	for i, word := range strings.Fields(text.Line(w.redact(s), longest)) {
		if i >= mostWords || !w.allows(word) {
			word = "…"
		}
		if word != "…" || len(kept) == 0 || kept[len(kept)-1] != word {
			kept = append(kept, word)
		}
	}
	return strings.Join(kept, " ")
}

// path has no query, where tokens are.
func (w wording) path(address string) string {
	const longest = 120
	segments := strings.Split(w.atlas.template(w.redact(address)), "/")
	for i, segment := range segments {
		odd := strings.ContainsFunc(segment, func(r rune) bool { return notInWord(r) && !strings.ContainsRune("-_.~#", r) })
		if odd || !w.allows(segment) {
			segments[i] = variable
		}
	}
	return text.Clip(strings.Join(segments, "/"), longest)
}

func (w wording) control(c browser.Control) string {
	// A page can write any role.
	role := "control"
	if slices.Contains(strings.Fields("button checkbox combobox link listbox menuitem option radio searchbox slider spinbutton switch tab textbox"), c.Target.Role) {
		role = c.Target.Role
	}
	switch {
	case c.Target.Name != "":
		return role + " " + strconv.Quote(w.name(c.Target.Name))
	case c.Field != "":
		return role + " for " + strconv.Quote(w.name(c.Field))
	}
	return role
}

func (w wording) friction(f Friction) verdict.Friction {
	told := verdict.Friction{Kind: string(f.Kind), Page: w.path(f.Page), What: f.What}
	if f.Control.Target != (browser.Target{}) {
		told.Control = w.control(f.Control)
	}
	if f.Other != "" {
		told.What += " " + w.path(f.Other)
	}
	return told
}
