package golden

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// CommandOf returns the one that applies the working tree's migrations.
func CommandOf(declared *project.Migrations) Command {
	return Command{Line: declared.Command, Service: declared.Service, Timeout: time.Duration(declared.Timeout)}
}

// baseCommand returns the one that applies a base's migrations, and a stamp for those. It is nil where the base is known to have none.
func (s *Shelf) baseCommand(ctx context.Context, fork *git.Revision) (c *Command, stamp string) {
	declared := s.ws.Database.Migrations
	c = new(CommandOf(declared))
	c.Revision, c.Guessed = fork, true
	dir, stamp := declared.Dir, fork.Commit
	if theirs := migrationsAt(ctx, fork, s.ws.Dir); theirs != nil && theirs.Command != "" {
		c.Line, c.Service, c.Guessed, dir = theirs.Command, theirs.Service, false, theirs.Dir
	}
	if dir != "" {
		files := FilesAt(fork, s.ws.Path(dir))
		if len(files) == 0 && dir == declared.Dir {
			return nil, ""
		}
		stamp = fmt.Sprint(files) // which has their hashes
	}
	return c, project.Digest(c.Line, c.Service, stamp)
}

// migrationsAt returns nil for a revision whose manifest has none, or cannot be read.
func migrationsAt(ctx context.Context, revision *git.Revision, dir string) *project.Migrations {
	if p := revision.ProjectIn(ctx, dir); p != nil && p.Database != nil {
		return p.Database.Migrations
	}
	return nil
}

// CatchUp runs the base's own migrations.command on a new branch. It returns nil where the golden is known to need none of that.
func (b *Branch) CatchUp(ctx context.Context, fork *git.Revision) (*Outcome, error) {
	s := b.shelf
	c, stamp := s.baseCommand(ctx, fork)
	if c == nil || slices.Contains(s.caughtUp(), b.Golden.Version+":"+stamp) {
		return nil, nil //nolint:nilnil // having nothing to do is no error
	}
	out, err := s.catchUp(ctx, *c, b.Golden.Version, b.Name)
	if err == nil && !out.Failed() && !out.Incomplete && out.CaughtUp == 0 {
		s.noteCaughtUp(b.Golden.Version, stamp)
	}
	return out, err
}

func (s *Shelf) catchUp(ctx context.Context, c Command, version, branch string) (*Outcome, error) {
	watch := database.WatchRequest{Golden: s.ref(version), Branch: branch, Migrations: database.Migrations{Table: s.ws.Database.Migrations.Table}, Unjudged: true}
	return s.run(ctx, "catching up with the base", c, watch)
}

func (s *Shelf) caughtUpPath() string { return filepath.Join(s.dir, "caught-up") }

// caughtUp returns the latest goldens to be found with all of a base's migrations, each with the stamp of those.
func (s *Shelf) caughtUp() []string {
	written, _ := os.ReadFile(s.caughtUpPath())
	return strings.Fields(string(written))
}

// noteCaughtUp may fail, or lose another's note: that only costs a run of the command.
func (s *Shelf) noteCaughtUp(version, stamp string) {
	const most = 100
	all := append(s.caughtUp(), version+":"+stamp)
	_ = store.WriteFile(s.caughtUpPath(), []byte(strings.Join(all[max(0, len(all)-most):], "\n")))
}
