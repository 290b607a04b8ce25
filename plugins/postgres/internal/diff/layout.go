package diff

import (
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// null is NULL in COPY's text format.
const null = `\N`

// A layout is how one table's rows are read on every side: the columns that all have, with the key's first.
type layout struct {
	// tables are by side.
	tables []*table
	fields []field
	// keyed is how many fields the key has. With none, a row is its own key.
	keyed int
}

type field struct {
	name, sql string
	// json says that it holds documents, and loose that equal ones may be written differently.
	json, loose bool
}

func newLayout(tables []*table) *layout {
	was, now := tables[baseline], tables[candidate]
	var names []string
	for _, c := range was.Columns {
		if now.column(c.Name) != nil {
			names = append(names, c.Name)
		}
	}
	// A second baseline of another shape has nothing to teach.
	if len(tables) > again && (tables[again] == nil || len(columnChanges(was, tables[again])) > 0) {
		tables = tables[:again]
	}
	l := &layout{tables: tables}
	for _, key := range slices.Concat(was.Keys, now.Keys) {
		if !slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(names, name) }) {
			l.keyed = len(key)
			names = slices.Concat(key, slices.DeleteFunc(names, func(name string) bool { return slices.Contains(key, name) }))
			break
		}
	}
	for _, name := range names {
		l.fields = append(l.fields, newField(was.column(name), now.column(name)))
	}
	return l
}

// newField casts a retyped column so that a value which was kept still prints the same.
func newField(was, now *column) field {
	both := func(types ...string) bool {
		return slices.Contains(types, was.Base) && slices.Contains(types, now.Base)
	}
	f := field{name: was.Name, sql: pg.Name(was.Name), json: both("json", "jsonb"), loose: both("json")}
	switch {
	case was.Type == now.Type, f.loose, both("smallint", "integer", "bigint"):
	case f.json:
		f.sql += "::jsonb"
	case both("real", "double precision"):
		f.sql += "::float8"
	case both("smallint", "integer", "bigint", "numeric", "real", "double precision"):
		f.sql = "trim_scale(" + f.sql + "::numeric)"
	case both("date", "timestamp without time zone", "timestamp with time zone"):
		f.sql += "::timestamptz"
	case both("character", "character varying", "text"):
		f.sql += "::text"
	}
	return f
}

func (l *layout) selection() string {
	var list []string
	for _, f := range l.fields {
		list = append(list, f.sql)
	}
	return strings.Join(list, ", ")
}

// split reuses values for those of a row.
func (l *layout) split(row string, values []string) []string {
	values = values[:0]
	for range l.fields {
		var value string
		value, row, _ = strings.Cut(row, "\t")
		values = append(values, value)
	}
	return values
}

var unescaper = strings.NewReplacer(`\\`, `\`, `\b`, "\b", `\f`, "\f", `\n`, "\n", `\r`, "\r", `\t`, "\t", `\v`, "\v")

func columnChanges(was, now *table) (changes []database.ColumnDiff) {
	for _, c := range was.Columns {
		if other := now.column(c.Name); other == nil {
			changes = append(changes, database.ColumnDiff{Name: c.Name, Change: database.Lost, Was: c.Type})
		} else if other.Type != c.Type {
			changes = append(changes, database.ColumnDiff{Name: c.Name, Change: database.Retyped, Was: c.Type, Now: other.Type})
		}
	}
	for _, c := range now.Columns {
		if was.column(c.Name) == nil {
			changes = append(changes, database.ColumnDiff{Name: c.Name, Change: database.Added, Now: c.Type})
		}
	}
	return changes
}
