// Package layer keeps the files that builds made, a folder for each, and prunes those that nothing uses.
package layer

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
)

// Kept is how many finished layers stay, beside those in use.
const Kept = 3

const (
	layers   = "layers"
	doneFile = "done"
)

// A Layer is held, and so not pruned, until it is closed.
type Layer struct {
	Dir string
	// Done is false for an empty one, which its holder alone may fill and then Finish.
	Done bool

	held *os.File
}

// Open holds a cache's layer of that key. It waits for another process that is filling it.
func Open(ctx context.Context, cache, key string) (*Layer, error) {
	l := &Layer{Dir: filepath.Join(cache, layers, key)}
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if err := os.MkdirAll(l.Dir, 0o700); err != nil {
			return nil, err
		}
		how := disk.Exclusive
		if l.Done = done(l.Dir); l.Done {
			how = disk.Shared
		}
		var err error
		switch l.held, err = disk.TryLock(l.Dir, how); {
		case errors.Is(err, disk.ErrHeld) || errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case l.Done != done(l.Dir):
			l.Close()
		case l.Done:
			_ = os.Chtimes(filepath.Join(l.Dir, doneFile), time.Time{}, time.Now())
			return l, nil
		case !disk.Exists(l.Files()):
			return l, os.Mkdir(l.Files(), 0o755)
		default: // what a killed build left
			err := disk.Remove(l.Dir)
			if l.Close(); err != nil {
				return nil, err
			}
		}
	}
	return nil, ctx.Err()
}

func done(dir string) bool { return disk.Exists(filepath.Join(dir, doneFile)) }

// Files is the folder of what the build wrote.
func (l *Layer) Files() string { return filepath.Join(l.Dir, "files") }

// Finish offers the layer to others.
func (l *Layer) Finish() error {
	if err := os.WriteFile(filepath.Join(l.Dir, doneFile), nil, 0o600); err != nil {
		return err
	}
	l.Done = true
	return syscall.Flock(int(l.held.Fd()), disk.Shared)
}

// Hold holds a finished layer once more.
func (l *Layer) Hold() (*Layer, error) {
	held, err := disk.TryLock(l.Dir, disk.Shared)
	return &Layer{Dir: l.Dir, Done: true, held: held}, err
}

// Close lets go of the layer, which may be nil.
func (l *Layer) Close() {
	if l != nil {
		_ = l.held.Close()
	}
}

// Prune removes a cache's layers that are not held, if they are unfinished or not among the last few used.
func Prune(cache string) error {
	entries, _ := os.ReadDir(filepath.Join(cache, layers))
	used := map[string]time.Time{}
	var dirs []string
	for _, entry := range entries {
		dir := filepath.Join(cache, layers, entry.Name())
		dirs = append(dirs, dir)
		if info, err := os.Stat(filepath.Join(dir, doneFile)); err == nil {
			used[dir] = info.ModTime()
		}
	}
	slices.SortFunc(dirs, func(a, b string) int { return used[b].Compare(used[a]) })
	var failed error
	for i, dir := range dirs {
		if i < Kept && done(dir) {
			continue
		}
		failed = errors.Join(failed, discard(dir))
	}
	return failed
}

func discard(dir string) error {
	finished := done(dir)
	held, err := disk.TryLock(dir, disk.Exclusive)
	if err != nil && !finished { // its builder may have been killed, and be about to let go
		ctx, cancel := context.WithTimeout(context.Background(), 50*time.Millisecond)
		defer cancel()
		held, err = disk.Lock(ctx, dir, disk.Exclusive)
	}
	if err != nil {
		return nil
	}
	defer held.Close()
	_ = os.Remove(filepath.Join(dir, doneFile))
	return disk.Remove(dir)
}
