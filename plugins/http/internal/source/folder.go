package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// A folder holds a spec's root file and all that it may refer to.
type folder struct {
	spec string
	dir  string
	root func() (*os.Root, error)
}

func newFolder(spec string) *folder {
	dir := filepath.Dir(spec)
	return &folder{spec: spec, dir: dir, root: sync.OnceValues(func() (*os.Root, error) { return os.OpenRoot(dir) })}
}

func (f *folder) close() {
	if root, err := f.root(); err == nil {
		_ = root.Close()
	}
}

func (f *folder) locate(from, ref string) (string, error) {
	if strings.Contains(ref, "://") || strings.HasPrefix(ref, "//") {
		return "", errors.New("it is a URL, and a spec in a file may refer only to files in its own folder")
	}
	if unescaped, err := url.PathUnescape(ref); err == nil {
		ref = unescaped
	}
	location := filepath.Clean(strings.ReplaceAll(ref, `\`, "/"))
	if !filepath.IsAbs(location) {
		location = filepath.Join(filepath.Dir(from), location)
	}
	switch name, err := filepath.Rel(f.dir, location); {
	case location == filepath.Clean(f.spec):
		return f.spec, nil
	case err != nil || !filepath.IsLocal(name):
		return "", errors.New("it leaves the spec's folder")
	case strings.Contains("/"+filepath.ToSlash(name), "/."):
		// A spec often sits beside .env and .git, and what it refers to is shown to the agent.
		return "", errors.New("it names a hidden file or folder")
	default:
		return location, nil
	}
}

func (f *folder) open(location string) (*os.File, error) {
	const flags = os.O_RDONLY | syscall.O_NONBLOCK // or a named pipe would block the open
	if location == f.spec {
		return os.OpenFile(location, flags, 0)
	}
	root, err := f.root()
	if err != nil {
		return nil, err
	}
	name, err := filepath.Rel(f.dir, location)
	if err != nil {
		return nil, err
	}
	return root.OpenFile(name, flags, 0)
}

func (f *folder) read(_ context.Context, location string) ([]byte, protocol.Input, error) {
	input := protocol.Input{Location: location}
	handle, err := f.open(location)
	if err != nil {
		return nil, input, unreadable(location, err)
	}
	defer handle.Close()
	info, err := handle.Stat()
	if err != nil {
		return nil, input, unreadable(location, err)
	}
	input.Size, input.Modified = info.Size(), info.ModTime()
	switch {
	case info.IsDir():
		return nil, input, fault(location, 0, "it is a folder, not a file").WithNext("Name the spec's root file in it, such as openapi.yaml.")
	case !info.Mode().IsRegular():
		return nil, input, fault(location, 0, "it is not a regular file").WithNext("Save the spec to a file, and name that.")
	case info.Size() > MaxBytes:
		return nil, input, tooLarge(location)
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(handle, data); err != nil {
		return nil, input, unreadable(location, err)
	}
	return data, input, nil
}

func unreadable(location string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault(location, 0, "the file does not exist").WithNext("Check the path in source:, which is relative to greenroom.yaml, or generate the spec first.")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if strings.Contains(err.Error(), "escapes") { // os.Root does not export this error
		return fault(location, 0, "it is a link that leaves the spec's folder")
	}
	return fault(location, 0, "the file cannot be read: %v", err).WithNext("Check the file's permissions, and try again.")
}
