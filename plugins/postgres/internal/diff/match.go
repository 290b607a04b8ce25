package diff

import (
	"bytes"
	"context"

	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// A matcher compares the rows of one table, which it takes in any order.
type matcher struct {
	*layout
	options

	rows   *pile
	strays *strays
	tally  *tally
	values [3][]string
}

func newMatcher(l *layout, o options) *matcher {
	t := newTally(l, o.samples)
	return &matcher{layout: l, options: o, rows: newPile(o.scratch), strays: newStrays(l, o, t), tally: t}
}

func (m *matcher) close() {
	m.rows.close()
	m.strays.rows.close()
}

// add may be called concurrently.
func (m *matcher) add(side int, row []byte) error {
	key := len(row)
	if m.keyed > 0 && m.keyed < len(m.fields) {
		key = -1
		for range m.keyed {
			key += 1 + bytes.IndexByte(row[key+1:], '\t')
		}
	}
	return m.rows.add(record[[]byte]{side, 1, key, row})
}

func (m *matcher) finish(ctx context.Context, found *database.TableDiff) error {
	if err := m.rows.drain(ctx, nil, m.match); err != nil {
		return err
	}
	if err := m.strays.match(ctx); err != nil {
		return err
	}
	m.tally.report(found)
	return nil
}

// match settles what one key can, and leaves the rest to the strays.
func (m *matcher) match(g *group) error {
	if len(m.tables) <= again {
		g.count[again], g.text[again] = g.count[baseline], g.text[baseline]
	}
	left := g.count
	// A key with a time of the runs in it agrees, or does not, by chance.
	if left != [3]int64{1, 1, 1} && m.window.mask(g.key) != g.key {
		return m.strays.add(left, g.text)
	}
	paired := min(left[baseline], left[candidate])
	if paired > 0 && left[again] > 0 && g.text[baseline] != g.text[candidate] {
		m.compare(g.text)
	}
	lost := max(min(left[baseline], left[again])-paired, 0)
	m.tally.lose(lost, g.text[baseline])
	left = [3]int64{left[baseline] - paired - lost, left[candidate] - paired, max(left[again]-paired-lost, 0)}
	return m.strays.add(left, g.text)
}

// compare is for one row that every side has.
func (m *matcher) compare(rows [3]string) {
	for side, row := range rows {
		m.values[side] = m.split(row, m.values[side])
	}
	var room [8]int
	differing := room[:0]
	for i, f := range m.fields {
		was, now := m.values[baseline][i], m.values[candidate][i]
		switch {
		case was == now:
			continue
		case m.window.isNoise(f, was, now, m.values[again][i]):
			m.tally.fields[i].noise = true
			continue
		case now == null:
			m.tally.fields[i].nulled++
		default:
			m.tally.fields[i].changed++
		}
		differing = append(differing, i)
	}
	if len(differing) > 0 {
		m.tally.change(1, rows[baseline], rows[candidate], differing)
	}
}

// isNoise is for a value that differs in the candidate. other is the second baseline's.
func (w window) isNoise(f field, was, now, other string) bool {
	switch {
	case now == null:
		return other == null
	case was == null:
		return other != null
	case w.same(was, now):
		return true
	case f.json && other != null && (f.loose || was != other):
		var learned documents
		learned.learn(w, baseline, 1, was)
		learned.learn(w, again, 1, other)
		learned.settle()
		return learned.digest(w, was) == learned.digest(w, now)
	}
	return was != other && w.mask(was) != w.mask(other)
}
