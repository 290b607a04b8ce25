//go:build unix

// Package atomicfile writes a file in one step, so that no reader and no crash sees half of it.
package atomicfile

import (
	"io/fs"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Write replaces a file. One that exists keeps its mode.
func Write(path string, data []byte, mode fs.FileMode) error {
	return renameio.WriteFile(path, data, mode, renameio.WithTempDir(filepath.Dir(path)))
}
