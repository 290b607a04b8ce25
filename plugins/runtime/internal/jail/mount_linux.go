package jail

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	nobody = 65534

	writable = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV
	readOnly = writable | unix.MOUNT_ATTR_RDONLY
)

// filesystem makes a mount that is attached nowhere yet. Each option is a flag, or name=value.
func filesystem(kind string, attributes int, options ...string) (int, error) {
	config, err := unix.Fsopen(kind, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return 0, fmt.Errorf("mounting %s: %w", kind, err)
	}
	defer unix.Close(config)
	for _, option := range options {
		if name, value, ok := strings.Cut(option, "="); ok {
			err = unix.FsconfigSetString(config, name, value)
		} else {
			err = unix.FsconfigSetFlag(config, name)
		}
		if err != nil {
			return 0, fmt.Errorf("mounting %s with %s: %w", kind, option, err)
		}
	}
	if err := unix.FsconfigCreate(config); err != nil {
		return 0, fmt.Errorf("mounting %s: %w", kind, err)
	}
	return unix.Fsmount(config, unix.FSMOUNT_CLOEXEC, attributes)
}

// bind makes a mount of a file or folder that is attached nowhere yet.
func bind(path string, attributes uint64) (int, error) {
	fd, err := unix.OpenTree(unix.AT_FDCWD, path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err == nil {
		err = unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
	}
	if err != nil {
		return 0, fmt.Errorf("binding %s: %w", path, err)
	}
	return fd, nil
}

// attach puts a mount at a path, which it makes if need be.
func attach(fd int, at string) error {
	defer unix.Close(fd)
	var stat unix.Stat_t
	err := unix.Fstat(fd, &stat)
	if _, missing := os.Stat(at); missing != nil && err == nil {
		if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
			err = os.MkdirAll(at, 0o755)
		} else {
			err = writeFile(at, nil)
		}
	}
	if err == nil {
		err = unix.MoveMount(fd, "", unix.AT_FDCWD, at, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS)
	}
	if err != nil {
		return fmt.Errorf("mounting at %s: %w", at, err)
	}
	return nil
}

func cover(at, with string, attributes uint64) error {
	fd, err := bind(with, attributes)
	if err != nil {
		return err
	}
	return attach(fd, at)
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

// An overlay has its lower folders from the top down. Without an upper it is read-only.
type overlay struct {
	lower       []string
	upper, work string
	// public shows only what nobody may read: overlayfs checks its mounter's rights as well as the reader's.
	public bool
}

func (o overlay) mount() (int, error) {
	// Folders are named by their descriptors, since options cannot carry every character of a path.
	var names []string
	for _, dir := range append(slices.Clone(o.lower), o.upper, o.work) {
		if dir == "" {
			continue
		}
		fd, err := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return 0, fmt.Errorf("opening %s: %w", dir, err)
		}
		defer unix.Close(fd)
		names = append(names, "/proc/self/fd/"+strconv.Itoa(fd))
	}
	n := len(o.lower)
	options := []string{"userxattr", "lowerdir=" + strings.Join(names[:n], ":")}
	if o.upper != "" {
		// Unless it is volatile, unmounting syncs the whole disk.
		return filesystem("overlay", writable, append(options, "upperdir="+names[n], "workdir="+names[n+1], "volatile")...)
	}
	if o.public {
		_, _ = unix.Setfsgid(nobody), unix.Setfsuid(nobody)
		defer func() { _, _ = unix.Setfsuid(0), unix.Setfsgid(0) }()
	}
	return filesystem("overlay", readOnly, options...)
}

// MountPoints lists this process's.
func MountPoints() []string {
	text, _ := os.ReadFile("/proc/self/mountinfo")
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	var points []string
	for line := range strings.Lines(string(text)) {
		if fields := strings.Split(line, " "); len(fields) > 4 {
			points = append(points, unescape.Replace(fields[4]))
		}
	}
	return points
}

// TakesUpper says whether a folder's filesystem can hold what is written to an overlay.
func TakesUpper(dir string) bool {
	var fs unix.Statfs_t
	unfit := []int64{unix.OVERLAYFS_SUPER_MAGIC, unix.NFS_SUPER_MAGIC, unix.FUSE_SUPER_MAGIC, unix.V9FS_MAGIC, unix.ECRYPTFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC}
	return unix.Statfs(dir, &fs) == nil && !slices.Contains(unfit, fs.Type)
}
