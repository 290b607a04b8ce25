package database

import "time"

// Migrations name a folder of them. Its files are untrusted.
type Migrations struct {
	// Dir is an absolute path.
	Dir string
	// Runner is the tool that applies them in production, or "" to tell it from the folder and the database.
	Runner string
	// Table is the runner's history, where that is not the usual one.
	Table string
}

// A MigrateRequest is for a branch that exists.
type MigrateRequest struct {
	Golden     Ref
	Branch     string
	Migrations Migrations
	// Base is the same folder as the base revision has it, which may be empty, or "" where there is no such revision.
	// Those of its migrations that the branch lacks are applied first, and not observed.
	Base string
	// Tip is the folder as the base has it now, where it has moved on since Base. It is only compared with.
	Tip string
	// JudgeBase makes those pending instead, if the folder has no other that is.
	JudgeBase bool
	// BaseOnly applies none that is pending.
	BaseOnly bool
	// Unjudged observes nothing, and applies none that an earlier such call has, whether or not the runner keeps a history.
	// Its only Lints are for those that have been edited since.
	Unjudged bool
	// Sizes are production's, where they are known.
	Sizes []Size
	// Timeout is for all of it.
	Timeout time.Duration
}

// A WatchRequest is for a branch that exists or, with no Branch, for a draft.
type WatchRequest struct {
	Golden Ref
	Branch string
	// Migrations may have a Dir, in which to look for the files that the command says it has applied, and a Table.
	Migrations Migrations
	Sizes      []Size
	// Unjudged observes only a failure, and whether anything was changed, for which the Rehearsal has a CaughtUp of 1.
	Unjudged bool
}

// A WatchedRequest says how a command ended. Unless it failed, no error that it met is a Failure.
type WatchedRequest struct {
	Golden   Ref
	Branch   string
	Failed   bool
	TimedOut bool
}

// Command is the Runner of a Rehearsal that was watched. There a File is "" where it is not known, a Line is a place
// among the Statements, from 1, and a name that the database did not have before is "", since it could be made of a row.
const Command = "command"

// A Size is that of a table, by its schema and name with a dot between.
type Size struct {
	Table string
	Rows  int64
}

// A Rehearsal is what applying the pending migrations did. Each name in it was chosen by their author.
type Rehearsal struct {
	Runner string
	// History is the table that said what had been applied, or "" if there was none.
	History string
	// Applied counts the migrations that the branch had, and CaughtUp those of the base that it was given.
	Applied  int
	CaughtUp int
	// Pending are the files that were to be observed, in order. Every file is relative to the folder, with slashes.
	Pending []string
	// Unreadable are pending migrations that only their runner can apply, such as those in Java or Go.
	Unreadable []string
	// Statements are those of Pending, whether or not they ran.
	Statements []Statement
	Locks      []Lock
	// Failure is what ended it early, if anything did.
	Failure *Failure
	Lints   []Lint
	// InvalidIndexes are those that it left so.
	InvalidIndexes []string
	// Partitions are those that there were before the first pending migration.
	Partitions []Partition
	// Bookkeeping are the tables that were taken for a command's own, and not observed.
	Bookkeeping []string
	// Incomplete says that a command's session had to be ended, as it could not be observed any longer.
	Incomplete bool
}

// A Partition holds some of the rows of Parent, the partitioned table at its top.
type Partition struct {
	Table  string
	Parent string
}

// An Outcome is what became of a Statement.
type Outcome string

// The outcomes.
const (
	Ran    Outcome = "ran"
	Failed Outcome = "failed"
	NotRun Outcome = "not_run"
	// LeftOut is for one that is about the server and not the database, such as a grant to a role.
	LeftOut Outcome = "left_out"
)

// A Statement is one that a migration has.
type Statement struct {
	File string
	Line int
	// Text is only for a person, and may be cut.
	Text    string
	Outcome Outcome
	// Start and Took leave out the time that observing takes. So do a Lock's.
	Start time.Duration
	Took  time.Duration
	// Batched says that it is a program that commits as it goes, so that its locks do not last longer on more rows.
	Batched bool
	// Work is what it did to the tables that were there before the first pending migration.
	Work []Work
}

// Work is what one statement did to one table.
type Work struct {
	// Table has the name that it had before the first pending migration, as a Lock's does.
	Table string
	// Rewrote says that its rows were copied to a new file, Scanned that all were read, and Indexed that an index was built of them.
	Rewrote bool
	Scanned bool
	Indexed bool
	// Inserted counts new rows, and Changed those that were updated or deleted.
	Inserted int64
	Changed  int64
}

// Blocks is what other sessions cannot do to a table while a Lock is held.
type Blocks string

// From the least to the most.
const (
	BlocksNothing Blocks = "nothing"
	// BlocksRows is for writes to the rows that its holder has changed or locked.
	BlocksRows   Blocks = "row_writes"
	BlocksWrites Blocks = "writes"
	BlocksAll    Blocks = "reads_and_writes"
)

// A Lock is one that was held on a table from before the first pending migration, or on its index.
type Lock struct {
	Table string
	// Parent is the partitioned table that Table is part of, or "".
	Parent string
	Index  string
	// Mode is the engine's own word.
	Mode   string
	Blocks Blocks
	// First and Last are the places in Statements during which it was taken and released.
	First int
	Last  int
	Start time.Duration
	Held  time.Duration
}

// A Failure is an error, or the end of the time allowed.
type Failure struct {
	File string
	Line int
	// InBase says that it was in a migration of the base revision's, so that no pending one was tried.
	InBase   bool
	TimedOut bool
	// NeedsServer says that the statement asked for rights or an extension that production may have, and a branch has not.
	NeedsServer bool
	// Code is the SQLSTATE, and Condition its name, as in unique_violation.
	Code      string
	Condition string
	// Object is the constraint, column or table that the error names, or "".
	Object string
	// Message is the server's own. It may hold values, and is only for a person.
	Message string
}

// A Lint is one thing that a rule objects to.
type Lint struct {
	Rule string
	File string
	// Line is 0 for a whole file.
	Line int
	// Table is the one that it is about, or "". Object is a column, an index or the like, or "".
	Table  string
	Object string
	// Waived says that a comment allows it. Reason is the rest of that comment, and only for a person.
	Waived bool
	Reason string
	// Rival is the file of the base's tip whose version File has too, or is before.
	Rival string
}
