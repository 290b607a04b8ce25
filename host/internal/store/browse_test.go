package store

import (
	"net/http"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPagesOfAnyReachFindEachMatchOnce(t *testing.T) {
	s := Open(t.TempDir())
	var want []string
	must(t, s.Update(func(tx *Tx) error {
		for i := range 40 {
			run := &Run{Method: "GET", Request: []byte("{}")}
			if i*i%7 == 1 {
				run.Method = "PUT"
			}
			if must(t, tx.AddRun(run)); run.Method == http.MethodPut {
				want = slices.Insert(want, 0, run.ID)
			}
		}
		return nil
	}))
	for reach := range 12 {
		var got []string
		for window := (Window{From: 1000, Limit: 3, Reach: reach}); window.From > 0; {
			found := read(t, s, func(tx *Tx) (Found[Run], error) { return tx.BrowseRuns(RunFilter{Method: "PUT"}, window) })
			for _, run := range found.Rows {
				got = append(got, run.ID)
			}
			if looked := int(min(window.From, 40) - found.Next); reach > 0 && looked > reach {
				t.Errorf("it looked at %d rows with a reach of %d", looked, reach)
			}
			window.From = found.Next
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("with a reach of %d: %s", reach, diff)
		}
	}
}
