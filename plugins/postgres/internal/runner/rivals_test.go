package runner

import (
	"os"
	"path/filepath"
	"testing"
)

func TestANewMigrationMustComeAfterThoseThatTheBaseHasGained(t *testing.T) {
	journalOf := func(when, tag string) map[string]string {
		return map[string]string{journal: `{"entries": [{"when": ` + when + `, "tag": "` + tag + `"}]}`, tag + ".sql": ""}
	}
	one := func(file string) map[string]string { return map[string]string{file: ""} }
	write := func(files map[string]string) string {
		dir := t.TempDir()
		for name, text := range files {
			path := filepath.Join(dir, name)
			if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
				t.Fatalf("%s cannot be written", name)
			}
		}
		return dir
	}
	for i, c := range []struct {
		runner       *runner
		ours, theirs map[string]string
		clash        bool
	}{
		{goose(), one("9_ours.sql"), one("10_theirs.go"), true},
		{goose(), one("10_ours.sql"), one("9_theirs.sql"), false},
		{goose(), one("9_merged.sql"), one("9_merged.sql"), false},
		{flyway(), one("V1.0__ours.SQL"), one("old/V1__theirs.sql"), true},
		{flyway(), one("V1_10__ours.sql"), one("V1.9__theirs.sql"), false},
		{dbmate(), one("2_ours.sql"), one("2_theirs.sql"), true},
		{dbmate(), one("1_ours.sql"), one("2_theirs.sql"), false},
		{drizzle(&folder{}), journalOf("100", "0001_ours"), journalOf("200", "0001_theirs"), true},
		{drizzle(&folder{}), journalOf("300", "0001_ours"), journalOf("200", "0001_theirs"), false},
	} {
		work, err := openFolder(write(c.ours))
		if err != nil {
			t.Fatal(err)
		}
		s := &survey{runner: c.runner}
		s.work, _ = c.runner.list(work)
		if rivals, err := s.rivals(write(c.theirs)); err != nil || len(s.work) != 1 || len(rivals) > 0 != c.clash {
			t.Errorf("case %d: %d listed, and the rivals are %v (%v)", i, len(s.work), rivals, err)
		}
		work.close()
	}
}
