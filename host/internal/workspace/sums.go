package workspace

import (
	"sync"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/plugin"
)

// sums remembers files' hashes, since a command may name a large binary and
// acceptance is checked on every call. The zero sums is ready.
type sums struct {
	mu     sync.Mutex
	byPath map[string]sum
}

type sum struct {
	version
	hash string
}

// A version goes by the time of the last change, which unlike the time of modification cannot be set back.
type version struct {
	inode   uint64
	size    int64
	changed time.Time
}

// of returns "" for a file that cannot be read, and so cannot be run.
func (s *sums) of(path string) string {
	now, err := versionOf(path)
	if err != nil {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.byPath[path]; ok && known.version == now {
		return known.hash
	}
	// A file that has just changed could change again within the same tick of the clock.
	settled := time.Since(now.changed) > 2*time.Second
	hash, _ := plugin.HashFile(path)
	if s.byPath == nil {
		s.byPath = map[string]sum{}
	}
	if settled {
		s.byPath[path] = sum{now, hash}
	}
	return hash
}
