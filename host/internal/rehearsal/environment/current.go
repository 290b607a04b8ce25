package environment

import (
	"context"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/golden"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

// WhileCurrent returns a check that keeps starts away, and that is made only if what runs is the checkout as it is.
// It looks at the environment anew, since a start may have been under way.
func (e *Environment) WhileCurrent(access *workspace.Access, check golden.Check) golden.Check {
	return func(ctx context.Context, m *verdict.Measurements) error {
		release, err := e.Use(ctx)
		if err != nil {
			return err
		}
		defer release()
		now, err := Open(ctx, access, e.Branch)
		if err != nil {
			return err
		}
		*e = *now
		described, err := e.Describe(ctx, access, &verdict.Measurements{})
		switch {
		case err != nil:
			return err
		case *described.OutOfDate:
			m.Gaps = append(m.Gaps, "the checkout is newer than what runs, so nothing was tried. Call `start_environment` first")
		case e.Failed != "":
			m.Gaps = append(m.Gaps, "the last start did not finish, so nothing was tried. Call `start_environment` for the cause")
		default:
			return check(ctx, m)
		}
		return nil
	}
}
