package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/compare/diff"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

func (c *Comparison) compareTables(ctx context.Context, m *verdict.Measurements) error {
	req := database.DiffRequest{From: c.began, To: time.Now()}
	if migrations := c.Access.Database.Migrations; migrations != nil {
		req.History = migrations.Table
	}
	if c.Reveal != nil {
		req.Samples = 20 // so that most columns which differ have one
	}
	found, err := c.before.branch.Diff(ctx, c.after.branch, c.again.branch, req)
	if err != nil {
		return err
	}
	for _, table := range found.Tables {
		name := verdict.Name(table.Name)
		switch {
		case table.History:
		case table.Unread != "":
			m.Gaps = append(m.Gaps, fmt.Sprintf("the rows of %s were not compared: %s", name, verdict.Name(table.Unread)))
			fallthrough
		default:
			for _, d := range differencesOf(table) {
				c.ledger.add("table "+name, d)
			}
		}
	}
	m.Measure("tables", float64(found.Compared), "tables")
	c.ledger.scope = append(c.ledger.scope, text.Count(found.Compared, "table"))
	return nil
}

var kindOf = map[database.Change]diff.Kind{database.Lost: diff.Lost, database.Added: diff.Added, database.Retyped: diff.Retyped}

func differencesOf(table database.TableDiff) (all []*diff.Difference) {
	if table.Change != "" {
		rows := text.Count(int(table.RowsLost+table.RowsAdded), "row")
		return []*diff.Difference{{Kind: kindOf[table.Change], Noun: "table", Detail: "with " + rows, Count: 1}}
	}
	all = []*diff.Difference{
		{Kind: diff.Lost, Noun: "row", Count: table.RowsLost, Samples: rowSamples(table, database.Lost)},
		{Kind: diff.Added, Noun: "row", Count: table.RowsAdded, Samples: rowSamples(table, database.Added)},
	}
	for _, column := range table.Columns {
		name := verdict.Name(column.Name)
		if column.Change != "" {
			d := &diff.Difference{Kind: kindOf[column.Change], Noun: "column", Path: name, Count: 1, Samples: []diff.Sample{{Before: column.Was, After: column.Now}}}
			all = append(all, d)
		}
		all = append(all,
			&diff.Difference{Kind: diff.Emptied, Noun: "value", Path: name, Count: column.Nulled, Samples: cellSamples(table, column.Name, true)},
			&diff.Difference{Kind: diff.Changed, Noun: "value", Path: name, Count: column.Changed, Samples: cellSamples(table, column.Name, false)})
	}
	return slices.DeleteFunc(all, func(d *diff.Difference) bool { return d.Count == 0 })
}

const null = `\N`

func shown(value string) string {
	return cmp.Or(map[string]string{null: "NULL", "": "''"}[value], value)
}

func rowSamples(table database.TableDiff, change database.Change) (samples []diff.Sample) {
	for _, row := range table.Samples {
		if row.Change != change {
			continue
		}
		var cells []string
		for _, cell := range row.Cells {
			cells = append(cells, cell.Column+"="+shown(cmp.Or(cell.Baseline, cell.Candidate)))
		}
		sample := diff.Sample{At: row.Key, Before: strings.Join(cells, " ")}
		if change == database.Added {
			sample.Before, sample.After = "", sample.Before
		}
		samples = append(samples, sample)
	}
	return samples
}

func cellSamples(table database.TableDiff, column string, nulled bool) (samples []diff.Sample) {
	for _, row := range table.Samples {
		for _, cell := range row.Cells {
			if row.Change == database.Changed && cell.Column == column && (cell.Candidate == null) == nulled {
				samples = append(samples, diff.Sample{At: row.Key, Before: shown(cell.Baseline), After: shown(cell.Candidate)})
			}
		}
	}
	return samples
}
