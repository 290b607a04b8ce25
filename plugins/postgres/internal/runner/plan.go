// Package runner knows how each migration tool lays out, records and applies its migrations.
package runner

import "github.com/greenroom-dev/greenroom/plugins/postgres/internal/sqlscript"

// A Plan is what a runner would do to a database.
type Plan struct {
	Runner string
	// History is the table that said what has been applied, or "" if there is none. Applied counts those.
	History string
	Applied int
	// CatchUp are the base revision's migrations that the database lacks. Pending follow them.
	CatchUp, Pending []*Migration
	// Edited are the files that have changed or gone since they were applied, or since the base revision.
	Edited []string
	// OutOfOrder are the new files that the runner would pass over or refuse, as a later one has been applied.
	OutOfOrder []string
	// Rivals has, for each new file that will be so once production has the base's tip, the file there that is why.
	Rivals map[string]string
	// Assumed are the base's files, where nothing says what the database has and it is taken to have those.
	Assumed []string
}

// A Migration is one file.
type Migration struct {
	// File is relative to the folder, with slashes.
	File string
	// Text is all of it, with LF for a line's end.
	Text string
	// Steps are all that its runner sends, on one session. One outside a transaction commits by itself.
	// The last of a Plan's CatchUp, and of its Pending, leaves no transaction open.
	Steps []Step
	// Unreadable says that it is a program, which only its runner can apply. It has no steps.
	Unreadable bool
}

// A Step is one statement.
type Step struct {
	// Statement has its Line in the file. Its Rows can be read at any time, once.
	*sqlscript.Statement

	// Own says that the runner sends it, to begin, commit or record, and that the file does not have it.
	Own bool
	// Session tells apart the connections of a command that has several.
	Session int
}
