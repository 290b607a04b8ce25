package compose

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
)

// inHome finds a path from ~, which the library takes for a folder's name since a plugin is given no HOME.
var inHome = regexp.MustCompile(`(^|[/\\])~.*`)

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func (r *reading) relative(path string) string {
	if within, err := filepath.Rel(r.Dir, path); err == nil && r.holds(path) {
		return filepath.ToSlash(within)
	}
	return cmp.Or(strings.TrimLeft(inHome.FindString(path), `/\`), path)
}

// holds reports whether a path is in the checkout, both as it is written and where its links lead.
func (r *reading) holds(path string) bool {
	inside := func(top, path string) bool {
		within, err := filepath.Rel(top, path)
		return err == nil && filepath.IsLocal(within) && !inHome.MatchString(within)
	}
	top, _ := filepath.EvalSymlinks(r.Top)
	target, err := filepath.EvalSymlinks(path)
	return inside(r.Top, path) && (err != nil || inside(top, target))
}
