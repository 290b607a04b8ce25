package ui

import (
	"fmt"
	"strings"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// A Tone is a colour with a meaning. Words must say the same.
type Tone string

// The tones.
const (
	Plain Tone = "plain"
	Good  Tone = "good"
	Warn  Tone = "warn"
	Bad   Tone = "bad"
	Info  Tone = "info"
)

// Badge is a word or two, such as a verdict.
func Badge(tone Tone, words string) g.Node {
	return h.Span(h.Class("badge "+string(tone)), g.Text(words))
}

// Method is that of a request.
func Method(method string) g.Node {
	tone := map[string]Tone{"GET": Info, "POST": Good, "PUT": Warn, "PATCH": Warn, "DELETE": Bad}[method]
	return h.Span(h.Class("method "+string(tone)), g.Text(method))
}

// Status is that of an HTTP answer.
func Status(status int) g.Node {
	return Badge(map[int]Tone{2: Good, 3: Info, 4: Warn, 5: Bad}[status/100], fmt.Sprint(status))
}

// Card sets a part of a page apart, under a title if it has one.
func Card(title string, children ...g.Node) g.Node {
	return h.Section(h.Class("card"), g.If(title != "", h.H2(g.Text(title))), g.Group(children))
}

// Notice is a line that stands out.
func Notice(tone Tone, children ...g.Node) g.Node {
	return h.P(h.Class("notice "+string(tone)), h.Role("status"), g.Group(children))
}

// Empty stands for a list with nothing in it, and says what would fill it.
func Empty(title string, advice ...g.Node) g.Node {
	return h.Div(h.Class("empty"), h.H2(g.Text(title)), h.P(advice...))
}

// Problem is an error, with its next step and its code.
func Problem(detail, next, code string) g.Node {
	return h.Div(h.Class("empty"), h.H2(Prose(strings.ToUpper(detail[:min(len(detail), 1)])+detail[min(len(detail), 1):])), h.P(Prose(next)), h.P(h.Small(g.Text(code))))
}

// Prose is text in which `backticks` mark code.
func Prose(words string) g.Node {
	var parts g.Group
	for i, part := range strings.Split(words, "`") {
		if i%2 == 1 {
			parts = append(parts, h.Code(g.Text(part)))
		} else {
			parts = append(parts, g.Text(part))
		}
	}
	return parts
}

// Unseen is only for a screen reader.
func Unseen(words string) g.Node { return h.Span(h.Class("unseen"), g.Text(words)) }

// A Fact is a labelled value. One with no Value is left out.
type Fact struct {
	Label string
	Value g.Node
}

// Facts lists some.
func Facts(facts ...Fact) g.Node {
	return h.Dl(h.Class("facts"), g.Map(facts, func(f Fact) g.Node {
		return g.If(f.Value != nil, g.Group{h.Dt(g.Text(f.Label)), h.Dd(f.Value)})
	}))
}

// scrolls makes a box that a keyboard can scroll too.
func scrolls(label string) g.Node {
	return g.Group{h.TabIndex("0"), h.Role("group"), h.Aria("label", label)}
}

// Code is text as it was written. label is for a screen reader.
func Code(label, content string) g.Node { return h.Pre(scrolls(label), h.Code(g.Text(content))) }

// Diff is Code whose lines may begin with + or -.
func Diff(label, content string) g.Node {
	return h.Pre(h.Class("diff"), scrolls(label), g.Map(strings.Split(strings.TrimRight(content, "\n"), "\n"), func(line string) g.Node {
		tone := map[string]Tone{"+": Good, "-": Bad}[line[:min(len(line), 1)]]
		return h.Span(h.Class(string(tone)), g.Text(line+"\n"))
	}))
}

// Table has rows that Row makes. A heading that ends in # is of a column of numbers.
func Table(label string, headings []string, rows ...g.Node) g.Node {
	return h.Div(h.Class("table"), scrolls(label), h.Table(
		h.THead(h.Tr(g.Map(headings, func(heading string) g.Node {
			heading, numeric := strings.CutSuffix(heading, "#")
			return h.Th(h.Scope("col"), g.If(numeric, h.Class("number")), g.Text(heading))
		}))),
		h.TBody(rows...),
	))
}

// Row has a cell for each node.
func Row(cells ...g.Node) g.Node {
	return h.Tr(g.Map(cells, func(cell g.Node) g.Node { return h.Td(cell) }))
}

// Number is a cell's content that lines up on the right.
func Number(written string) g.Node { return g.Group{h.Class("number"), g.Text(written)} }

// When is a time, past or to come, which the script keeps saying from now.
func When(t time.Time) g.Node {
	return h.Time(h.DateTime(t.UTC().Format(time.RFC3339)), h.Title(t.Format(time.RFC1123)), g.Text(t.Format("Jan 2, 15:04")))
}

// Live is a part that is fetched again each second. Children with ids stay in place, with their focus, while they are unchanged.
func Live(id string, children ...g.Node) g.Node {
	return h.Div(h.ID(id), h.Class("stack"), h.Data("live", ""), g.Group(children))
}
