package server

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// socketName is that of a server on port 5432.
const socketName = ".s.PGSQL.5432"

// SocketFolder names a folder whose sockets have paths short enough for any system.
// It does not follow TMPDIR, since each of a user's processes must find the same one.
func SocketFolder(name string) string {
	return fmt.Sprintf("/tmp/greenroom-pg-%d/%s", os.Geteuid(), name)
}

// CheckSocketFolder makes sure that no other user could be listening in a SocketFolder.
func CheckSocketFolder(folder string) error {
	parent := filepath.Dir(folder)
	if err := os.Mkdir(parent, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	info, err := os.Lstat(parent)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || !info.IsDir() || int(stat.Uid) != os.Geteuid() || info.Mode()&0o022 != 0 {
		return sdk.Unavailablef("%s is not a folder of your own, so it cannot hold a database's socket", parent).WithNext("Delete it, and try again.")
	}
	return nil
}

func makeSocketFolder(folder string) error {
	if err := CheckSocketFolder(folder); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		if err := os.Chmod(filepath.Dir(folder), 0o711); err != nil {
			return err
		}
	}
	return ownFolder(folder)
}
