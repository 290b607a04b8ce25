package text

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadFile returns a text file as UTF-8, honouring a byte order mark.
func ReadFile(path string, limit int64) ([]byte, error) {
	data, err := ReadBytes(path, limit)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// ReadAll is ReadFile for a stream.
func ReadAll(stream io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(stream, unicode.BOMOverride(transform.Nop)), limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("it is larger than %d KiB", limit>>10)
	}
	return data, err
}

// ReadBytes returns a regular file of at most limit bytes. A pipe or a device
// could block or never end.
func ReadBytes(path string, limit int64) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s is larger than %d KiB", path, limit>>10)
	}
	return os.ReadFile(path)
}

// Path resolves a path as a person wrote it: from their home with ~/, or else from dir.
func Path(dir, written string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(written), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(written) {
		return filepath.Clean(written)
	}
	return filepath.Join(dir, written)
}

// FilePath returns the path in a file:// URL, and any other text as it is.
func FilePath(written string) string {
	path, isURL := strings.CutPrefix(written, "file://")
	if onDrive := strings.TrimPrefix(path, "/"); isURL && filepath.VolumeName(onDrive) != "" { // file:///C:/spec.yaml
		return onDrive
	}
	return path
}
