package git

import (
	"context"
	"io/fs"
	"math"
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

// Untracked returns the files of the checkout at top that git does not have, ignored or not. It looks only a few folders
// into one that is untracked whole, since that may be a build's. Outside git it is every file.
func Untracked(ctx context.Context, top string) (names []string, err error) {
	const depth = 4
	if project.Top(top) == "" {
		return Below(top, "."), nil
	}
	listed, err := (&Revision{Name: "HEAD", Top: top}).list(ctx, "--others", "--directory")
	for _, name := range listed {
		names = append(names, walk(top, name, strings.Count(name, "/")+depth)...)
	}
	return names, err
}

func (r *Revision) list(ctx context.Context, flags ...string) ([]string, error) {
	out, err := r.run(ctx, "", append([]string{"-c", "core.fsmonitor=false", "--no-optional-locks", "ls-files", "-z"}, flags...)...)
	names := strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
	slices.Sort(names)
	return slices.Compact(names), err
}

// Below stands in for Sources where git does not look: it returns the files in a folder of top, but for installed packages.
func Below(top, folder string) []string { return walk(top, folder, math.MaxInt) }

func walk(top, folder string, deepest int) (names []string) {
	_ = filepath.WalkDir(filepath.Join(top, folder), func(path string, entry fs.DirEntry, err error) error { // what cannot be read cannot be built from
		switch name, _ := filepath.Rel(top, path); {
		case err != nil:
		case !entry.IsDir():
			names = append(names, filepath.ToSlash(name))
		case strings.Count(name, "/") >= deepest || slices.Contains([]string{".git", "node_modules", ".venv", "__pycache__"}, entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
	return names
}
