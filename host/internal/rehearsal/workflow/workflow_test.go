package workflow

import (
	"testing"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/visit"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

func TestOnlyTwoFailuresAreAFailure(t *testing.T) {
	done, unmet, down := &Attempt{}, &Attempt{Trouble: &visit.Trouble{Problem: browser.Unmet}}, &Attempt{Trouble: &visit.Trouble{Problem: browser.NoAnswer}}
	for i, c := range []struct {
		attempts []*Attempt
		checked  bool
		want     Status
	}{
		{[]*Attempt{done}, true, Passed},
		{[]*Attempt{done}, false, Unverified},
		{[]*Attempt{down}, true, Blocked},
		{[]*Attempt{unmet, unmet}, false, Failed},
		{[]*Attempt{unmet, done}, true, Flaky},
		{[]*Attempt{unmet, done}, false, Unverified},
		{[]*Attempt{unmet, down}, true, Unverified},
	} {
		if got := statusOf(c.attempts, c.checked); got != c.want {
			t.Errorf("case %d is %s, want %s", i, got, c.want)
		}
	}
}
