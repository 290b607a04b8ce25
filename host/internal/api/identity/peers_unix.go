//go:build unix

package identity

import (
	"io/fs"
	"os"
	"syscall"
)

func socketParent() string { return "/tmp" }

// isOurs guards against another user who took the name of a folder that a restart removed.
func isOurs(dir string) bool {
	info, err := os.Lstat(dir)
	if err != nil || info.Mode() != fs.ModeDir|0o700 {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}

func writeLink(socket, link string) error { return os.Symlink(socket, link) }

func readLink(link string) string {
	socket, _ := os.Readlink(link)
	return socket
}
