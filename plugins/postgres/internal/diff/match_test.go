package diff

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

func matcherOf(t *testing.T, keyed int, memory int64) *matcher {
	t.Helper()
	l := &layout{tables: make([]*table, 3), fields: []field{{name: "id"}, {name: "kind"}, {name: "token"}}, keyed: keyed}
	m := newMatcher(l, options{scratch: scratch{t.TempDir(), memory}, samples: 3})
	t.Cleanup(m.close)
	return m
}

func compared(t *testing.T, m *matcher, sides [3][]string) (found database.TableDiff) {
	t.Helper()
	for side, rows := range sides {
		for _, row := range rows {
			if err := m.add(side, []byte(row)); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := m.finish(t.Context(), &found); err != nil {
		t.Fatal(err)
	}
	return found
}

// The model knows what was done to each row. The matcher sees only rows, shuffled, with noise, and with or without room for them.
func TestSeededChangesAreCountedThroughNoise(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		keyed, randomKeys := random.IntN(2), random.IntN(2) == 0
		sides, want := seededRows(random, randomKeys, keyed > 0 && !randomKeys)
		roomy := compared(t, matcherOf(t, keyed, pileMemory), sides)
		if got := [3]int64{roomy.RowsLost, roomy.RowsAdded, roomy.RowsChanged}; got != want {
			t.Errorf("seed %d: lost, added and changed are %v, want %v", seed, got, want)
		}
		if d := cmp.Diff(roomy, compared(t, matcherOf(t, keyed, 300), sides)); d != "" {
			t.Errorf("seed %d: with little memory: %s", seed, d)
		}
	}
}

func seededRows(random *rand.Rand, randomKeys, steadyKeys bool) (sides [3][]string, want [3]int64) {
	for i := range random.IntN(200) {
		kind := fmt.Sprint(i % 5)
		row := func(kind, token string) string {
			id := uint64(i)
			if randomKeys {
				id = random.Uint64()
			}
			return fmt.Sprint(id, "\t", kind, "\t", strings.ReplaceAll(token, "?", fmt.Sprint(random.Uint64())))
		}
		fate := random.IntN(12)
		if fate == 0 {
			sides[candidate] = append(sides[candidate], row("new", "?"))
			want[1]++
			continue
		}
		sides[baseline], sides[again] = append(sides[baseline], row(kind, "?")), append(sides[again], row(kind, "?"))
		switch {
		case fate == 1:
			want[0]++
		case fate == 2:
			sides[candidate] = append(sides[candidate], row(kind, null))
			want[2]++
		case fate == 3 && steadyKeys:
			sides[candidate] = append(sides[candidate], row("other", "?"))
			want[2]++
		case fate == 3:
			sides[candidate] = append(sides[candidate], row("other", "?"))
			want[0], want[1] = want[0]+1, want[1]+1
		default:
			sides[candidate] = append(sides[candidate], row(kind, "?"))
		}
	}
	for _, rows := range sides {
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
	return sides, want
}

func TestAPileHoldsLittleOfWhatItIsGiven(t *testing.T) {
	const records, size = 60_000, 1000
	folder := t.TempDir()
	p := newPile(scratch{folder, 1 << 20})
	defer p.close()
	text := make([]byte, size)
	for i := range records {
		// Half have one key.
		if err := p.add(record[[]byte]{baseline, 1, 8, fmt.Appendf(text[:0], "%08d", i%2*i)[:size]}); err != nil {
			t.Fatal(err)
		}
	}
	var groups, total int64
	var peak uint64
	err := p.drain(t.Context(), nil, func(g *group) error {
		if groups, total = groups+1, total+g.count[baseline]; groups%5000 == 1 || g.count[baseline] > 1 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			peak = max(peak, stats.HeapAlloc)
		}
		return nil
	})
	if left, _ := os.ReadDir(folder); err != nil || groups != records/2+1 || total != records || peak > records*size/4 || len(left) > 0 {
		t.Errorf("%d groups of %d records, in %d bytes, leaving %v: %v", groups, total, peak, left, err)
	}
}

func TestMatchingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := matcherOf(t, 1, pileMemory).finish(ctx, &database.TableDiff{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
