// Package database is the SDK for plugins of kind database, which keep goldens
// and their branches on private servers. Such a plugin never gets production's URL.
//
// A golden starts as a draft, which a masking plugin, a seed or a published copy
// fills. Once sealed it never changes, and is only copied.
package database

import (
	"context"
	"encoding/json"
	"time"
)

// Kind is this plugin kind's name in a descriptor.
const Kind = "database"

// A Plugin is called concurrently, by several hosts at once. It keeps its state on
// disk. No error of its own may quote a value from a database.
type Plugin interface {
	// Engines lists the server programs on this machine, or in an image. It starts no server.
	Engines(context.Context, *EnginesRequest) (*Engines, error)
	// Install gets them with the machine's package manager. Only a person's command calls it.
	Install(context.Context, *InstallRequest) (*Engines, error)

	// Draft makes an empty golden that need not survive a crash. It ends with the plugin's process.
	Draft(context.Context, *DraftRequest) (*Access, error)
	// Seed runs an untrusted file of SQL in a draft.
	Seed(context.Context, *SeedRequest) (*Seeded, error)
	// Seal makes a draft durable and closes it, in one step.
	Seal(context.Context, *SealRequest) (*Golden, error)
	// List gives the sealed goldens, and clears away drafts whose process has died. It starts no server.
	List(context.Context, *ListRequest) (*Shelf, error)
	// Remove deletes a draft or a golden. It refuses one with a branch that has not expired, and takes one that is absent as done.
	Remove(context.Context, *RemoveRequest) (*Done, error)

	// Branch returns a writable copy of a golden, making it if there is none of that name.
	Branch(context.Context, *BranchRequest) (*Access, error)
	// Drop ends a branch, whoever is connected to it. Its files may go later.
	Drop(context.Context, *DropRequest) (*Done, error)
	// Query runs one untrusted statement on a branch, in a read-only transaction.
	Query(context.Context, *QueryRequest) (*Rows, error)
	// Migrate applies a branch's pending migrations as their runner would, and says what they did. One that fails is no error.
	Migrate(context.Context, *MigrateRequest) (*Rehearsal, error)
	// Watch gives an untrusted command a URL at which it acts as a database's owner, and is observed. That lasts until Watched.
	Watch(context.Context, *WatchRequest) (*Access, error)
	// Watched ends the command's sessions, and says what they did.
	Watched(context.Context, *WatchedRequest) (*Rehearsal, error)
	// Statements gives the totals of what has been run on a branch. A server that keeps none is no error.
	Statements(context.Context, *StatementsRequest) (*Statements, error)
	// Diff compares whole tables, of any size, in bounded memory.
	Diff(context.Context, *DiffRequest) (*Diff, error)

	// Publish puts a golden in a storage, where it is seen whole or not at all.
	Publish(context.Context, *PublishRequest) (*Done, error)
	// Published lists what a storage has.
	Published(context.Context, *PublishedRequest) (*Editions, error)
	// Fetch fills a draft from a storage, whose content is untrusted.
	Fetch(context.Context, *FetchRequest) (*Done, error)
}

// Done is the result of a call that has none.
type Done struct{}

// An EnginesRequest asks for the machine's, unless it has an Image.
type EnginesRequest struct {
	// Image is a container image, whose server is then the only one. It is an error if it has none.
	Image string
	// Pull gets the image if it is not here yet.
	Pull bool
}

// Engines are what the machine has, newest first.
type Engines struct {
	Engines []Engine
	// Install is what a person can run to get one, or "" where no package manager is known.
	Install string
}

// An Engine is one installed version of the server.
type Engine struct {
	// Version is the major one, and Release the whole, as in 15 and "15.8".
	Version int
	Release string
	// Bin is the folder of its programs, or Image the id of the image that has them.
	Bin   string
	Image string
	// FreeBytes is, for an image, the room where its goldens go. That is not the disk of a Shelf.
	FreeBytes int64
}

// An InstallRequest names a major version, or 0 for any.
type InstallRequest struct {
	Version int
}

// A Ref names a golden or its draft.
type Ref struct {
	// Home is a private folder, which a repository's worktrees share.
	Home string
	// ID has only letters, digits and hyphens.
	ID string
}

