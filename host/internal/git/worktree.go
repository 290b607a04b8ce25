package git

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/project"
)

// Sources returns the files of the checkout at top that are not ignored, by their paths from there. A submodule is its folder.
func Sources(ctx context.Context, top string) ([]string, error) {
	if project.Top(top) == "" {
		return Below(top, "."), nil
	}
	return (&Revision{Name: "HEAD", Top: top}).list(ctx, "--cached", "--others", "--exclude-standard")
}

// Ignored returns what git ignores in the checkout at top. A folder that is ignored whole ends in a slash.
func Ignored(ctx context.Context, top string) ([]string, error) {
	if project.Top(top) == "" {
		return nil, nil
	}
	return (&Revision{Name: "HEAD", Top: top}).list(ctx, "--others", "--ignored", "--exclude-standard", "--directory")
}

func (r *Revision) list(ctx context.Context, flags ...string) ([]string, error) {
	out, err := r.run(ctx, "", append([]string{"-c", "core.fsmonitor=false", "--no-optional-locks", "ls-files", "-z"}, flags...)...)
	names := strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
	slices.Sort(names)
	return slices.Compact(names), err
}

// Below stands in for Sources where git does not look: it returns the files in a folder of top, but for installed packages.
func Below(top, folder string) (names []string) {
	_ = filepath.WalkDir(filepath.Join(top, folder), func(path string, entry fs.DirEntry, err error) error { // what cannot be read cannot be built from
		switch {
		case err != nil:
		case !entry.IsDir():
			name, _ := filepath.Rel(top, path)
			names = append(names, filepath.ToSlash(name))
		case slices.Contains([]string{".git", "node_modules", ".venv", "__pycache__"}, entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
	return names
}
