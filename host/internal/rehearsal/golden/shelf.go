// Package golden makes, keeps and branches masked copies of production. A repository's
// worktrees share them. A golden is offered only once every row of it has been verified.
package golden

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/engine"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/seal"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// folder is a shelf's, in its repository's state.
const folder = "goldens"

// A Shelf is a repository's goldens, as one project sees them.
type Shelf struct {
	Engine *engine.Engine
	// Base, if set, is the branch whose migrations go before a seed of rows, in place of the project's base.
	Base string
	// SeedAt, if set, is the code that a seed's command runs among, in place of the working tree's.
	SeedAt *git.Revision
	// Reveal, if set, is given what a seed's command printed before it failed, which only a person may see.
	Reveal func(output []string)

	access *workspace.Access
	ws     *workspace.Workspace
	dir    string
	plan   *seal.Plan
}

// Open starts nothing.
func Open(ctx context.Context, access *workspace.Access) (*Shelf, error) {
	if access.Database == nil {
		return nil, fault.NoDatabase.New("the manifest has no database").Then(`Add one to greenroom.yaml, as in database: {source: {secret: "env:PRODUCTION_DATABASE_URL"}}.`)
	}
	e, err := engine.Open(ctx, access)
	return &Shelf{Engine: e, access: access, ws: access.Workspace, dir: filepath.Join(access.State.Repository, folder)}, err
}

// Queue is the lock that whatever makes or changes a golden holds.
func (s *Shelf) Queue() string { return filepath.Join(s.dir, "making.lock") }

// The statuses of a golden.
const (
	Verified = "verified"
	Rejected = "failed_verification"
	// Unverified is one that passed under an allowance which the manifest no longer has.
	Unverified   = "needs_verification"
	OtherProject = "other_project"
	Missing      = "missing"
)

// A Golden is a record, and what is on disk of it.
type Golden struct {
	*Record

	Status   string
	Bytes    int64
	Branches []database.Branch
	// Published says that the project's storage has it.
	Published bool
	// StandsIn says that it is from the seed, in a project that has production.
	StandsIn bool
}

// A Listing is what a shelf has now.
type Listing struct {
	// Goldens are newest first.
	Goldens []*Golden
	// Unread are the versions whose records are damaged, or from a newer Greenroom.
	Unread    []string
	FreeBytes int64

	// orphans have rows and no record, as a kill at the last moment leaves them.
	orphans []string
}

// List starts no server.
func (s *Shelf) List(ctx context.Context) (*Listing, error) {
	records, unread := s.records()
	shelf, err := engine.Database(ctx, s.Engine, database.Plugin.List, database.ListRequest{Home: s.ref("").Home})
	if err != nil {
		return nil, err
	}
	listing, stored := &Listing{Unread: unread, FreeBytes: shelf.FreeBytes}, map[string]database.Golden{}
	for _, g := range shelf.Goldens {
		if stored[g.ID] = g; !slices.Contains(unread, g.ID) && !slices.ContainsFunc(records, func(r *Record) bool { return r.Version == g.ID }) {
			listing.orphans = append(listing.orphans, g.ID)
		}
	}
	for _, record := range records {
		data, exists := stored[record.Version]
		g := &Golden{Record: record, Status: Verified, Bytes: data.Bytes, Branches: data.Branches}
		g.Published, g.StandsIn = s.isPublished(record), record.From == FromSeed && s.ws.Database.HasProduction()
		switch {
		case record.Project != s.ws.Name:
			g.Status = OtherProject
		case record.Rejected != "" || record.Verified.IsZero():
			g.Status = Rejected
		case !exists:
			g.Status = Missing
		case slices.ContainsFunc(record.Allowances, func(used string) bool { return !slices.Contains(s.allowances(), used) }):
			g.Status = Unverified
		}
		listing.Goldens = append(listing.Goldens, g)
	}
	return listing, nil
}

// Newest returns the golden that a new branch comes from, or nil. Any copy of production comes before a stand-in.
func (l *Listing) Newest() (newest *Golden) {
	for _, g := range l.Goldens {
		if g.Status == Verified && (newest == nil || newest.StandsIn && !g.StandsIn) {
			newest = g
		}
	}
	return newest
}

// HasProduction reports whether this project has a golden, on this machine, that is not invented.
func (s *Shelf) HasProduction() bool {
	records, _ := s.records()
	return slices.ContainsFunc(records, func(r *Record) bool { return r.Project == s.ws.Name && r.From != FromSeed && !r.Verified.IsZero() })
}

// Find returns this project's golden of a version or, for "", its newest verified one.
func (l *Listing) Find(version string) (*Golden, error) {
	if newest := l.Newest(); version == "" && newest != nil {
		return newest, nil
	} else if version == "" {
		return nil, fault.NoGolden.New("the project has no verified golden")
	}
	i := slices.IndexFunc(l.Goldens, func(g *Golden) bool { return g.Version == version && g.Status != OtherProject })
	if i < 0 {
		return nil, fault.UnknownGolden.New("the project has no golden %q", text.Line(version, 80)).At("version")
	}
	return l.Goldens[i], nil
}

// Stale says why a golden should be made again, or is "".
func (s *Shelf) Stale(r *Record) string {
	switch maxAge := s.ws.Database.Golden.MaxAge; {
	case r.From == FromSeed && s.ws.Database.HasProduction():
		return "it is made from the seed, and not from production"
	case r.Recipe != s.recipe(r.From) && r.From == FromSeed:
		return "the seed has changed since it was made"
	case r.Recipe != s.recipe(r.From):
		return "the masking rules or the subset have changed since it was made"
	case r.Image != s.ws.Database.Image:
		return "it runs on " + RunsOn(r.Image) + ", and a new one would on " + RunsOn(s.ws.Database.Image)
	case r.From != FromSeed && time.Since(r.Created) > time.Duration(maxAge):
		return "it is older than " + maxAge.String()
	}
	return ""
}
