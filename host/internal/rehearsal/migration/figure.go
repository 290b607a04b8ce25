package migration

import (
	"cmp"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/figure"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// What one timeline holds. A lock that blocks nothing is drawn only while there are few.
const (
	mostStatements = 100
	mostLocks      = 40
	fewLocks       = 10
)

// drawTimeline adds the figure of the statements that were begun, if any was.
func drawTimeline(m *verdict.Measurements, report *Report, p policy.Policy) {
	t := figure.Timeline{Warn: figure.Nanos(p.LockWarn), Fail: figure.Nanos(p.LockFail)}
	t.Locks, t.More = locksToDraw(report)
	if t.Statements = statementsToDraw(report); len(t.Statements) > 0 {
		m.Figures.Locks = append(m.Figures.Locks, t)
	}
}

// statementsToDraw keeps the slowest, and the last, which is the one that can have failed.
func statementsToDraw(report *Report) (all []figure.Statement) {
	for i, s := range report.Statements {
		if s.Outcome == database.Ran || s.Outcome == database.Failed {
			all = append(all, figure.Statement{
				Span: figure.Span{Start: figure.Nanos(s.Start), Length: figure.Nanos(s.Took)}, Number: i + 1, Where: report.Where(s.File, s.Line), Did: Describe(s), Failed: s.Outcome == database.Failed,
			})
		}
	}
	if last := len(all) - 1; last >= mostStatements {
		slices.SortStableFunc(all[:last], func(a, b figure.Statement) int { return cmp.Compare(b.Length, a.Length) })
		all = slices.Delete(all, mostStatements-1, last)
		slices.SortFunc(all, func(a, b figure.Statement) int { return a.Number - b.Number })
	}
	return all
}

// locksToDraw puts first the table that would be blocked for longest.
func locksToDraw(report *Report) (locks []figure.Lock, more int) {
	blocking := 0
	for i, lock := range report.Locks {
		estimate, strength := report.Estimates[i], Strength(lock)
		if blocking += min(strength, 1); strength == 0 && lock.Index != "" {
			continue
		}
		locks = append(locks, figure.Lock{
			Span: figure.Span{Start: figure.Nanos(lock.Start), Length: figure.Nanos(lock.Held)}, On: verdict.Name(cmp.Or(lock.Index, lock.Table)), Mode: strings.TrimSuffix(word(lock.Mode), "Lock"),
			Strength: strength, Blocks: Blocked(lock), Statement: lock.First + 1,
			Estimate: figure.Nanos(estimate.Held), Scaled: estimate.Scaled, Rows: estimate.Rows, Doubted: estimate.Unsized != "" || estimate.Unmatched != "",
		})
	}
	slices.SortStableFunc(locks, func(a, b figure.Lock) int {
		return cmp.Or(min(b.Strength, 1)-min(a.Strength, 1), cmp.Compare(b.Estimate, a.Estimate))
	})
	locks = locks[:min(len(locks), max(blocking, fewLocks), mostLocks)]
	rank := map[string]int{}
	for i, lock := range slices.Backward(locks) {
		rank[lock.On] = i
	}
	slices.SortStableFunc(locks, func(a, b figure.Lock) int { return cmp.Or(rank[a.On]-rank[b.On], cmp.Compare(a.Start, b.Start)) })
	return locks, max(0, blocking-mostLocks)
}
