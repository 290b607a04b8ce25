package environment

import (
	"context"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/golden"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

// Throwaway starts an environment that belongs to no git branch, on a throwaway branch of a shelf's newest golden. shelf may be
// nil. Whatever it returns, if not nil, must be Discarded; it also ends with this process.
func Throwaway(ctx context.Context, access *workspace.Access, m *verdict.Measurements, shelf *golden.Shelf) (_ *Environment, err error) {
	s := &Start{Environment: named(access.Workspace, "")}
	if err := s.ready(ctx, access); err != nil {
		return nil, err
	}
	if shelf != nil {
		if s.database, err = shelf.Throwaway(ctx); err != nil {
			return nil, err
		}
	}
	s.sealed, err = s.plan.Throwaway(ctx, s.useDatabase(m))
	if s.ID, s.Runtime, s.State, s.Egress = s.sealed.ID, s.plan.Runtime, s.sealed.State, egressStamp(s.ws); err != nil {
		s.Discard(ctx, m)
		return nil, err
	}
	return s.Environment, s.bringUp(ctx, m)
}

// Discard removes a Throwaway, and reports whether nothing was left.
func (e *Environment) Discard(ctx context.Context, m *verdict.Measurements) bool {
	ctx = context.WithoutCancel(ctx)
	left := e.unseal(ctx)
	if e.database != nil && !e.database.Drop(ctx) {
		left = append(left, "its database, which goes when this process ends")
	}
	findLeft(m, left)
	return len(left) == 0
}
