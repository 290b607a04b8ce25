package report

import (
	"fmt"
	"strconv"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/figure"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/migration"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

// A chart is a timeline, and the lengths of its two axes.
type chart struct {
	figure.Timeline

	end, longest figure.Nanos
}

// timeline is a table with a lane for each lock, so that its cells are the figure's text too.
func timeline(t figure.Timeline) g.Node {
	c := chart{Timeline: t, end: 1, longest: max(t.Fail+t.Fail/4, 1)}
	for _, s := range t.Statements {
		c.end = max(c.end, s.End())
	}
	for _, lock := range t.Locks {
		if c.end = max(c.end, lock.End()); lock.Strength > 0 {
			c.longest = max(c.longest, lock.Estimate)
		}
	}
	rows := g.Group{c.statementLane()}
	for i, lock := range t.Locks {
		rows = append(rows, c.lockLane(lock, i > 0 && t.Locks[i-1].On == lock.On))
	}
	column := func(children ...g.Node) g.Node { return h.Th(h.Scope("col"), g.Group(children)) }
	return Section("Lock timeline", 1,
		h.Ul(h.Class("legend"), key("lock3", "Blocks reads and writes"), key("lock2", "Blocks writes"), key("lock1", "Blocks writes to changed rows"), key("lock0", "Blocks neither")),
		h.Div(h.Class("table locks"), h.TabIndex("0"), h.Role("group"), h.Aria("label", "Lock timeline"), h.Table(
			h.THead(h.Tr(
				column(g.Text("Lock on")), column(g.Text("Mode")),
				column(h.Class("lane"), picture("From 0 to "+timeOf(c.end), ticks("", 0.55, timeOf(c.end/2), timeOf(c.end)))),
				column(h.Class("number"), g.Text("Held")), column(g.Text("In production, limit "+timeOf(t.Fail))),
			)),
			h.TBody(rows),
		)),
		g.If(len(t.Locks) == 0, h.P(h.Class("muted"), g.Text("No table that was there before was locked."))),
		g.If(t.More > 0, h.P(h.Class("muted"), g.Text("This leaves out "+text.Count(t.More, "shorter lock")+"."))),
		Folded(t.Statements, 8, statements),
	)
}

func (c chart) at(d figure.Nanos) float64 { return float64(d) / float64(c.end) }

// lane has a line where each statement starts, unless that would crowd the one before.
func (c chart) lane(words string, shapes ...g.Node) g.Node {
	var lines g.Group
	last := -1.0
	for _, s := range c.Statements {
		if x := c.at(s.Start); x-last > 0.015 {
			lines, last = append(lines, rule("grid", x, 0, x, 1)), x
		}
	}
	return h.Td(h.Class("lane"), picture(words, lines, rule("grid", 1, 0, 1, 1), g.Group(shapes)))
}

func (c chart) statementLane() g.Node {
	const roomForANumber = 0.04
	shapes := g.Map(c.Statements, func(s figure.Statement) g.Node {
		class := "statement"
		if s.Failed {
			class += " failed"
		}
		return g.Group{
			bar(class, c.at(s.Start), c.at(s.Length), s.Where+": "+s.Did),
			g.If(c.at(s.Length) > roomForANumber, label("middle inside", c.at(s.Start+s.Length/2), 0.5, strconv.Itoa(s.Number))),
		}
	})
	return h.Tr(h.Th(h.Scope("row"), h.Class("muted"), g.Text("Statements")), h.Td(), c.lane("The statements, which the next table lists", shapes), h.Td(), h.Td())
}

// lockLane names a table only for the first of its locks.
func (c chart) lockLane(lock figure.Lock, again bool) g.Node {
	held, name := timeOf(lock.Length), h.Code(g.Text(lock.On))
	if again {
		name = ui.Unseen(lock.On)
	}
	words := fmt.Sprintf("Statement %d takes it after %s. It blocks %s for %s", lock.Statement, timeOf(lock.Start), lock.Blocks, held)
	return h.Tr(g.If(again, h.Class("again")),
		h.Th(h.Scope("row"), name), h.Td(g.Text(lock.Mode)),
		c.lane(words, bar(fmt.Sprint("lock", lock.Strength), c.at(lock.Start), c.at(lock.Length), words)),
		h.Td(ui.Number(held)), h.Td(g.If(lock.Strength > 0, c.estimate(lock))),
	)
}

func (c chart) estimate(lock figure.Lock) g.Node {
	words, note := timeOf(lock.Estimate), ""
	switch {
	case lock.Doubted:
		note = "or more"
	case lock.Scaled:
		words, note = "≈ "+words, "at "+text.Count(int(lock.Rows), "row")
	}
	tone, standing := ui.Good, "Within what the policy allows"
	switch {
	case lock.Estimate > c.Fail:
		tone, standing = ui.Bad, "Longer than the policy allows"
	case lock.Estimate > c.Warn || lock.Doubted:
		tone, standing = ui.Warn, "Enough for a warning"
	}
	limit := float64(c.Fail) / float64(c.longest)
	return h.Div(h.Class("estimate "+string(tone)),
		picture(standing, bar("track", 0, 1, standing), bar("", 0, float64(lock.Estimate)/float64(c.longest), standing), rule("mark", limit, 0.1, limit, 0.9)),
		h.Div(h.Strong(g.Text(words)), h.Small(g.Text(note))),
	)
}

func statements(some []figure.Statement) g.Node {
	return ui.Table("Statements", []string{"Statement", "Where", "What it did"}, g.Map(some, func(s figure.Statement) g.Node {
		return ui.Row(g.Text(strconv.Itoa(s.Number)), h.Code(g.Text(s.Where)), g.Group{g.If(s.Failed, g.Group{Badge("failed"), g.Text(" ")}), g.Text(s.Did)})
	}))
}

func timeOf(n figure.Nanos) string { return migration.Time(time.Duration(n)) }
