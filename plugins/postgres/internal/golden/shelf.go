package golden

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/greenroom-dev/greenroom/containers/disk"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/lock"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// List gives a home's goldens, and clears away what dead processes left.
func List(ctx context.Context, home string) (*database.Shelf, error) {
	if !filepath.IsAbs(home) {
		return nil, sdk.Invalidf("home", "the goldens' home must be an absolute path")
	}
	entries, err := os.ReadDir(home)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	shelf := &database.Shelf{}
	for _, entry := range entries {
		dir := filepath.Join(home, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), trashPrefix):
			_ = erase(ctx, dir)
		case strings.HasPrefix(entry.Name(), draftPrefix):
			_ = discardAbandoned(ctx, dir)
		case validID.MatchString(entry.Name()):
			if c, err := load(dir); err == nil && !c.server().Lost(ctx) {
				shelf.Goldens = append(shelf.Goldens, c.describe())
			}
		}
	}
	shelf.FreeBytes, err = disk.Free(home)
	return shelf, err
}

func (c *cluster) describe() database.Golden {
	golden := database.Golden{ID: filepath.Base(c.dir), Version: c.Version, Bytes: c.server().Bytes()}
	for _, b := range c.liveBranches() {
		golden.Branches = append(golden.Branches, database.Branch{Name: b.Name, Created: b.Created, Expires: b.Expires, Held: b.Held})
	}
	return golden
}

// discardAbandoned deletes a draft, unless a live process has it.
func discardAbandoned(ctx context.Context, dir string) error {
	home, err := lock.Wait(ctx, filepath.Dir(dir), lock.Exclusive)
	if err != nil {
		return ignoreAbsence(err)
	}
	defer home.Close()
	return discardUnlocked(ctx, dir)
}

// discardUnlocked is discardAbandoned for one who has the home's lock.
func discardUnlocked(ctx context.Context, dir string) error {
	held, err := lock.Try(dir, lock.Exclusive)
	if errors.Is(err, lock.ErrHeld) {
		return sdk.Unavailablef("another run is making golden %s", strings.TrimPrefix(filepath.Base(dir), draftPrefix)).WithNext("Wait for it to end, or cancel it.")
	} else if err != nil {
		return ignoreAbsence(err)
	}
	defer held.Close()
	return discard(ctx, dir)
}

func ignoreAbsence(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Remove deletes a draft, or a golden without branches.
func (k *Keeper) Remove(ctx context.Context, ref database.Ref) error {
	sealed, drafted, err := folders(ref)
	if err != nil {
		return err
	}
	if d, err := k.takeDraft(ref); err == nil {
		return d.discard(ctx)
	}
	if err := discardAbandoned(ctx, drafted); err != nil {
		return err
	}
	c := &cluster{dir: sealed}
	if err := c.unused(); err != nil { // without waiting for a long query on one of them
		return err
	}
	held, err := lock.Wait(ctx, sealed, lock.Exclusive)
	if err != nil {
		return ignoreAbsence(err)
	}
	defer held.Close()
	if _, err := os.Stat(c.path(serverLock)); err != nil { // a folder that is no golden
		return ignoreAbsence(err)
	}
	if err := c.unused(); err != nil {
		return err
	}
	return discard(ctx, sealed)
}

func (c *cluster) unused() error {
	if branches := c.liveBranches(); len(branches) > 0 {
		return sdk.Invalidf("golden", "golden %s is in use by the branch %q", filepath.Base(c.dir), branches[0].Name).
			WithNext("Remove it once its branches have been dropped or have expired.")
	}
	return nil
}
