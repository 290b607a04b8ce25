package layer

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Lay copies a folder's files, folders and links over the layer's, but for those that skip names by their path from it.
func (l *Layer) Lay(ctx context.Context, from string, skip func(name string) bool) error {
	to, err := os.OpenRoot(l.Files())
	if err != nil {
		return err
	}
	defer to.Close()
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(from, path)
		switch {
		case name == "." || ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case skip(name) && entry.IsDir():
			return fs.SkipDir
		case skip(name):
			return nil
		case err == nil:
			err = copyEntry(to, name, path)
		}
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
			return nil // the code could not have read it either
		}
		return err
	})
}

func copyEntry(to *os.Root, name, path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if there, err := to.Lstat(name); err == nil {
		if there.IsDir() && info.IsDir() {
			return nil
		}
		if err := to.RemoveAll(name); err != nil {
			return err
		}
	}
	switch info.Mode().Type() {
	case fs.ModeDir:
		return to.Mkdir(name, info.Mode().Perm()|0o700)
	case fs.ModeSymlink:
		target, err := os.Readlink(path)
		if err != nil {
			return err
		}
		return to.Symlink(target, name)
	case 0:
		return copyFile(to, name, path, info)
	}
	return nil
}

func copyFile(to *os.Root, name, path string, info fs.FileInfo) error {
	source, err := os.Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close(), to.Chtimes(name, time.Time{}, info.ModTime()))
}
