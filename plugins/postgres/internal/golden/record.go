package golden

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/lock"
)

// A branch is the record of one: a file, so that it can be read while no server runs.
// Beside it is a locked file for each process that has it as a throwaway, and its journal.
type branch struct {
	Name    string    `json:"name"`
	Copy    copyID    `json:"copy"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
	Held    bool      `json:"held,omitzero"`
	// Served is the time until which its server must not stop for being idle.
	Served time.Time `json:"served,omitzero"`
}

func digest(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:16])
}

func (c *cluster) recordPath(name string) string { return c.path(branchesDir, digest(name)+".json") }

// branch returns nil where there is no record.
func (c *cluster) branch(name string) *branch {
	var b branch
	if readJSON(c.recordPath(name), &b) != nil {
		return nil
	}
	return &b
}

func (c *cluster) branchFiles(match func(name string) bool) []string {
	entries, _ := os.ReadDir(c.path(branchesDir))
	var paths []string
	for _, entry := range entries {
		if match(entry.Name()) {
			paths = append(paths, c.path(branchesDir, entry.Name()))
		}
	}
	return paths
}

func (c *cluster) branches() []*branch {
	var all []*branch
	for _, path := range c.branchFiles(func(name string) bool { return strings.HasSuffix(name, ".json") }) {
		if b := new(branch); readJSON(path, b) == nil {
			all = append(all, b)
		}
	}
	slices.SortFunc(all, func(a, b *branch) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func (c *cluster) liveBranches() []*branch {
	return slices.DeleteFunc(c.branches(), func(b *branch) bool { return !c.live(b) })
}

func (c *cluster) live(b *branch) bool {
	return b != nil && (time.Now().Before(b.Expires) || c.inUse(b))
}

func (b *branch) served() bool { return time.Now().Before(b.Served) }

// inUse reports whether a live process has the branch as a throwaway.
func (c *cluster) inUse(b *branch) bool { return slices.ContainsFunc(c.holdFiles(b), lock.Held) }

func (c *cluster) holdFiles(b *branch) []string {
	return c.branchFiles(func(name string) bool { return strings.HasPrefix(name, string(b.Copy)+".") })
}

func (c *cluster) forget(b *branch) error {
	for _, path := range c.holdFiles(b) {
		_ = os.Remove(path)
	}
	return ignoreAbsence(os.Remove(c.recordPath(b.Name)))
}
