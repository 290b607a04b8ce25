package compare

import (
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/compare/diff"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
)

func TestFailOnDecides(t *testing.T) {
	for _, c := range []struct {
		kind   diff.Kind
		failOn project.Severity
		want   string
	}{
		{diff.Lost, project.Critical, "fail"},
		{diff.Changed, project.Critical, "warn"},
		{diff.Changed, project.Major, "fail"},
		{diff.Added, project.Major, "warn"},
		{diff.Added, project.Minor, "fail"},
		{diff.Broke, project.NoSeverity, "warn"},
	} {
		l, m := &ledger{scope: []string{"1 probe"}}, &verdict.Measurements{}
		l.add("GET /", &diff.Difference{Kind: diff.Added, Noun: "field", Path: "$.often", Count: 99})
		l.add("GET /", &diff.Difference{Kind: c.kind, Noun: "field", Path: "$.once", Count: 1})
		l.report(m, "main", c.failOn)
		r := verdict.Judge(policy.Policy{}, m, nil)
		if r.Native != c.want || strings.Contains(r.Summary, "Nothing was judged") != (c.failOn == project.NoSeverity) {
			t.Errorf("%s under %s is %s, want %s: %s", c.kind, c.failOn, r.Native, c.want, r.Summary)
		}
		if first := r.Findings.Items[0].Title; c.kind != diff.Added && !strings.Contains(first, "once") {
			t.Errorf("%q comes before what is worse", first)
		}
	}
}

func TestCallsAreComparedWhereTheBaselinesAgree(t *testing.T) {
	type calls = map[string]int64
	l := &ledger{}
	l.addCalls(
		calls{"gone": 2, "less": 2, "noisy": 1, "once": 1, "same": 1},
		calls{"less": 1, "new": 1, "noisy": 5, "same": 1},
		calls{"gone": 3, "less": 2, "noisy": 2, "same": 1})
	var got []string
	for _, found := range l.found {
		got = append(got, found.Where+" "+string(found.Severity))
	}
	if want := "gone critical, less major, new minor"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
