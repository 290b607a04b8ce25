package database

import "time"

// A DiffRequest names branches of one golden. Each is read at one moment, so let their writers finish first.
type DiffRequest struct {
	Golden    Ref
	Baseline  string
	Candidate string
	// Again, if set, is a second baseline that was treated as the first was. What differs between the two is noise.
	Again string
	// From and To, if set, span all that was done to the branches, their migrations included. Times between them are equal.
	From time.Time
	To   time.Time
	// Samples is how many to give of each Change in a table, up to 20.
	Samples int
	// History is Migrations.Table. The usual ones are known without it.
	History string
}

// A Diff says how a candidate's tables differ from a baseline's. Only its Samples hold values.
type Diff struct {
	// Compared counts the tables that both have, and that could be read.
	Compared int
	// Tables are those that differ, have noise or could not be read, by name.
	Tables []TableDiff
}

// A Change is what the candidate did to a table, a column or a row.
type Change string

// Only a column is Retyped, and only a row is Changed.
const (
	Lost    Change = "lost"
	Added   Change = "added"
	Retyped Change = "retyped"
	Changed Change = "changed"
)

// A TableDiff is about one table, with all of its partitions.
type TableDiff struct {
	// Name is as in SQL, with its schema unless that is public.
	Name string
	// Change is Lost or Added for a whole table, whose rows are then counted as such. It is "" if both have it.
	Change Change
	// History marks a migration runner's own table, which differs whenever the migrations do.
	History bool
	// Unread names the condition, such as lock_not_available, for which its rows were not compared.
	Unread string
	// RowsLost are the baseline's that the candidate lacks, and RowsAdded those that only it has.
	// A row with no key, or a random one, is known by its values: if one of them changes, it counts as both.
	RowsLost    int64
	RowsAdded   int64
	RowsChanged int64
	// Columns are those that differ.
	Columns []ColumnDiff
	// Noise names the columns in which a difference was passed over.
	Noise   []string
	Samples []RowSample
}

// Differs reports whether anything but noise was found.
func (t TableDiff) Differs() bool {
	return t.Change != "" || len(t.Columns) > 0 || t.RowsLost+t.RowsAdded+t.RowsChanged > 0
}

// A ColumnDiff is about one column.
type ColumnDiff struct {
	Name string
	// Change is Lost, Added, Retyped, or "" if only values differ.
	Change Change
	// Was and Now are its types, where it has a Change.
	Was string
	Now string
	// Nulled counts the rows in which a value became NULL, and Changed those in which it differs otherwise.
	Nulled  int64
	Changed int64
}

// A RowSample is only for a person.
type RowSample struct {
	Change Change
	// Key is as in "id=7", or "" where the table has none.
	Key string
	// Cells are a changed row's that differ, or the first of another's.
	Cells []Cell
}

// A Cell has values as text, cut short, with NULL as \N. A side that lacks the row has "".
type Cell struct {
	Column    string
	Baseline  string
	Candidate string
}
