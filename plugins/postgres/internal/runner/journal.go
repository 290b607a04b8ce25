package runner

import (
	"crypto/sha256"
	"encoding/hex"
)

// A Journal has the files that a lasting branch has been given, which a runner's history may not say.
// Each has its Sum, or "" if the branch is only taken to have had it.
type Journal map[string]string

// Sum stands for a migration's text.
func Sum(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

func (j Journal) has(e *entry) bool {
	_, listed := j[e.file]
	return listed && (!e.repeatable || !j.differs(e))
}

func (j Journal) differs(e *entry) bool {
	if j[e.file] == "" {
		return false
	}
	text, err := e.text()
	return err != nil || Sum(text) != j[e.file]
}

func (j Journal) edited(entries []*entry) (files []string) {
	for _, e := range entries {
		if !e.repeatable && j.differs(e) {
			files = append(files, e.file)
		}
	}
	return files
}

func (s *survey) assumed() (files []string) {
	for _, e := range s.base {
		if len(s.had) == 0 && !e.repeatable {
			files = append(files, e.file)
		}
	}
	return files
}
