package golden

import (
	"context"
	"os"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
)

// Aside returns a second shelf, for a golden that one run makes and no other tool should branch from.
// Its user must be the only one on the machine, and Clear it.
func (s *Shelf) Aside() *Shelf {
	aside := *s
	aside.dir += "-aside"
	return &aside
}

// Seed makes a golden of the seed, or an empty one where there is none. It reads no source, and publishes nothing.
func (s *Shelf) Seed(ctx context.Context, m *verdict.Measurements) error {
	return s.seed(ctx, m, false)
}

// HasSeedOf reports whether the seed is the one that a golden was made from. Of a command, which may run any of the code, that is never known.
func (s *Shelf) HasSeedOf(r *Record) bool {
	return s.ws.Database.Seed.Command == "" && r.Recipe == s.recipe(FromSeed)
}

// Clear removes every golden of a shelf that is aside. What it cannot remove, the next Clear does.
func (s *Shelf) Clear(ctx context.Context) {
	records, _ := s.records()
	for _, record := range records {
		_ = os.Remove(s.recordPath(record.Version)) // which makes an orphan of its rows
	}
	if _, err := s.tidy(context.WithoutCancel(ctx)); err != nil {
		s.ws.Host.Log.Warn("a golden that one run made was not removed", "error", err)
	}
}
