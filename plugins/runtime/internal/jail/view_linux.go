package jail

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
)

// A view gathers a cell's mounts while the machine's files are still in reach.
type view struct {
	*Spec

	// stage is a folder in memory.
	stage string
	made  int
	// apart has the paths that no overlay may span: mount points, for which Linux refuses one, and homes.
	apart  []string
	mounts []mount
	links  map[string]string
}

type mount struct {
	at string
	fd int
}

// folder makes a new one in a parent.
func (v *view) folder(parent string) (string, error) {
	v.made++
	dir := filepath.Join(parent, strconv.Itoa(v.made))
	return dir, os.Mkdir(dir, 0o755)
}

func (v *view) add(at string) func(int, error) error {
	return func(fd int, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", at, err)
		}
		v.mounts = append(v.mounts, mount{at, fd})
		return nil
	}
}

func (v *view) showAll() error {
	var shown []string
	for _, path := range slices.Sorted(slices.Values(v.Show)) {
		covered := slices.ContainsFunc(shown, func(dir string) bool {
			return disk.Within(path, dir) && disk.WithinAny(path, v.Homes) == disk.WithinAny(dir, v.Homes)
		})
		if covered {
			continue
		}
		shown = append(shown, path)
		// A toolchain that overlayfs refuses, such as one on a Windows drive, is left out.
		if err := v.show(path); err != nil && disk.Within(path, "/usr") {
			return err
		}
	}
	return nil
}

// show makes a path readable. A folder is an overlay and never a bind, through which its sockets would connect.
func (v *view) show(path string) error {
	info, err := os.Lstat(path)
	if err != nil || disk.WithinAny(path, v.Hide) || slices.Contains(v.Homes, path) {
		return nil
	}
	public := v.AsRoot && !disk.WithinAny(path, v.Homes)
	switch {
	case info.Mode().Type() == fs.ModeSymlink:
		v.links[path], err = os.Readlink(path)
		return err
	case public && info.Mode()&0o004 == 0:
		return nil
	case info.Mode().IsRegular():
		return v.add(path)(bind(path, readOnly))
	case !info.IsDir():
		return nil
	case slices.ContainsFunc(v.apart, func(p string) bool { return p != path && disk.Within(p, path) }):
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			_ = v.show(filepath.Join(path, entry.Name()))
		}
		return nil
	}
	mask, err := v.mask(path)
	if err != nil {
		return err
	}
	return v.add(path)(overlay{lower: []string{mask, path}, public: public}.mount())
}

// mask makes a layer of whiteouts for what is hidden in a folder. Unlike a mount over a file,
// a whiteout holds when the file is made or replaced later.
func (v *view) mask(dir string) (string, error) {
	mask, err := v.folder(v.stage)
	if err != nil {
		return "", err
	}
	for _, hidden := range slices.Sorted(slices.Values(v.Hide)) {
		if name, ok := strings.CutPrefix(hidden, dir+"/"); ok {
			// One under another is hidden already.
			if err := whiteout(mask, dir, name); err != nil && !errors.Is(err, unix.ENOTDIR) && !errors.Is(err, fs.ErrExist) {
				return "", fmt.Errorf("hiding %s: %w", hidden, err)
			}
		}
	}
	return mask, nil
}

// whiteout hides a path or, if its folder is not there yet, that folder.
func whiteout(mask, dir, name string) error {
	first, rest, deeper := strings.Cut(name, "/")
	mask, dir = filepath.Join(mask, first), filepath.Join(dir, first)
	info, err := os.Lstat(dir)
	if !deeper || err != nil || !info.IsDir() {
		return unix.Mknod(mask, unix.S_IFCHR, 0)
	}
	if err := os.Mkdir(mask, info.Mode().Perm()); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return whiteout(mask, dir, rest)
}

func (v *view) addVolume(volume Volume) error {
	var o overlay
	if volume.Layer != "" {
		o.lower = []string{volume.Layer}
	}
	if volume.Base != "" {
		mask, err := v.mask(volume.Base)
		if err != nil {
			return err
		}
		o.lower = append(o.lower, mask, volume.Base)
	}
	if len(o.lower) == 0 {
		return v.add(volume.At)(bind(volume.Upper, writable))
	}
	scratch := v.Scratch
	if !TakesUpper(scratch) {
		scratch = v.stage
	}
	var err error
	if o.upper = volume.Upper; o.upper == "" {
		o.upper, err = v.folder(scratch)
	}
	if err == nil {
		o.work, err = v.folder(scratch)
	}
	if err != nil {
		return err
	}
	return v.add(volume.At)(o.mount())
}
