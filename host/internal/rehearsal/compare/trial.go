package compare

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/compare/diff"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/queries"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

const (
	// A probe that differs is repeated so often, and all of them for no longer than this.
	repeats    = 8
	repeatTime = time.Minute
	// mostSilences is how many probes in a row the change may leave unanswered. Each may take a whole timeout.
	mostSilences = 3
)

// A trial is a probe, and how the sides differed on it.
type trial struct {
	probe

	// first has the answers only for a chain, which may write.
	first   round
	steps   []step
	reports map[step]*diff.Report
	costs   []verdict.Finding
	// served says that the baseline gave a success, and silenced that the change alone did not answer.
	served, silenced bool
}

func judge(p probe, r round) *trial {
	t := &trial{probe: p, first: r, reports: map[step]*diff.Report{}}
	alike := true
	for _, s := range slices.Concat(r.before.steps, r.after.steps) {
		before, after := r.before.answer(s), r.after.answer(s)
		t.served = t.served || before.Status != nil && !before.Failed
		t.silenced = t.silenced || before.Status != nil && after.Status == nil && after.Failed
		alike = alike && before.Failed == after.Failed && before.NotRun == after.NotRun
		// What a chain did not get to, after it failed, is no further news.
		if t.reports[s] == nil && (!after.NotRun || r.after.failedAt == "") && (!before.NotRun || r.before.failedAt == "") {
			t.steps, t.reports[s] = append(t.steps, s), diff.Answers(before, after, r.again.answer(s))
		}
	}
	if alike {
		t.costs = alsoIn(costlier(r.before, r.after), costlier(r.again, r.after))
	}
	if p.chain == nil {
		t.first = round{}
	}
	return t
}

func costlier(before, after *take) []verdict.Finding {
	m := &verdict.Measurements{}
	queries.Judge(m, "", before.cost, after.cost)
	return m.Findings
}

func alsoIn(findings, others []verdict.Finding) []verdict.Finding {
	return slices.DeleteFunc(findings, func(f verdict.Finding) bool {
		return !slices.ContainsFunc(others, func(other verdict.Finding) bool { return other.Rule == f.Rule })
	})
}

func (t *trial) differs() bool {
	return len(t.costs) > 0 || slices.ContainsFunc(t.steps, func(s step) bool { return len(t.reports[s].Differences) > 0 })
}

// send plays each probe once. It returns the trials so far, whatever its error.
func (c *Comparison) send(ctx context.Context, m *verdict.Measurements, probes []probe) (trials []*trial, _ error) {
	silences := 0
	for i, p := range probes {
		if silences == mostSilences {
			m.Gaps = append(m.Gaps, fmt.Sprintf("the change stopped answering, with %s still to send", text.Count(len(probes)-i, "probe")))
			break
		}
		sdk.Report(ctx, sdk.Progress{Phase: "probing", Done: int64(i), Total: int64(len(probes))})
		r, err := c.play(ctx, p)
		if err != nil {
			return trials, err
		}
		t := judge(p, r)
		if trials, silences = append(trials, t), silences+1; !t.silenced {
			silences = 0
		}
		if r.before.failedAt != "" && r.after.failedAt != "" {
			m.Gaps = append(m.Gaps, fmt.Sprintf("the chain %s fails on the previous release too, at %s, so the rest of it was not compared", p.name, r.before.failedAt))
		}
		if !t.differs() {
			t.first = round{}
		}
	}
	return trials, nil
}

// confirm repeats the probes that differ, and keeps only what is not chance. It comes after the tables, which then show each probe once.
func (c *Comparison) confirm(ctx context.Context, trials []*trial) error {
	for n, deadline := 0, time.Now().Add(repeatTime); n < repeats; n++ {
		for _, t := range trials {
			if !t.differs() || t.silenced || n > 0 && time.Now().After(deadline) {
				continue
			}
			sdk.Report(ctx, sdk.Progress{Phase: "repeating the probes that differ"})
			r, err := c.play(ctx, t.probe)
			if err != nil {
				return err
			}
			t.confirm(r, c.wrote)
		}
	}
	return nil
}

func (t *trial) confirm(r round, wrote bool) {
	later, asBefore := judge(t.probe, r), true
	for _, s := range t.steps {
		var moved *diff.Report
		if wrote && t.chain != nil {
			moved = diff.Answers(t.first.before.answer(s), r.before.answer(s), t.first.again.answer(s))
			asBefore = asBefore && !slices.ContainsFunc(moved.Differences, func(d *diff.Difference) bool { return d.Kind.Severity() == project.Critical })
		}
		if report := later.reports[s]; report != nil {
			t.reports[s].Confirm(report, moved)
			asBefore = asBefore && t.reports[s].Mirrors(report)
		}
	}
	if asBefore && r.after.cost != nil {
		t.costs = alsoIn(t.costs, later.costs)
	}
}

// enter puts the trials in the ledger, and says what they covered.
func (c *Comparison) enter(m *verdict.Measurements, trials []*trial) {
	for _, t := range trials {
		for _, s := range t.steps {
			where := strings.TrimSuffix(t.name+"/"+verdict.Path(s.node), "/")
			for _, d := range t.reports[s].Differences {
				if t.isNew && d.Kind == diff.Mended {
					d.Kind, d.Noun, d.Detail = diff.Added, "endpoint", ""
				}
				c.ledger.add(where, d)
			}
			if gap := where + " was not compared whole, since " + t.reports[s].Unread; t.reports[s].Unread != "" && !slices.Contains(m.Gaps, gap) {
				m.Gaps = append(m.Gaps, gap)
			}
		}
		for _, cost := range t.costs {
			c.ledger.addCost(t.name, cost)
		}
	}
	if names := cover(m, trials); names > 0 {
		c.ledger.scope = slices.Insert(c.ledger.scope, 0, text.Count(names, "probe"))
		if len(c.Access.Oracle.Probes) > 0 {
			m.Say("Only the chains under oracle.probes were sent.")
		}
		if why := c.after.meter.Unavailable; why != "" && c.Like != nil {
			m.Say("Queries were not counted: %s.", strings.TrimSuffix(why, "."))
		}
	}
}

// cover says how much the trials could have shown, and counts the probes. Two releases that refuse a request alike were hardly compared.
func cover(m *verdict.Measurements, trials []*trial) int {
	var names, refused []string
	served, isNew := map[string]bool{}, map[string]bool{}
	for _, t := range trials {
		if names, isNew[t.name] = append(names, t.name), t.isNew; t.served {
			served[t.name] = true
		}
	}
	names = slices.Compact(names)
	for _, name := range names {
		reference := verdict.Reference{Kind: "probe", Name: name}
		if !served[name] && !isNew[name] {
			refused, reference.Detail = append(refused, name), "the previous release gave only errors"
		}
		m.Evidence = append(m.Evidence, reference)
	}
	m.Measure("probes", float64(len(names)), "probes")
	switch {
	case len(names) == 0:
		m.Gaps = append(m.Gaps, "no probe was sent; name saved chains under oracle.probes, or give a provider a spec with GET endpoints")
	case len(served) == 0 || len(refused) > len(served):
		m.Gaps = append(m.Gaps, fmt.Sprintf("the previous release gave only errors for %d of %s; give the provider a credential that works there, or name saved chains under oracle.probes",
			len(names)-len(served), text.Count(len(names), "probe")))
	case len(refused) > 0:
		m.Say("The previous release gave only errors for %s.", text.List(refused))
	}
	return len(names)
}
