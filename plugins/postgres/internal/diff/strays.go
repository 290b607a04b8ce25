package diff

import (
	"cmp"
	"context"
	"encoding/binary"
	"hash/maphash"
	"strings"
)

// digestSize is that of a stray's key.
const digestSize = 8

// strays are the rows that no key has matched. A field is steady if the two baselines' strays have the same
// values in it, and strays are matched as multisets of their steady values.
type strays struct {
	*layout
	options

	tally  *tally
	rows   spool
	total  [3]int64
	values []string
	// whole and paths are by field.
	whole []spread
	paths []documents
}

func newStrays(l *layout, o options, t *tally) *strays {
	return &strays{layout: l, options: o, tally: t, rows: spool{folder: o.scratch.folder}, whole: make([]spread, len(l.fields)), paths: make([]documents, len(l.fields))}
}

// add takes some copies of a row from each side.
func (s *strays) add(counts [3]int64, rows [3]string) error {
	for side, count := range counts {
		if count == 0 {
			continue
		}
		s.total[side] += count
		if side != candidate {
			s.learn(side, count, rows[side])
		}
		if err := put(&s.rows, record[string]{side, count, 0, rows[side]}); err != nil {
			return err
		}
	}
	return nil
}

func (s *strays) learn(side int, count int64, row string) {
	s.values = s.split(row, s.values)
	for i, value := range s.values {
		s.whole[i].add(side, count, s.window.mask(value))
		if s.fields[i].json && value != null {
			s.paths[i].learn(s.window, side, count, value)
		}
	}
}

func (s *strays) match(ctx context.Context) error {
	if s.total[baseline]+s.total[again] == 0 {
		return s.rows.drain(ctx, func(r record[string]) error {
			s.tally.gain(r.count, r.text)
			return nil
		})
	}
	for i := range s.fields {
		s.paths[i].settle()
		s.tally.fields[i].noise = s.tally.fields[i].noise || !s.whole[i].steady()
	}
	alike := newPile(s.scratch)
	defer alike.close()
	var text []byte
	err := s.rows.drain(ctx, func(r record[string]) error {
		text = append(binary.LittleEndian.AppendUint64(text[:0], s.digest(r.text)), r.text...)
		return alike.add(record[[]byte]{r.side, r.count, digestSize, text})
	})
	if err != nil {
		return err
	}
	return alike.drain(ctx, s.countNulls, s.settle)
}

// digest sums up what is steady in a row.
func (s *strays) digest(row string) (sum uint64) {
	s.values = s.split(row, s.values)
	for i, value := range s.values {
		switch {
		case s.fields[i].json && value != null:
			sum = mix(sum, s.paths[i].digest(s.window, value))
		case s.whole[i].steady():
			sum = mix(sum, s.window.mask(value))
		}
	}
	return sum
}

func (s *strays) countNulls(g *group, r record[string]) {
	// The row that stands for the others should show what became NULL, and not depend on their order.
	if cmp.Or(strings.Count(g.text[r.side][digestSize:], null)-strings.Count(r.text[digestSize:], null), strings.Compare(r.text, g.text[r.side])) < 0 {
		g.text[r.side] = r.text
	}
	s.values = s.split(r.text[digestSize:], s.values)
	for i, value := range s.values {
		if value != null || s.whole[i].steady() {
			continue
		}
		if g.nulls == nil {
			g.nulls = make([][3]int64, len(s.fields))
		}
		g.nulls[i][r.side] += r.count
	}
}

// settle is for strays that are alike. Among them, a noisy field can still have become NULL, or ceased to be.
func (s *strays) settle(g *group) error {
	var rows [3]string
	for side, text := range g.text {
		rows[side] = text[min(digestSize, len(text)):]
	}
	lost, added := beyond(g.count)
	s.tally.lose(lost, rows[baseline])
	s.tally.gain(added, rows[candidate])
	var changed int64
	var differing []int
	for i, nulls := range g.nulls {
		fewer, more := beyond(nulls)
		filled, nulled := max(fewer-lost, 0), max(more-added, 0)
		if filled+nulled > 0 {
			s.tally.fields[i].changed += filled
			s.tally.fields[i].nulled += nulled
			changed, differing = max(changed, filled+nulled), append(differing, i)
		}
	}
	s.tally.change(changed, cmp.Or(rows[baseline], rows[again]), rows[candidate], differing)
	return nil
}

// beyond says how far the candidate's count is under both baselines', or over both.
func beyond(n [3]int64) (under, over int64) {
	return max(min(n[baseline], n[again])-n[candidate], 0), max(n[candidate]-max(n[baseline], n[again]), 0)
}

// seed is never changed. No digest outlives the process.
var seed = maphash.MakeSeed()

func mix[T comparable](sum uint64, next T) uint64 {
	return maphash.Comparable(seed, struct {
		sum  uint64
		next T
	}{sum, next})
}
