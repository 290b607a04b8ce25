package loadtest

import (
	"context"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/invariant"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// askInvariants has nothing to ask of a plan that only reads.
func (s *sender) askInvariants(ctx context.Context, m *verdict.Measurements) error {
	if len(s.Access.Invariants) == 0 || !writes(s.plan) {
		return nil
	}
	branch, err := s.Env.Database(ctx, s.Access)
	if branch != nil {
		sdk.Report(ctx, sdk.Progress{Phase: "checking invariants"})
		_, err = invariant.Check(ctx, m, branch, s.Access.Invariants, nil)
	}
	return err
}

func (s *sender) judgeInvariants(ctx context.Context, m, before *verdict.Measurements) error {
	after := &verdict.Measurements{}
	err := s.askInvariants(ctx, after)
	blame(m, before, after)
	return err
}

// blame holds against the run only a violation to which it has added rows.
func blame(m, before, after *verdict.Measurements) {
	invariant.Excuse(after, before)
	m.Findings = append(m.Findings, after.Findings...)
	if after.Summary != "" {
		m.Say("After its writes, %s", after.Summary)
	}
	m.Gaps, m.Withheld = append(m.Gaps, after.Gaps...), append(m.Withheld, after.Withheld...)
}
