package identity

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// socketParent is in the user's profile, which other users cannot enter. TEMP may be anywhere.
func socketParent() string {
	local, _ := windows.KnownFolderPath(windows.FOLDERID_LocalAppData, 0)
	if local == "" {
		return os.DevNull // no folder can be made in it, so each process gets its own credentials
	}
	return filepath.Join(local, "Temp")
}

func isOurs(dir string) bool {
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && strings.EqualFold(filepath.Dir(dir), socketParent())
}

// writeLink writes a file, since a symbolic link takes a privilege. Its draft is
// outside the peers' folder, where it would be taken for a dead link.
func writeLink(socket, link string) error {
	draft := filepath.Dir(link) + "-" + filepath.Base(link)
	defer os.Remove(draft)
	if err := os.WriteFile(draft, []byte(socket), 0o600); err != nil {
		return err
	}
	return os.Rename(draft, link)
}

func readLink(link string) string {
	socket, _ := os.ReadFile(link)
	return string(socket)
}
