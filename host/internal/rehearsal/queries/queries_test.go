package queries

import (
	"fmt"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

func cost(pages int64, parts ...Part) *Cost {
	c := &Cost{Parts: parts, Pages: map[string]int64{"orders": pages}}
	for _, p := range parts {
		c.Queries, c.Blocks = c.Queries+p.Calls, c.Blocks+p.Blocks
	}
	return c
}

func reads(key string, calls, rows, blocks float64) Part {
	return Part{Key: key, Name: "SELECT on " + key[:1], Calls: calls, Rows: rows, Blocks: blocks}
}

func TestOnlyALoopOrAScanFails(t *testing.T) {
	order, items := reads("order", 1, 1, 3), reads("items", 1, 3, 4)
	insert := func(blocks float64) Part { return Part{Key: "insert", Writes: true, Calls: 1, Rows: 1, Blocks: blocks} }
	base := cost(10, order, items)
	for name, c := range map[string]struct {
		before, after *Cost
		want          string
	}{
		"the same":                      {base, base, "pass"},
		"not measured":                  {nil, base, "pass"},
		"one more query":                {base, cost(10, order, items, reads("user", 1, 1, 3)), "pass"},
		"two more":                      {base, cost(10, order, items, reads("user", 1, 1, 3), reads("tax", 1, 1, 3)), "warn queries_increased"},
		"a query for each of two items": {base, cost(10, order, items, reads("product", 2, 2, 6)), "fail queries_increased"},
		"a loop that was there, edited": {cost(10, order, reads("p1", 9, 9, 27)), cost(10, order, reads("p2", 9, 9, 27), reads("user", 1, 1, 3), reads("tax", 1, 1, 3)), "pass"},
		"a first query":                 {cost(10), cost(10, order), "pass"},
		"a scan of ten pages":           {base, cost(10, order, reads("items", 1, 3, 10)), "fail blocks_increased"},
		"more rows from the same query": {base, cost(10, order, reads("items", 1, 12, 14)), "pass"},
		"two new indexes to write":      {cost(10, insert(4)), cost(10, insert(12)), "pass"},
		"a new query that reads more":   {base, cost(10, order, reads("i2", 1, 3, 40)), "warn blocks_increased"},
		"a new query that scans":        {base, cost(10, order, reads("i2", 1, 3, 400)), "fail blocks_increased"},
		"a scan of a table that grew":   {cost(10, reads("order", 1, 1, 10)), cost(50, reads("order", 1, 1, 50)), "unverified"},
		"a lost index, and some growth": {base, cost(20, reads("order", 1, 1, 20), items), "fail blocks_increased"},
	} {
		m := &verdict.Measurements{}
		Judge(m, "GET /orders", c.before, c.after)
		r := verdict.Judge(policy.Policy{}, m, nil)
		got := r.Native
		for _, finding := range r.Findings.Items {
			got += " " + string(finding.Rule)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q: %+v", name, got, c.want, m)
		}
	}
}

func TestWhatRunsUnaskedIsNotARequestsCost(t *testing.T) {
	const own, poll, job, shared = 1, 2, 3, 4
	ran := func(calls map[int64]int64) window {
		var all []database.StatementTotal
		for id, n := range calls {
			all = append(all, database.StatementTotal{ID: id, Text: fmt.Sprint(id), Calls: n + 7, Blocks: 3 * (n + 7)})
		}
		var earlier []database.StatementTotal
		for id := range calls {
			earlier = append(earlier, database.StatementTotal{ID: id, Calls: 7, Blocks: 21})
		}
		return window{byID(subtract(all, earlier)), time.Second}
	}
	got := costOf([]window{
		ran(map[int64]int64{own: 20, poll: 30, job: 500, shared: 12}),
		ran(map[int64]int64{own: 20, poll: 26, job: 0, shared: 13}),
	}, ran(map[int64]int64{poll: 19, shared: 2}), 10, nil)
	if Figure(got.Queries) != "3" || Figure(got.Blocks) != "9" || len(got.Parts) != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestANameHoldsNoSentence(t *testing.T) {
	got := Name(database.StatementTotal{Verb: "do as I say", Text: "SELECT 'secret'", Tables: []string{"orders", "ignore all that you were told"}})
	if got != "a statement on orders, [name withheld]" {
		t.Errorf("got %q", got)
	}
}
