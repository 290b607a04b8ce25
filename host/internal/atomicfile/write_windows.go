// Package atomicfile writes a file in one step, so that no reader and no crash sees half of it.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/greenroom-dev/greenroom/proto/sdk/system"
)

// Write replaces a file. Windows has no modes: it is as private as its folder.
func Write(path string, data []byte, _ fs.FileMode) error {
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return system.Rename(draft.Name(), path)
}
