package compare

import (
	"testing"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
)

func TestProbesThatWereMostlyRefusedAreNoPass(t *testing.T) {
	// A letter is a probe that was served, refused or new.
	for probes, inconclusive := range map[string]bool{"": true, "r": true, "n": true, "srr": true, "s": false, "sr": false, "snn": false} {
		var trials []*trial
		for i, how := range probes {
			trials = append(trials, &trial{probe: probe{name: probes[:i+1], isNew: how == 'n'}, served: how == 's'})
		}
		m := &verdict.Measurements{}
		if cover(m, trials); len(m.Gaps) > 0 != inconclusive {
			t.Errorf("%q has the gaps %q", probes, m.Gaps)
		}
	}
}
