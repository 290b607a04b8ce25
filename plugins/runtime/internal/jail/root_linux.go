package jail

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// enter makes the spec's files the only ones that this mount namespace has.
func enter(spec *Spec) error {
	unix.Umask(0)
	defer unix.Umask(0o022)
	v := &view{Spec: spec, apart: append(MountPoints(), spec.Homes...), links: map[string]string{
		"/dev/fd": "/proc/self/fd", "/dev/stdin": "fd/0", "/dev/stdout": "fd/1", "/dev/stderr": "fd/2", "/dev/ptmx": "pts/ptmx",
	}}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return failure(Namespaces, fmt.Errorf("a new user namespace may not mount: %w", err))
	}
	var err error
	if v.stage, err = v.memory(spec.Scratch); err != nil {
		return err
	}
	if err := v.gather(); err != nil {
		return err
	}
	proc, err := filesystem("proc", writable|unix.MOUNT_ATTR_NOEXEC)
	if err != nil {
		return failure(Proc, err)
	}
	if err := v.pivot(); err != nil {
		return err
	}
	// Mount points may lie where code has written links. By now, and without /proc, none leads out.
	if err := v.furnish(); err != nil {
		return err
	}
	if err := attach(proc, "/proc"); err != nil {
		return err
	}
	return errors.Join(guardProc(), unix.MountSetattr(unix.AT_FDCWD, "/", 0, &unix.MountAttr{Attr_set: readOnly}))
}

// memory mounts a tmpfs on a new folder.
func (v *view) memory(parent string) (string, error) {
	dir, err := v.folder(parent)
	if err != nil {
		return "", err
	}
	fd, err := filesystem("tmpfs", writable, "mode=755")
	if err != nil {
		return "", err
	}
	return dir, attach(fd, dir)
}

func (v *view) gather() error {
	errs := []error{
		v.showAll(),
		v.add("/dev/shm")(filesystem("tmpfs", writable, "mode=1777")),
		v.add("/dev/pts")(filesystem("devpts", unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NOEXEC, "ptmxmode=666")),
	}
	for _, device := range []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"} {
		errs = append(errs, v.add(device)(bind(device, unix.MOUNT_ATTR_RDONLY)))
	}
	for _, volume := range v.Volumes {
		errs = append(errs, v.addVolume(volume))
	}
	return cmp.Or(errs...)
}

func (v *view) pivot() error {
	root, err := v.memory(v.stage)
	if err == nil {
		err = os.Chdir(root)
	}
	if err == nil {
		err = unix.PivotRoot(".", ".")
	}
	if err == nil {
		err = unix.Unmount(".", unix.MNT_DETACH)
	}
	if err != nil {
		return fmt.Errorf("changing the root folder: %w", err)
	}
	return os.Chdir("/")
}

func (v *view) furnish() error {
	for path, content := range v.Files {
		if err := writeFile(path, content); err != nil {
			return err
		}
	}
	slices.SortStableFunc(v.mounts, func(a, b mount) int { return cmp.Compare(a.at, b.at) })
	for _, m := range v.mounts {
		if err := attach(m.fd, m.at); err != nil {
			return err
		}
	}
	maps.Copy(v.links, v.Links)
	for path, target := range v.links {
		if os.MkdirAll(filepath.Dir(path), 0o755) == nil {
			_ = os.Symlink(target, path)
		}
	}
	for with, patterns := range v.Covers {
		for _, pattern := range patterns {
			for _, path := range expand(pattern) {
				_ = cover(path, with, readOnly)
			}
		}
	}
	return nil
}

// expand is filepath.Glob for * alone. It lists only the folders that it must, which halves a cell's start.
func expand(pattern string) (paths []string) {
	before, after, wild := strings.Cut(pattern, "*")
	if !wild {
		if _, err := os.Stat(pattern); err != nil {
			return nil
		}
		return []string{pattern}
	}
	dir, prefix := filepath.Split(before)
	suffix, rest, _ := strings.Cut(after, "/")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix) && !strings.Contains(name, "*") {
			paths = append(paths, expand(filepath.Join(dir, name, rest))...)
		}
	}
	return paths
}

// guardProc keeps the machine's part of /proc from a command that root started, which is still its owner.
func guardProc() error {
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		path := "/proc/" + entry.Name()
		info, gone := entry.Info()
		if _, notPID := strconv.Atoi(entry.Name()); gone != nil || notPID == nil || entry.Type() == os.ModeSymlink {
			continue
		}
		if !entry.IsDir() && (info.Mode()&0o004 == 0 || entry.Name() == "keys") {
			err = errors.Join(err, cover(path, os.DevNull, unix.MOUNT_ATTR_RDONLY))
		} else if entry.IsDir() || os.Geteuid() == int(info.Sys().(*syscall.Stat_t).Uid) {
			err = errors.Join(err, cover(path, path, readOnly))
		}
	}
	return err
}
