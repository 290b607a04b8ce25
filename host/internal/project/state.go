package project

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// Home returns the user's private state folder. It may not exist yet.
func Home() (string, error) {
	if home := os.Getenv("GREENROOM_HOME"); home != "" {
		return filepath.Abs(home)
	}
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "greenroom"), nil
	}
	if local := os.Getenv("LOCALAPPDATA"); runtime.GOOS == "windows" && filepath.IsAbs(local) {
		return filepath.Join(local, "greenroom"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fault.StateUnavailable.New("there is no state folder: %v", err)
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "greenroom"), nil
	}
	return filepath.Join(home, ".local", "state", "greenroom"), nil
}

// State names the folders that hold what Greenroom knows of one project.
type State struct {
	// Home is shared by every project on the machine.
	Home string
	// Checkout is this working tree's own.
	Checkout string
	// Repository is shared by the project's worktrees.
	Repository string
}

// StateOf returns the state folders of the project in dir.
func StateOf(home, dir string) State {
	return State{
		Home:       home,
		Checkout:   filepath.Join(home, "checkouts", Digest(dir)),
		Repository: filepath.Join(home, "repositories", Digest(repositoryKey(dir))),
	}
}

// Digest returns a short name for a folder or file that stands for these parts.
// Approvals are filed under it, so it is long enough that nobody can find two alike.
func Digest(parts ...string) string {
	var framed []byte
	for _, part := range parts {
		framed = append(binary.AppendUvarint(framed, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(framed)
	return hex.EncodeToString(sum[:16])
}

// Top returns the top of the git checkout that holds dir, or "".
func Top(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// repositoryKey is the same for one project in each worktree of a repository.
// It follows git's own files, because running git would double the start-up time.
func repositoryKey(dir string) string {
	top := Top(dir)
	if top == "" {
		return dir
	}
	gitDir := filepath.Join(top, ".git")
	if pointer, err := os.ReadFile(gitDir); err == nil {
		gitDir = text.Path(top, strings.TrimSpace(strings.TrimPrefix(string(pointer), "gitdir:")))
		if common, err := os.ReadFile(filepath.Join(gitDir, "commondir")); err == nil {
			gitDir = text.Path(gitDir, strings.TrimSpace(string(common)))
		}
	}
	if resolved, err := filepath.EvalSymlinks(gitDir); err == nil {
		gitDir = resolved
	}
	return gitDir + "\x00" + strings.TrimPrefix(dir, top)
}
