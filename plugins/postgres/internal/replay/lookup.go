package replay

import (
	"encoding/json"
	"errors"
)

// A planNode is part of what EXPLAIN gives.
type planNode struct {
	Type      string     `json:"Node Type"`
	Schema    string     `json:"Schema"`
	Relation  string     `json:"Relation Name"`
	IndexCond string     `json:"Index Cond"`
	Recheck   string     `json:"Recheck Cond"`
	Plans     []planNode `json:"Plans"`
}

// lookedUp returns the tables in which an UPDATE or a DELETE would find its rows by an index, were they as large as in production.
func lookedUp(w wire, sql string, args arguments) (map[string]bool, error) {
	var plans []struct{ Plan planNode }
	var errPlan error
	_, err := w.run("SELECT pg_catalog.set_config('enable_seqscan', 'off', true)", nil, nil)
	if err == nil {
		_, err = w.runWith("EXPLAIN (VERBOSE, FORMAT JSON) "+sql, args, nil, func(values [][]byte) { errPlan = json.Unmarshal(values[0], &plans) })
	}
	if err == nil {
		_, err = w.run("SELECT pg_catalog.set_config('enable_seqscan', NULL, true)", nil, nil)
	}
	tables := map[string]bool{}
	for _, plan := range plans {
		plan.Plan.collect(tables)
	}
	return tables, errors.Join(err, errPlan)
}

func (n planNode) collect(tables map[string]bool) {
	if name := n.Schema + "." + n.Relation; n.Relation != "" && n.Type != "ModifyTable" {
		soFar, seen := tables[name]
		tables[name] = (soFar || !seen) && n.IndexCond+n.Recheck != ""
	}
	for _, child := range n.Plans {
		child.collect(tables)
	}
}
