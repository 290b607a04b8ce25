package docker

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// A tree is a checkout as a build sees it: with Over's files in place, and without what is hidden.
type tree struct {
	// roots are Over's, if there is one, and the checkout's. No link leads out of them.
	roots []*os.Root
	// hidden are from the top. Their files are known too, since a disk may ignore letter case.
	hidden      []string
	hiddenFiles []fs.FileInfo
}

func openTree(from runtime.Tree, alsoHide ...string) (*tree, error) {
	t, top := &tree{}, disk.Resolve(from.Dir)
	if home := os.Getenv("HOME"); home != "" && disk.Within(disk.Resolve(home), top) {
		return nil, sdk.Invalidf("tree", "the checkout %s holds your home folder, which sealed code must not see", from.Dir).WithNext("Move the project to a folder of its own.")
	}
	for _, hide := range slices.Concat(from.Hide, alsoHide) {
		if !filepath.IsAbs(hide) {
			return nil, sdk.Invalidf("tree", "the path to hide %q is not absolute", hide)
		}
		// A link is hidden, and so is what it leads to.
		hide = filepath.Clean(hide)
		for _, hide := range []string{filepath.Join(disk.Resolve(filepath.Dir(hide)), filepath.Base(hide)), disk.Resolve(hide)} {
			if name, err := filepath.Rel(top, hide); err == nil && filepath.IsLocal(name) {
				t.hidden = append(t.hidden, name)
			}
			if info, err := os.Lstat(hide); err == nil {
				t.hiddenFiles = append(t.hiddenFiles, info)
			}
		}
	}
	for _, dir := range []string{from.Over, top} {
		if dir == "" {
			continue
		}
		root, err := os.OpenRoot(disk.Resolve(dir))
		if err != nil {
			t.close()
			return nil, sdk.Invalidf("tree", "%s is not a folder", dir)
		}
		t.roots = append(t.roots, root)
	}
	return t, nil
}

func (t *tree) close() {
	for _, root := range t.roots {
		_ = root.Close()
	}
}

// An entry is a file or a folder of a tree.
type entry struct {
	name string
	info fs.FileInfo
	// roots has where it is: one for a file, and for a folder all that have it.
	roots []*os.Root
}

// child returns what a folder has by a name, if anything.
func (t *tree) child(folder entry, base string) (e entry, ok bool) {
	e.name = path.Join(folder.name, base)
	for _, root := range folder.roots {
		info, err := root.Lstat(e.name)
		if err != nil {
			continue
		}
		if slices.ContainsFunc(t.hiddenFiles, func(hidden fs.FileInfo) bool { return os.SameFile(hidden, info) }) {
			return e, false
		}
		if e.info == nil {
			e.info, e.roots = info, []*os.Root{root}
		} else if e.info.IsDir() && info.IsDir() {
			e.roots = append(e.roots, root)
		}
	}
	return e, e.info != nil && !slices.Contains(t.hidden, e.name)
}

// find returns what a manifest's path names. It follows links, so long as they stay in the checkout.
func (t *tree) find(field, name string) (entry, error) {
	top := entry{name: ".", roots: t.roots}
	var err error
	if top.info, err = t.roots[0].Stat("."); err != nil {
		return top, err
	}
	e, rest := top, path.Clean(name)
	for links := 0; rest != "." && rest != ""; {
		if !filepath.IsLocal(rest) || links > 40 {
			return e, sdk.Invalidf(field, "the path %s leads out of the checkout", name).WithNext("Put a copy in the checkout, and name that.")
		}
		base, after, _ := strings.Cut(rest, "/")
		next, ok := t.child(e, base)
		if !ok {
			return e, sdk.Invalidf(field, "the path %s is not in the checkout, or is hidden from builds", name).WithNext("Correct the path. Git's folder and files that hold secrets are hidden.")
		}
		if next.info.Mode().Type() != fs.ModeSymlink {
			e, rest = next, after
			continue
		}
		target, err := next.roots[0].Readlink(next.name)
		if err != nil {
			return e, err
		}
		if path.IsAbs(target) {
			target, _ = filepath.Rel(t.roots[len(t.roots)-1].Name(), disk.Resolve(target))
		} else {
			target = path.Join(e.name, target)
		}
		e, rest, links = top, path.Join(target, after), links+1
	}
	return e, nil
}

func (t *tree) read(field, name string) ([]byte, error) {
	e, err := t.find(field, name)
	if err != nil {
		return nil, err
	}
	if !e.info.Mode().IsRegular() {
		return nil, sdk.Invalidf(field, "%s is not a file", name)
	}
	return e.roots[0].ReadFile(e.name)
}
