package loadtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/traffic"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

const (
	mostOmissions = 100
	// mostUnsendable is the share of the safe traffic that may be missing from a run that passes.
	mostUnsendable = 0.1
)

// tellOmissions says what a plan leaves out, so that a part of the traffic is not taken for all of it.
func tellOmissions(m *verdict.Measurements, plan *traffic.Plan, p Profile) (evidence []verdict.Reference) {
	const mostFindings = 5
	tell := func(kind, heading string, omitted []traffic.Omission) (whole float64) {
		var names []string
		for i, o := range largestFirst(omitted) {
			if whole, names = whole+o.Share, append(names, routeName(o.Name)); i < mostOmissions {
				evidence = append(evidence, verdict.Reference{Kind: kind, Name: routeName(o.Name), Detail: text.Line(percent(o.Share)+" of the traffic: "+o.Why, 300)})
			}
		}
		if m.Measure(kind+"_share", rounded(whole), "share"); len(omitted) > 0 {
			m.Say("%s, %s of the traffic: %s.", heading, percent(whole), some(names))
		}
		return whole
	}
	unsafe := tell("unsafe", "Refused as unsafe", plan.Unsafe)
	unsendable := tell("unsendable", "Could not be compiled", plan.Unsendable)
	for _, o := range largestFirst(plan.Unsendable)[:min(len(plan.Unsendable), mostFindings)] {
		m.Find(policy.NotSent, routeName(o.Name), 1, "It was not sent: "+o.Why, o.Fix)
	}
	switch {
	case len(plan.Journeys) == 0 && len(plan.Unsendable) == 0:
		m.Gaps = append(m.Gaps, "nothing was sent, since load.safe_routes allows none of it")
	case len(plan.Journeys) == 0:
		m.Gaps = append(m.Gaps, "nothing was sent")
	case p == Scenarios && len(plan.Unsafe)+len(plan.Unsendable) > 0:
		m.Gaps = append(m.Gaps, "not every scenario was run")
	case unsendable > mostUnsendable*(1-unsafe):
		m.Gaps = append(m.Gaps, "more than a tenth of the safe traffic was not sent")
	}
	if learned := plan.Learned; learned != nil {
		if m.Measure("unreadable_lines", float64(learned.Unreadable), "lines"); learned.Unreadable > 0 {
			m.Say("%s of load.traffic could not be read, from line %d on.", text.Count(int(learned.Unreadable), "line"), learned.FirstUnreadable)
		}
		m.Measure("lines_left_out", float64(learned.LeftOut), "lines")
	}
	return evidence
}

func largestFirst(omitted []traffic.Omission) []traffic.Omission {
	return slices.SortedStableFunc(slices.Values(omitted), func(a, b traffic.Omission) int { return cmp.Compare(b.Share, a.Share) })
}

// some keeps a list short enough for a summary.
func some(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
