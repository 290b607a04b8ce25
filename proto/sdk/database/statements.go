package database

import "time"

// A StatementsRequest names a branch that exists.
type StatementsRequest struct {
	Golden Ref
	Branch string
}

// Statements are totals since the branch was made or its server started. Subtract an earlier reading, by ID, to measure a run.
type Statements struct {
	// Unavailable says why there are none, and what to do about it, or is "".
	Unavailable string
	// Statements are those of the role in Access.URL, the most Time first. Transaction control, settings, DDL,
	// pings such as SELECT 1, and look-ups in the server's own catalogue are left out.
	Statements []StatementTotal
	// Since and Evictions are the same in two readings unless totals were lost between them, to a restart or for lack of room.
	Since     time.Time
	Evictions int64
}

// A StatementTotal is for all statements that differ only in their constants.
type StatementTotal struct {
	// ID is the same on two branches of a golden, unless one of them made a table that it names.
	ID int64
	// Text has $1 for a constant. Its comments and names may still hold values, so it is only for a person.
	Text string
	// Verb is SELECT, INSERT, UPDATE, DELETE or MERGE, or "" if Text cannot be parsed. Verb and Tables hold no value.
	Verb string
	// Tables are sorted, and have a schema where Text gives one.
	Tables []string
	Calls  int64
	// Time is spent executing, in the server.
	Time time.Duration
	// Rows were returned or changed.
	Rows int64
	// Blocks were read, from memory or from disk. Unlike Time, they do not depend on how busy the machine is.
	Blocks int64
}
