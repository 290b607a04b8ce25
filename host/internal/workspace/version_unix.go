//go:build unix

package workspace

import (
	"time"

	"golang.org/x/sys/unix"
)

func versionOf(path string) (version, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return version{stat.Ino, stat.Size, time.Unix(stat.Ctim.Unix())}, err
}
