package queries

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
)

// Judge finds what a request now costs that it did not. Where either cost is nil it has nothing to say.
func Judge(m *verdict.Measurements, where string, before, after *Cost) {
	if before == nil || after == nil {
		return
	}
	judgeQueries(m, where, before, after)
	if title, _ := moreBlocks(before, after, 1); title == "" {
		return
	}
	// A scan reads more of a table that has grown, whatever the code.
	table, grown := growth(before, after)
	title, mild := moreBlocks(before, after, grown)
	if title == "" {
		m.Gaps = append(m.Gaps, fmt.Sprintf("%s reads more blocks, but the table %s is %s times the size that the base had, as after runs that write; start the environment anew", where, verdict.Name(table), Figure(grown)))
		return
	}
	m.Findings = append(m.Findings, verdict.Finding{
		Rule: policy.MoreBlocks, Where: where, Count: 1, Title: title, Mild: mild, Fix: "Look for an index that is gone, or that the query can no longer use.",
	})
}

// judgeQueries lets a feature add a query or two. What fails is one statement that is repeated, as in a loop.
func judgeQueries(m *verdict.Measurements, where string, before, after *Cost) {
	added := after.Queries - before.Queries
	if added <= 1.25 {
		return
	}
	finding := verdict.Finding{
		Rule: policy.MoreQueries, Where: where, Count: 1, Fix: "Fetch the rows together, with a join or ANY, and not one at a time.",
		Title: fmt.Sprintf("It makes %s queries each time, and made %s", Figure(after.Queries), Figure(before.Queries)),
	}
	repeated := slices.IndexFunc(after.Parts, func(p Part) bool { return p.Calls >= 1.5*max(1, before.callsLike(p)) })
	switch {
	case repeated >= 0:
		finding.Title += fmt.Sprintf(". It runs %s %s times", after.Parts[repeated].Name, Figure(after.Parts[repeated].Calls))
	case added >= 5 && after.Queries >= 2*before.Queries:
	case after.Queries >= 1.5*before.Queries:
		finding.Mild = true
	default:
		return
	}
	m.Findings = append(m.Findings, finding)
}

// callsLike goes by the name, so that a statement whose text was edited is still the one that it was.
func (c *Cost) callsLike(p Part) (calls float64) {
	for _, other := range c.Parts {
		if other.Name == p.Name {
			calls = max(calls, other.Calls)
		}
	}
	return calls
}

// moreBlocks says how a request reads more than its tables' growth explains, or returns "".
// The same statement is held closely. A new one may have more to do, so the whole is held loosely.
func moreBlocks(before, after *Cost, grown float64) (title string, mild bool) {
	for _, now := range after.Parts {
		i := slices.IndexFunc(before.Parts, func(p Part) bool { return p.Key == now.Key })
		if i < 0 {
			continue
		}
		was, times, floor := before.Parts[i], 2.0, 4.0
		if now.Writes { // each new index costs a write a few
			times, floor = 3, 20
		}
		then, each := was.Blocks/was.Calls, now.Blocks/now.Calls
		if expected := then * max(grown, now.Rows/now.Calls/max(1, was.Rows/was.Calls)); each >= times*expected && each-expected >= floor {
			return fmt.Sprintf("The same %s reads %s blocks each time, and read %s", now.Name, Figure(each), Figure(then)), false
		}
	}
	expected := before.Blocks * grown
	if after.Blocks < 2*expected || after.Blocks-expected < 20 {
		return "", false
	}
	most := slices.MaxFunc(after.Parts, func(a, b Part) int { return cmp.Compare(a.Blocks, b.Blocks) })
	return fmt.Sprintf("It reads %s blocks each time, and read %s. %s reads the most", Figure(after.Blocks), Figure(before.Blocks), most.Name),
		after.Blocks < 3*expected || after.Blocks-expected < 100
}

// growth returns the table that has grown by the largest factor, which is at least 1. A page or two is no growth.
func growth(before, after *Cost) (table string, times float64) {
	const slack = 2
	times = 1
	for name, then := range before.Pages {
		if grown := float64(after.Pages[name]) / float64(max(then, 1)); after.Pages[name] > then+slack && (grown > times || grown == times && name < table) {
			table, times = name, grown
		}
	}
	return table, times
}

// Figure writes an average with at most one decimal.
func Figure(n float64) string { return strconv.FormatFloat(math.Round(n*10)/10, 'f', -1, 64) }
