package queries

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// A Cost is what one request asks of the database, on average. It holds no statement's text, and may be stored.
type Cost struct {
	Queries float64 `json:"queries"`
	Blocks  float64 `json:"blocks"`
	// Parts divide it by statement, the most called first.
	Parts []Part `json:"parts"`
	// Pages has the size of each table that those name.
	Pages map[string]int64 `json:"pages"`
}

// A Part is one statement's share of a request.
type Part struct {
	// Key is the same for the same text, in any database.
	Key    string  `json:"key"`
	Name   string  `json:"name"`
	Writes bool    `json:"writes,omitzero"`
	Calls  float64 `json:"calls"`
	Rows   float64 `json:"rows"`
	Blocks float64 `json:"blocks"`
}

// A window is what was run between two readings.
type window struct {
	ran  map[int64]database.StatementTotal
	took time.Duration
}

// costOf takes the least that each statement came to in any round, which leaves out a job that ran in only some.
func costOf(rounds []window, idle window, requests int, pages map[string]int64) *Cost {
	c := &Cost{Pages: map[string]int64{}}
	for _, id := range slices.Sorted(maps.Keys(rounds[0].ran)) {
		s, part := rounds[0].ran[id], partOf(id, rounds[0], idle, requests)
		for _, round := range rounds[1:] {
			other := partOf(id, round, idle, requests)
			part.Calls, part.Rows, part.Blocks = min(part.Calls, other.Calls), min(part.Rows, other.Rows), min(part.Blocks, other.Blocks)
		}
		if part.Calls == 0 {
			continue
		}
		part.Key, part.Name, part.Writes = project.Digest(s.Text)[:16], Name(s), s.Verb != "SELECT"
		c.Parts, c.Queries, c.Blocks = append(c.Parts, part), c.Queries+part.Calls, c.Blocks+part.Blocks
		for _, table := range s.Tables {
			table = table[strings.LastIndexByte(table, '.')+1:]
			c.Pages[table] = pages[table]
		}
	}
	slices.SortStableFunc(c.Parts, func(a, b Part) int { return cmp.Compare(b.Calls, a.Calls) })
	return c
}

// partOf takes from a round what the application would have run anyway. That is never exact,
// so such a statement counts only where what is left is plainly more than the error.
func partOf(id int64, round, idle window, requests int) Part {
	s, n := round.ran[id], float64(requests)
	unasked := float64(idle.ran[id].Calls) * float64(round.took) / float64(max(idle.took, 1))
	calls := float64(s.Calls) - unasked
	if calls <= 0 || unasked > 0 && calls < max(2*unasked, n/2) {
		return Part{}
	}
	share := calls / float64(s.Calls) / n
	return Part{Calls: calls / n, Rows: float64(s.Rows) * share, Blocks: float64(s.Blocks) * share}
}
