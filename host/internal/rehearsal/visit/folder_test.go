package visit

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestOnlyRecentEvidenceIsKept(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	for hours := range 30 {
		path, at := filepath.Join(dir, fmt.Sprintf("%02d", hours)), now.Add(-time.Duration(hours)*time.Hour)
		if err := errors.Join(os.Mkdir(path, 0o700), os.Chtimes(path, at, at)); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		later  time.Duration
		oldest string
	}{{0, "18"}, {keptFor - 150*time.Minute, "02"}} {
		prune(dir, now.Add(c.later))
		if left, _ := os.ReadDir(dir); left[0].Name() != "00" || left[len(left)-1].Name() != c.oldest {
			t.Errorf("after %s it keeps %v", c.later, left)
		}
	}
}
