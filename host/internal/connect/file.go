package connect

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/greenroom-dev/greenroom/host/internal/atomicfile"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

const (
	maxFile = 4 << 20
	bom     = "\uFEFF"
)

// A configFile is a client's file. One that does not exist is empty.
type configFile struct {
	path string
	bom  string
	text string
}

func load(path string) (configFile, error) {
	data, err := text.ReadBytes(path, maxFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return configFile{}, err
	}
	number := 0
	for line := range strings.Lines(string(data)) {
		if number++; !utf8.ValidString(line) {
			return configFile{}, fmt.Errorf("%s:%d: the file is not saved as UTF-8", path, number)
		}
	}
	if rest, ok := strings.CutPrefix(string(data), bom); ok {
		return configFile{path: path, bom: bom, text: rest}, nil
	}
	return configFile{path: path, text: string(data)}, nil
}

// save replaces the file in one step, keeping its mode. A new per-user file is
// private, because people put other servers' keys in it.
func (f configFile) save(content string, private bool) error {
	path := linkTarget(f.path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if private {
		mode = 0o600
	}
	return atomicfile.Write(path, []byte(f.bom+content), mode)
}

// linkTarget follows symlinks, even to a file that is not there yet. load has
// already refused a loop.
func linkTarget(path string) string {
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return linkTarget(target)
}
