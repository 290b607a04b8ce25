package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// Whatever was done to a table, and whichever of its pages are passed over, the counts are those from reading all of it.
func TestDiffAgreesWithReadingEveryRow(t *testing.T) {
	t.Parallel()
	const tables, rows = 12, 1000
	random := rand.New(rand.NewPCG(10, 1))
	var seed strings.Builder
	for i := range tables {
		fmt.Fprintf(&seed, "CREATE TABLE t%d (id int PRIMARY KEY, v text, pad text) WITH (fillfactor = 70);"+
			"INSERT INTO t%[1]d SELECT i, i %% 7, repeat('x', 500) FROM generate_series(1, %d) i;", i, rows)
	}
	k := start(t).build(seed.String())
	urls := []string{k.branch("base").URL, k.branch("candidate").URL}
	edits := []string{
		"DELETE FROM @ WHERE ?", "UPDATE @ SET v = NULL WHERE ?", "UPDATE @ SET v = v || 'x' WHERE ?", "UPDATE @ SET v = v WHERE ?",
		"INSERT INTO @ SELECT -id, v FROM @ WHERE ? ON CONFLICT DO NOTHING", "BEGIN; DELETE FROM @ WHERE ?; ROLLBACK", "VACUUM FREEZE @", "VACUUM FULL @",
	}
	want := map[string]string{}
	for i := range tables {
		name := fmt.Sprint("t", i)
		for range 1 + random.IntN(4) {
			first := random.IntN(rows)
			edit := strings.NewReplacer("@", name, "?", fmt.Sprintf("id BETWEEN %d AND %d", first, first+random.IntN(1<<random.IntN(9)))).Replace(edits[random.IntN(len(edits))])
			for _, url := range [][]string{urls[:1], urls[1:], urls}[random.IntN(3)] {
				run(t, url, edit)
			}
		}
		if model := naiveDiff(t, urls, name); model.Differs() {
			want[name] = summary(model)
		}
	}
	found := must(k.Diff(t.Context(), &database.DiffRequest{Golden: k.ref, Baseline: "base", Candidate: "candidate"}))
	got := map[string]string{}
	for _, table := range found.Tables {
		got[table.Name] = summary(table)
	}
	if d := cmp.Diff(want, got); d != "" || found.Compared != tables || len(want) < tables/3 {
		t.Errorf("of %d compared, %d differ: %s", found.Compared, len(want), d)
	}
}

func naiveDiff(t *testing.T, urls []string, table string) (d database.TableDiff) {
	t.Helper()
	sides := []map[string]string{{}, {}}
	for i, url := range urls {
		for row := range strings.FieldsSeq(run(t, url, "SELECT concat(id, '=', v) FROM "+table)) {
			id, v, _ := strings.Cut(row, "=")
			sides[i][id] = v
		}
	}
	v := database.ColumnDiff{Name: "v"}
	for id, was := range sides[0] {
		switch now, there := sides[1][id]; {
		case !there:
			d.RowsLost++
		case now == was:
		case now == "":
			v.Nulled++
		default:
			v.Changed++
		}
	}
	d.RowsAdded = int64(len(sides[1])-len(sides[0])) + d.RowsLost
	if d.RowsChanged = v.Nulled + v.Changed; d.RowsChanged > 0 {
		d.Columns = append(d.Columns, v)
	}
	return d
}
