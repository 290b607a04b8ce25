package golden

import (
	"cmp"
	"context"
	"crypto/rand"
	"path/filepath"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/engine"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// lease is how long a git branch's database lasts unused.
const lease = 24 * time.Hour

// A Branch is a git branch's own database, or a throwaway.
type Branch struct {
	*database.Access

	Golden *Golden
	Name   string
	// IsNew says that the call which returned it made it.
	IsNew bool

	shelf *Shelf
	// behind says that there is a newer golden.
	behind bool
}

func branchName(gitBranch string) string { return "git " + gitBranch }

// Branch returns a git branch's database, making it if need be. It follows the newest
// golden until someone holds it, as a person who is about to change it does.
func (s *Shelf) Branch(ctx context.Context, gitBranch string, hold bool) (*Branch, error) {
	return s.branch(ctx, database.BranchRequest{Name: branchName(gitBranch), Lease: lease, Hold: hold})
}

// Existing returns a git branch's database, or nil. It makes none and starts no server, so the result has no Access.
func (s *Shelf) Existing(ctx context.Context, gitBranch string) (*Branch, error) {
	listing, err := s.List(ctx)
	if err != nil {
		return nil, err
	}
	for _, g := range listing.Goldens {
		if g.Status != OtherProject && g.has(branchName(gitBranch)) {
			return &Branch{Golden: g, Name: branchName(gitBranch), shelf: s}, nil
		}
	}
	return nil, nil
}

func (g *Golden) has(branch string) bool {
	return slices.ContainsFunc(g.Branches, func(b database.Branch) bool { return b.Name == branch })
}

// Serve is Branch for an environment: it holds the database, and keeps its server running until a time, or until it is dropped.
func (s *Shelf) Serve(ctx context.Context, gitBranch string, until time.Time) (*Branch, error) {
	return s.branch(ctx, database.BranchRequest{Name: branchName(gitBranch), Lease: lease, Hold: true, Serve: time.Until(until)})
}

func (s *Shelf) branch(ctx context.Context, req database.BranchRequest) (*Branch, error) {
	listing, err := s.List(ctx)
	if err != nil {
		return nil, err
	}
	newest, err := listing.Find("")
	if err != nil {
		return nil, err
	}
	b := &Branch{Golden: newest, Name: req.Name, shelf: s}
	for _, g := range listing.Goldens {
		switch i := slices.IndexFunc(g.Branches, func(other database.Branch) bool { return other.Name == b.Name }); {
		case i < 0 || g == newest || g.Status == OtherProject:
		case g.Branches[i].Held && g.Status == Verified:
			b.Golden, b.behind = g, true
		default:
			if err := s.drop(ctx, g.Version, b.Name); err != nil {
				return nil, err
			}
		}
	}
	req.Golden, b.IsNew = s.ref(b.Golden.Version), !b.Golden.has(b.Name)
	b.Access, err = engine.Database(ctx, s.Engine, database.Plugin.Branch, req)
	return b, err
}

// Newest stands for the newest golden. It is no database, and is only for its Siblings.
func (s *Shelf) Newest(ctx context.Context) (*Branch, error) {
	listing, err := s.List(ctx)
	if err != nil {
		return nil, err
	}
	newest, err := listing.Find("")
	return &Branch{Golden: newest, shelf: s}, err
}

// Throwaway returns a new branch of the newest golden, which ends with Drop or with this process.
func (s *Shelf) Throwaway(ctx context.Context) (*Branch, error) {
	newest, err := s.Newest(ctx)
	if err != nil {
		return nil, err
	}
	return newest.Sibling(ctx)
}

// Sibling returns a throwaway branch of the same golden.
func (b *Branch) Sibling(ctx context.Context) (_ *Branch, err error) {
	other := &Branch{Golden: b.Golden, Name: "throwaway " + rand.Text(), shelf: b.shelf}
	other.Access, err = engine.Database(ctx, b.shelf.Engine, database.Plugin.Branch, database.BranchRequest{Golden: b.shelf.ref(b.Golden.Version), Name: other.Name, Throwaway: true})
	if err != nil {
		other.Drop(ctx) // a cancel may have come just too late
	}
	return other, err
}

// Drop deletes a throwaway branch. Should that fail, it goes when this process ends.
func (b *Branch) Drop(ctx context.Context) (dropped bool) {
	err := b.shelf.drop(context.WithoutCancel(ctx), b.Golden.Version, b.Name)
	if err != nil {
		b.shelf.ws.Host.Log.Warn("a throwaway branch was not dropped", "error", err)
	}
	return err == nil
}

// Reset drops a git branch's database, and reports whether there was one.
func (s *Shelf) Reset(ctx context.Context, gitBranch string) (existed bool, err error) {
	listing, err := s.List(ctx)
	if err != nil {
		return false, err
	}
	for _, g := range listing.Goldens {
		if err == nil && g.Status != OtherProject && g.has(branchName(gitBranch)) {
			existed, err = true, s.drop(ctx, g.Version, branchName(gitBranch))
		}
	}
	return existed, err
}

// DropBranch is Reset for one who has no manifest, but a repository's state folder and a project's name, or "" for all of its projects.
func DropBranch(ctx context.Context, host *workspace.Host, repository, project, gitBranch string) error {
	s := &Shelf{dir: filepath.Join(repository, folder)}
	records, _ := s.records()
	if len(records) == 0 {
		return nil
	}
	var err error
	if s.Engine, err = engine.Find(host, host.Bundled); err != nil {
		return err
	}
	for _, record := range records {
		if project == "" || record.Project == project {
			err = cmp.Or(err, s.drop(ctx, record.Version, branchName(gitBranch)))
		}
	}
	return err
}

func (s *Shelf) drop(ctx context.Context, version, name string) error {
	_, err := engine.Database(ctx, s.Engine, database.Plugin.Drop, database.DropRequest{Golden: s.ref(version), Name: name})
	return err
}

// Base returns the one that its shelf goes by, or nil.
func (b *Branch) Base(ctx context.Context) (*git.Base, error) {
	return git.BaseOf(ctx, b.shelf.ws.Project, b.shelf.Base)
}

// Describe says in a result which data it is about.
func (b *Branch) Describe(m *verdict.Measurements) {
	m.Golden = b.Golden.Version
	if b.behind {
		m.Find(policy.GoldenStale, b.Golden.Version, 1, "This branch's database is from an older golden than the newest", "Run `greenroom down` or, with no environment, `greenroom golden reset`. That drops what was changed in it.")
	} else if why := b.shelf.Stale(b.Golden.Record); why != "" {
		m.Find(policy.GoldenStale, b.Golden.Version, 1, "The golden is out of date: "+why, "Refresh or pull a new one.")
	}
}

// Query runs a statement on the branch, read-only.
func (b *Branch) Query(ctx context.Context, statement string, rows int, limit time.Duration) (*database.Rows, error) {
	return engine.Database(ctx, b.shelf.Engine, database.Plugin.Query, database.QueryRequest{Golden: b.shelf.ref(b.Golden.Version), Branch: b.Name, SQL: statement, Rows: rows, Timeout: limit})
}

// Migrate applies migrations to the branch.
func (b *Branch) Migrate(ctx context.Context, req database.MigrateRequest) (*database.Rehearsal, error) {
	req.Golden, req.Branch = b.shelf.ref(b.Golden.Version), b.Name
	return engine.Database(ctx, b.shelf.Engine, database.Plugin.Migrate, req)
}

// Statements gives the totals of what the application has run on the branch.
func (b *Branch) Statements(ctx context.Context) (*database.Statements, error) {
	return engine.Database(ctx, b.shelf.Engine, database.Plugin.Statements, database.StatementsRequest{Golden: b.shelf.ref(b.Golden.Version), Branch: b.Name})
}

// Diff compares a sibling's tables with this baseline's. again is a second baseline, or nil. req gives the window and the samples.
func (b *Branch) Diff(ctx context.Context, candidate, again *Branch, req database.DiffRequest) (*database.Diff, error) {
	req.Golden, req.Baseline, req.Candidate = b.shelf.ref(b.Golden.Version), b.Name, candidate.Name
	if again != nil {
		req.Again = again.Name
	}
	return engine.Database(ctx, b.shelf.Engine, database.Plugin.Diff, req)
}