// A Locale is how a database encodes and sorts text. The zero Locale is UTF-8.
type Locale struct {
	Encoding string
	Collate  string
	Ctype    string
	// Provider is "libc", "icu" or "builtin". Name is the locale of the last two.
	Provider string
	Name     string
}

// A DraftRequest names the server to make the draft on.
type DraftRequest struct {
	Golden Ref
	// Version is one of Engines'.
	Version int
	// Locale is matched as closely as the machine allows.
	Locale Locale
	// Image is as it was in the EnginesRequest. The golden goes on running in it.
	Image string
}

// Access says how to reach a draft or a branch. Its URLs suit libpq and pgx.
type Access struct {
	// URL is for the role that owns the data. On a branch it can reach no other database, file or program.
	URL string
	// AdminURL is a superuser's. What it creates in a draft belongs to the owner once that is sealed.
	AdminURL string
	// Bin and Image are as in the server's Engine.
	Bin   string
	Image string
	// Notes say where it differs from what was asked for.
	Notes []string
}

// A SeedRequest names a file by its absolute path.
type SeedRequest struct {
	Golden Ref
	File   string
	// Schema, if it has a Dir, is applied first to a seed that has rows and makes no table for them, or with no File alone.
	Schema Migrations
}

// Seeded says whether it was.
type Seeded struct {
	// NeedsTables says that nothing was run, as the seed needs a Schema whose Runner is Command.
	NeedsTables bool
}

// A SealRequest names a draft.
type SealRequest struct {
	Golden Ref
}

// A Golden is a sealed one.
type Golden struct {
	ID      string
	Version int
	// Bytes is the disk that it takes, with its branches.
	Bytes    int64
	Branches []Branch
}

// A Branch is one that has not expired.
type Branch struct {
	Name    string
	Created time.Time
	Expires time.Time
	// Held says that some BranchRequest for it had Hold.
	Held bool
}

// A ListRequest names the folder of a Ref.
type ListRequest struct {
	Home string
}

// A Shelf is what a folder has.
type Shelf struct {
	Goldens []Golden
	// FreeBytes is the room left on its disk.
	FreeBytes int64
}

// A RemoveRequest names a draft or a golden.
type RemoveRequest struct {
	Golden Ref
}

// A BranchRequest names a branch with any text.
type BranchRequest struct {
	Golden Ref
	Name   string
	// Lease is how long from now the branch stays, at least.
	Lease time.Duration
	// Throwaway ends it with the plugin's process, instead. Its server does no other work that can wait, so that times can be measured.
	Throwaway bool
	// Fresh copies the golden now, and does not take a copy that was made ahead of time.
	Fresh bool
	// Hold is only remembered.
	Hold bool
	// Serve is how long from now it stays and its server runs, even with no call or connection, unless it is dropped.
	Serve time.Duration
}

// A DropRequest names a branch, which may be absent.
type DropRequest struct {
	Golden Ref
	Name   string
}

// A QueryRequest is for a branch that exists.
type QueryRequest struct {
	Golden Ref
	Branch string
	SQL    string
	// Rows is how many to return. All are counted.
	Rows    int
	Timeout time.Duration
}

// Rows are what a statement gave, or why it failed.
type Rows struct {
	Columns []string
	Count   int64
	Rows    []Row
	// Code is the SQLSTATE of a failure, and Condition its name, as in undefined_table.
	Code      string
	Condition string
	// Message is the server's own. Like Rows it may hold values, and is only for a person.
	Message string
}

// A Row has each value as text, with NULL as \N.
type Row struct {
	Values []string
}

// A Storage is where a team shares goldens.
type Storage struct {
	// URL is an absolute path, or s3://bucket/prefix.
	URL string
	// Project is the folder within it.
	Project string
}

// A PublishRequest names a sealed golden.
type PublishRequest struct {
	Golden  Ref
	Storage Storage
	// Record is the host's own JSON, which is kept beside it.
	Record json.RawMessage
}

// A PublishedRequest names a storage.
type PublishedRequest struct {
	Storage Storage
}

// Editions are a project's published goldens, the greatest ID first.
type Editions struct {
	Editions []Edition
}

// An Edition is one of them.
type Edition struct {
	ID     string
	Record json.RawMessage
}

// A FetchRequest names a draft with the ID of an Edition.
type FetchRequest struct {
	Golden  Ref
	Storage Storage
}
