package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/project"
)

// Where says what part of the row a change is in. It is "" for the whole.
func (r Row) Where(change Change) string {
	where := strings.Trim(change.Schema+"."+change.Path, ".")
	if change.Side != "" && (change.Schema != "" || r.Schema != "") && !strings.Contains(strings.ToLower(string(change.Rule)), string(change.Side)) {
		return strings.TrimSpace(where + " as " + string(change.Side))
	}
	return where
}

// Digest stands for every change that was found, so that a review can be held to those that were shown.
func (d *Diff) Digest() string {
	var lines []string
	for _, v := range d.verdicts {
		lines = append(lines, fmt.Sprint(v.provider, v.lacks))
		for _, e := range v.count(&Totals{}, map[*call]bool{}) {
			lines = append(lines, fmt.Sprint(e.ID(), e.Operation, e.Change))
		}
		for _, g := range v.groups {
			for _, change := range g.changes {
				lines = append(lines, fmt.Sprint(g.schema, len(g.operations), v.subject(g.operations[0]).ID(), change))
			}
		}
	}
	slices.Sort(lines)
	return project.Digest(lines...)
}
