package rest

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/shape"
)

// Past these, the oldest are forgotten. Bytes are those of JSON.
const (
	maxRecords     = 10_000
	maxRecordBytes = 8 << 20
	maxReplays     = 1000
	maxReplayBytes = 4 << 20
)

// A record is one thing that was created or written to.
type record struct {
	// path has the segments of its collection, and key is its name there. A singleton has its own path and no key.
	path []string
	key  string
	// kind is its schema's name, by which it is found under other paths too.
	kind   string
	fields map[string]any
	serial int
	at     time.Time
	// gone marks the deletion of one that was never created, and would otherwise be made up again.
	gone bool
	size int
}

func (r *record) called(key string) bool {
	return r.key == key || key != "" && shape.Text(r.fields["id"]) == key
}

// A store has records oldest first. It is small enough to scan.
type store struct {
	records []*record
	bytes   int
	serial  int
}

func (s *store) save(r *record) {
	if r.size == 0 {
		s.records = append(s.records, r)
	}
	size := 64 + len(r.key)
	for _, segment := range r.path {
		size += len(segment)
	}
	if text, err := json.Marshal(r.fields); err == nil {
		size += len(text)
	}
	s.bytes, r.size = s.bytes+size-r.size, size
	for len(s.records) > maxRecords || s.bytes > maxRecordBytes {
		s.bytes -= s.records[0].size
		s.records[0], s.records = nil, s.records[1:]
	}
}

// remove forgets a record, and all that is nested under it.
func (s *store) remove(r *record) {
	own := append(slices.Clip(r.path), r.key)
	s.records = slices.DeleteFunc(s.records, func(other *record) bool {
		if other != r && (len(other.path) < len(own) || !slices.Equal(other.path[:len(own)], own)) {
			return false
		}
		s.bytes, other.size = s.bytes-other.size, 0
		return true
	})
}

// byID finds a thing of any kind.
func (s *store) byID(id string) map[string]any {
	for _, r := range slices.Backward(s.records) {
		if !r.gone && r.fields["id"] == id {
			return r.fields
		}
	}
	return nil
}

// overlay is a JSON merge patch that changes neither object, and keeps a null at the top to answer with.
func overlay(base, patch map[string]any) map[string]any {
	merged := make(map[string]any, len(base)+len(patch))
	maps.Copy(merged, base)
	for name, value := range patch {
		if inner, ok := value.(map[string]any); ok {
			earlier, _ := base[name].(map[string]any)
			both := overlay(earlier, inner)
			maps.DeleteFunc(both, func(key string, _ any) bool { member, set := inner[key]; return set && member == nil })
			value = both
		}
		merged[name] = value
	}
	return merged
}

type digest = [sha256.Size]byte

type replay struct {
	request digest
	answer
}

// replays are the answers to writes that had an Idempotency-Key.
type replays struct {
	byKey map[digest]replay
	order []digest
	bytes int
}

func (r *replays) add(key digest, entry replay) {
	if r.byKey == nil {
		r.byKey = map[digest]replay{}
	}
	r.byKey[key], r.order, r.bytes = entry, append(r.order, key), r.bytes+len(entry.body)
	for len(r.order) > maxReplays || r.bytes > maxReplayBytes {
		r.bytes -= len(r.byKey[r.order[0]].body)
		delete(r.byKey, r.order[0])
		r.order = r.order[1:]
	}
}
