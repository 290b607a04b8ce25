package diff

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// longestText is the most that is compared word by word.
const longestText = 2 << 20

type edit = lcs.Diff

// align is the library's diff, which gives up on the middle after a hundred edits, applied again to what it left.
func align(a, b []string) (edits []edit) {
	const limit = 100
	for todo := []edit{{End: len(a), ReplEnd: len(b)}}; len(todo) > 0; todo = todo[1:] {
		span := todo[0]
		for _, e := range lcs.DiffLines(a[span.Start:span.End], b[span.ReplStart:span.ReplEnd]) {
			e = shift(e, span.Start, span.ReplStart)
			if cut, put := e.End-e.Start, e.ReplEnd-e.ReplStart; e != span && min(cut, put) > 0 && cut+put > limit {
				todo = append(todo, e)
			} else {
				edits = append(edits, e)
			}
		}
	}
	slices.SortFunc(edits, func(x, y edit) int { return x.Start + x.ReplStart - y.Start - y.ReplStart })
	return edits
}

func shift(e edit, a, b int) edit {
	return edit{Start: e.Start + a, End: e.End + a, ReplStart: e.ReplStart + b, ReplEnd: e.ReplEnd + b}
}

// A time, a UUID or base64 is one token, so that its parts cannot match by chance.
var token = regexp.MustCompile(`(?s)[\p{L}\p{N}_+/:.-]+=*|[ \t]+|.`)

// A page is a text in lines and in tokens.
type page struct {
	lines, tokens []string
	// starts has the index of each line's first token, and then their number.
	starts []int
}

func pageOf(s string) *page {
	p := &page{starts: []int{0}}
	for line := range strings.Lines(s) {
		line = strings.TrimRight(line, "\r\n") + "\n"
		p.lines, p.tokens = append(p.lines, line), append(p.tokens, token.FindAllString(line, -1)...)
		p.starts = append(p.starts, len(p.tokens))
	}
	return p
}

// tokenEdits aligns the lines, and then the tokens of those that differ.
func tokenEdits(a, b *page) (edits []edit) {
	within := func(lines edit) {
		i, j := a.starts[lines.Start], b.starts[lines.ReplStart]
		for _, e := range align(a.tokens[i:a.starts[lines.End]], b.tokens[j:b.starts[lines.ReplEnd]]) {
			edits = append(edits, shift(e, i, j))
		}
	}
	for _, hunk := range align(a.lines, b.lines) {
		if hunk.End-hunk.Start != hunk.ReplEnd-hunk.ReplStart {
			within(hunk)
			continue
		}
		for n := range hunk.End - hunk.Start {
			within(shift(edit{End: 1, ReplEnd: 1}, hunk.Start+n, hunk.ReplStart+n))
		}
	}
	return edits
}

// around returns the number of the line that a run of tokens starts in, and that run with a little on each side.
func (p *page) around(start, end int) (line int, excerpt string) {
	const context = 12
	line, _ = slices.BinarySearch(p.starts, start+1)
	last, _ := slices.BinarySearch(p.starts, max(end, min(start+1, len(p.tokens))))
	return line, strings.TrimSpace(strings.Join(p.tokens[max(p.starts[line-1], start-context):min(p.starts[last], end+context)], ""))
}

// edits aligns two short runs of tokens, and returns what is not noise.
func (r *Report) edits(at trail, a, b []string) []edit { return r.denoise(at, a, align(a, b)) }

// denoise learns noise by the baseline's tokens, so the rest of a line that has some is still compared.
func (r *Report) denoise(at trail, tokens []string, edits []edit) []edit {
	return slices.DeleteFunc(edits, func(e edit) bool {
		kind, isNoise := kindOf(e), true
		for i := e.Start; i < max(e.End, e.Start+1); i++ {
			here := spot{at.to(strconv.Itoa(i)), kind}
			if r.learning {
				r.noise[here] = true
			}
			isNoise = isNoise && (r.noise[here] || e.End-e.Start > 1 && strings.TrimSpace(tokens[i]) == "")
		}
		return isNoise
	})
}

func kindOf(e edit) Kind {
	switch {
	case e.Start == e.End:
		return Added
	case e.ReplStart == e.ReplEnd:
		return Lost
	}
	return Changed
}

func (r *Report) text(before, after string) {
	a, b, at := pageOf(before), pageOf(after), trail(0).to("text")
	if !slices.Equal(a.lines, b.lines) && slices.Equal(slices.Sorted(slices.Values(a.lines)), slices.Sorted(slices.Values(b.lines))) {
		r.note(at, Reordered, func() (Difference, Sample) { return Difference{Noun: "text"}, Sample{Before: before, After: after} })
		return
	}
	for _, e := range r.denoise(at, a.tokens, tokenEdits(a, b)) {
		kind, noun := kindOf(e), "text"
		if lines := func(tokens []string) int { return strings.Count(strings.Join(tokens, ""), "\n") }; lines(a.tokens[e.Start:e.End]) > lines(b.tokens[e.ReplStart:e.ReplEnd]) {
			kind, noun = Lost, "line"
		} else if kind == Lost { // a word that is gone is an edit of its line
			kind = Changed
		}
		r.note(at, kind, func() (Difference, Sample) {
			line, was := a.around(e.Start, e.End)
			_, is := b.around(e.ReplStart, e.ReplEnd)
			return Difference{Noun: noun}, Sample{"line " + strconv.Itoa(line), was, is}
		})
	}
}
