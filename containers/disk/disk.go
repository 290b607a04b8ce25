//go:build unix

// Package disk measures and syncs a folder, on this machine or in a container.
package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// Flush is File.Sync without the emptying of the drive's whole cache that macOS adds to it.
func Flush(file *os.File) error { return syscall.Fsync(int(file.Fd())) }

func syncPath(path string, sync func(*os.File) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return sync(file)
}

// Sync makes one file, or the names in one folder, durable.
func Sync(path string) error { return syncPath(path, (*os.File).Sync) }

// SyncTree makes a folder durable. Files go many at a time, so that they share the filesystem's commits.
func SyncTree(ctx context.Context, dir string) error {
	var group errgroup.Group
	group.SetLimit(32)
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		group.Go(func() error { return syncPath(path, Flush) })
		return errors.Join(err, ctx.Err())
	})
	return errors.Join(err, group.Wait(), Sync(dir))
}

// Size passes over files that vanish as it counts.
func Size(dir string) (total int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

// Free is the room on the disk that dir is on, or would be made on.
func Free(dir string) (int64, error) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(dir, &stat)
	if errors.Is(err, fs.ErrNotExist) {
		return Free(filepath.Dir(dir))
	}
	return int64(stat.Bavail * uint64(stat.Bsize)), err
}
