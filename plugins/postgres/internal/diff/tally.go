package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// A sample has at most mostCells, and a value is cut at longestValue bytes.
const (
	mostCells    = 12
	longestValue = 200
)

// A tally counts one table's differences.
type tally struct {
	layout               *layout
	samples              int
	lost, added, changed rowTally
	fields               []fieldTally
}

type fieldTally struct {
	nulled, changed int64
	noise           bool
}

// A rowTally keeps the samples that sort first, so that they do not depend on the order in which rows come.
type rowTally struct {
	count int64
	kept  []ranked
}

type ranked struct {
	rank string
	database.RowSample
}

func newTally(l *layout, samples int) *tally {
	return &tally{layout: l, samples: samples, fields: make([]fieldTally, len(l.fields))}
}

func (t *tally) lose(count int64, row string) {
	t.note(&t.lost, count, row, func() database.RowSample { return t.sample(database.Lost, row, "", nil) })
}

func (t *tally) gain(count int64, row string) {
	t.note(&t.added, count, row, func() database.RowSample { return t.sample(database.Added, "", row, nil) })
}

func (t *tally) change(count int64, was, now string, fields []int) {
	t.note(&t.changed, count, was, func() database.RowSample { return t.sample(database.Changed, was, now, fields) })
}

func (t *tally) note(rows *rowTally, count int64, row string, sample func() database.RowSample) {
	if rows.count += count; count == 0 || t.samples <= 0 {
		return
	}
	rank := row[:min(len(row), longestValue)]
	at, _ := slices.BinarySearchFunc(rows.kept, rank, func(kept ranked, rank string) int {
		// A shorter first value goes first, which puts numbers in order.
		return cmp.Or(strings.IndexByte(kept.rank, '\t')-strings.IndexByte(rank, '\t'), strings.Compare(kept.rank, rank))
	})
	if at < t.samples {
		rows.kept = slices.Insert(rows.kept[:min(len(rows.kept), t.samples-1)], at, ranked{strings.Clone(rank), sample()})
	}
}

// sample shows some fields or, given none, those after the key.
func (t *tally) sample(change database.Change, was, now string, fields []int) database.RowSample {
	l := t.layout
	before, after, named := l.split(was, nil), l.split(now, nil), l.split(cmp.Or(was, now), nil)
	var key []string
	s := database.RowSample{Change: change}
	for i, f := range l.fields {
		if i < l.keyed {
			key = append(key, f.name+"="+show(named[i]))
		}
		if len(s.Cells) < mostCells && (fields == nil && i >= l.keyed || slices.Contains(fields, i)) {
			s.Cells = append(s.Cells, database.Cell{Column: f.name, Baseline: show(before[i]), Candidate: show(after[i])})
		}
	}
	s.Key = strings.Join(key, ", ")
	return s
}

func show(value string) string {
	if len(value) > longestValue {
		value = value[:longestValue] + "…"
	}
	return strings.Clone(strings.ToValidUTF8(unescaper.Replace(value), "\uFFFD"))
}

// report adds to what is known from the schemas.
func (t *tally) report(found *database.TableDiff) {
	found.RowsLost, found.RowsAdded, found.RowsChanged = t.lost.count, t.added.count, t.changed.count
	for _, kept := range slices.Concat(t.lost.kept, t.changed.kept, t.added.kept) {
		found.Samples = append(found.Samples, kept.RowSample)
	}
	for i, f := range t.fields {
		name := t.layout.fields[i].name
		if f.noise {
			found.Noise = append(found.Noise, name)
		}
		if f.nulled+f.changed == 0 {
			continue
		}
		at := slices.IndexFunc(found.Columns, func(c database.ColumnDiff) bool { return c.Name == name })
		if at < 0 {
			at, found.Columns = len(found.Columns), append(found.Columns, database.ColumnDiff{Name: name})
		}
		found.Columns[at].Nulled, found.Columns[at].Changed = f.nulled, f.changed
	}
}
