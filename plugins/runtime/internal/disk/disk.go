// Package disk has the locks, paths and removal that environments and their builds share.
package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// The ways to hold a lock.
const (
	Shared    = syscall.LOCK_SH
	Exclusive = syscall.LOCK_EX
)

// ErrHeld is for a lock that another holds.
var ErrHeld = errors.New("the lock is held")

// TryLock locks a file or folder that exists, until the result and every copy of it are closed.
func TryLock(path string, how int) (*os.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB)
	if err == nil && Names(path, f) {
		return f, nil
	}
	_ = f.Close()
	if err == nil || errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, ErrHeld
	}
	return nil, err
}

// Lock waits for TryLock.
func Lock(ctx context.Context, path string, how int) (*os.File, error) {
	for pause := 200 * time.Microsecond; ; pause = min(pause+pause/8, 20*time.Millisecond) {
		if f, err := TryLock(path, how); !errors.Is(err, ErrHeld) {
			return f, err
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		time.Sleep(pause)
	}
}

// Names says whether path still leads to f.
func Names(path string, f *os.File) bool {
	named, err := os.Stat(path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	open, err := f.Stat()
	return err != nil || os.SameFile(named, open)
}

// Remove is os.RemoveAll for a tree whose folders may have any mode.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	// The tree's links are untrusted, so modes are changed only through a root.
	if parent, err := os.OpenRoot(filepath.Dir(dir)); err == nil {
		defer parent.Close()
		unlock(parent, filepath.Base(dir))
	}
	return os.RemoveAll(dir)
}

// unlock opens a folder, and all below it, to their owner.
func unlock(parent *os.Root, name string) {
	if info, err := parent.Lstat(name); err != nil || !info.IsDir() {
		return
	}
	_ = parent.Chmod(name, 0o700)
	root, err := parent.OpenRoot(name)
	if err != nil {
		return
	}
	defer root.Close()
	entries, _ := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		unlock(root, entry.Name())
	}
}

// Exists says whether there is anything at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Within says whether path is dir or lies in it. Both are clean and absolute.
func Within(path, dir string) bool {
	return path == dir || dir == "/" || strings.HasPrefix(path, dir+"/")
}

// WithinAny is Within for several folders.
func WithinAny(path string, dirs []string) bool {
	for _, dir := range dirs {
		if Within(path, dir) {
			return true
		}
	}
	return false
}

// Resolve follows the links in a path whose end may not exist yet.
func Resolve(path string) string { return resolve(filepath.Clean(path), 40) }

func resolve(path string, links int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if path == filepath.Dir(path) {
		return path
	}
	parent := resolve(filepath.Dir(path), links)
	path = filepath.Join(parent, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || links == 0 {
		return path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	return resolve(filepath.Clean(target), links/2)
}
