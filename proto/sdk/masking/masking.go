// Package masking is the SDK for plugins of kind masking. Such a plugin is the only
// process that ever holds an unmasked row. It writes none to disk, and puts no
// value of a database in a result, an error or a log.
package masking

import (
	"context"
	"encoding/json"
)

// Kind is this plugin kind's name in a descriptor.
const Kind = "masking"

// A Plugin is called concurrently. It names a table as schema.table and a column as
// schema.table.column, with a part in double quotes only where it has a dot, a quote, a star or a bracket.
type Plugin interface {
	// Survey reads what is needed to make room for a copy.
	Survey(context.Context, *SurveyRequest) (*Survey, error)
	// Plan says what Copy would do to each column.
	Plan(context.Context, *PlanRequest) (*Plan, error)
	// Copy fills an empty database with a source, masked, and verifies it. Where the plan has a Problem, no row moves.
	Copy(context.Context, *CopyRequest) (*Copied, error)
	// Verify reads every row of a database.
	Verify(context.Context, *VerifyRequest) (*Verification, error)
	// Sample masks a few rows in memory.
	Sample(context.Context, *SampleRequest) (*Sampled, error)
	// Apply masks a database in place, all or nothing, and leaves no old row in its tables' files.
	Apply(context.Context, *ApplyRequest) (*Applied, error)
}

// A Source is a database, which is only read, or the absolute path of a dump.
type Source struct {
	URL  string
	Dump string
}

// A Target is a private database, as a superuser.
type Target struct {
	URL string
	// Bin is the folder of its server's programs, or Image the container image that has them.
	Bin   string
	Image string
}

// Settings are the manifest's.
type Settings struct {
	// Key makes every transform deterministic.
	Key   []byte
	Rules []Rule
	Allow []Allowance
	// Subset and ExcludeData leave rows out. A table's name may have stars, and no schema.
	Subset      []Condition
	ExcludeData []string
}

// A Rule is one entry of masking.rules.
type Rule struct {
	// Pattern is schema.table.column, with stars. A JSON path may follow.
	Pattern string
	// Transform is JSON: a name, or an object with options.
	Transform json.RawMessage
}

// An Allowance says that what some detectors find in some columns is no leak.
type Allowance struct {
	Pattern   string
	Detectors []string
}

// A Condition is SQL that a table's rows must meet.
type Condition struct {
	Table string
	Where string
}

// A SurveyRequest has the newest programs that there are, as a Target names them.
type SurveyRequest struct {
	Source   Source
	Bin      string
	Image    string
	Settings Settings
}

// A Survey describes a source.
type Survey struct {
	// Version is its server's major one.
	Version int
	Locale  Locale
	// Tables are empty where only a copy can tell, as for a dump.
	Tables []Table
	// Bytes estimates the copy's size on disk.
	Bytes int64
}

// A Locale is as in package database.
type Locale struct {
	Encoding string
	Collate  string
	Ctype    string
	Provider string
	Name     string
}

// A Table is one with its size. Rows and Bytes are the source's, and -1 where unknown.
type Table struct {
	Name  string
	Rows  int64
	Bytes int64
	// Copied is how many rows were written.
	Copied int64
}

// A PlanRequest has an empty Scratch database where its source is a dump.
type PlanRequest struct {
	Source   Source
	Scratch  Target
	Settings Settings
}

// A Plan has every column that holds data.
type Plan struct {
	Columns  []Column
	Problems []Problem
}

// The origins of a column's transform.
const (
	// ByRule: a rule names it.
	ByRule = "rule"
	// ByGuess: no rule does, and it was replaced, or kept as a set of categories, for its name, type or sample.
	ByGuess = "guess"
	// ByKey: it follows the column that it refers to.
	ByKey = "key"
	// ByType: no rule does, and it is of a kind that is kept, such as a number or a migration's name.
	ByType = "type"
)

// A Column is what happens to one, or to one JSON path in it.
type Column struct {
	Name string
	Type string
	// Transform is its name, and Rule the JSON that would say the same in masking.rules.
	Transform string
	Rule      json.RawMessage
	Origin    string
	// Reason is a few words of the plugin's own.
	Reason string
}

// A Problem is a setting that cannot be followed.
type Problem struct {
	// Setting is its path in the manifest, as in masking, rules, public.users.email.
	Setting []string
	Message string
	Fix     string
}

// A CopyRequest has an empty Target.
type CopyRequest struct {
	Source   Source
	Target   Target
	Settings Settings
}

// Copied is what a copy did.
type Copied struct {
	Plan         Plan
	Tables       []Table
	Verification Verification
	// Notes say what was left out, such as an extension that the machine lacks.
	Notes []string
}

// A VerifyRequest names a database. It needs no key.
type VerifyRequest struct {
	URL   string
	Allow []Allowance
}

// A Verification is what reading every row found.
type Verification struct {
	// Tables has each one's rows and bytes, as they are here.
	Tables []Table
	Hits   []Hit
	// Unread names what could not be read.
	Unread []string
	// Checksum covers every row, in any order, and is the same on any server version.
	Checksum string
	// Compared is how many of the source's values were looked for, during a copy.
	Compared int64
}

// Survivor is the Detector of a value from the source.
const Survivor = "source_value"

// A Hit counts the values of one column that one detector recognized.
type Hit struct {
	Column string
	// Detector is email, phone, card, iban, national_id, key, token or Survivor.
	Detector string
	Count    int64
	// Allowed says that an Allowance covers it.
	Allowed bool
}

// A SampleRequest names a table or, with "", each that has a masked column.
type SampleRequest struct {
	URL      string
	Settings Settings
	Table    string
	Rows     int
}

// Sampled has each masked column of those tables.
type Sampled struct {
	Columns  []SampledColumn
	Problems []Problem
}

// A SampledColumn has the shape of each change.
type SampledColumn struct {
	Name      string
	Transform string
	Values    []SampledValue
}

// A SampledValue is one that was not NULL.
type SampledValue struct {
	Changed bool
	// Kept says that it is unchanged and should not be, unlike an empty text or a constant.
	Kept   bool
	Before int
	After  int
	// Detector is one that still recognizes it, or "".
	Detector string
}

// An ApplyRequest names a branch.
type ApplyRequest struct {
	Target   Target
	Settings Settings
}

// Applied has the tables that were rewritten. Where the plan has a Problem there are none.
type Applied struct {
	Plan   Plan
	Tables []Table
}
