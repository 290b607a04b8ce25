package report_test

import (
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/figure"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/report"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/visit"
)

func pageOf(part *verdict.Measurements) string {
	whole := &verdict.Measurements{}
	whole.Include(policy.Policy{}, "a check", part, nil)
	return string(report.Report{Result: verdict.Judge(policy.Policy{}, whole, nil)}.HTML())
}

func TestTextStaysTextInHTMLAndEmptyFiguresAreDrawn(t *testing.T) {
	const markup = `"><script>`
	one := figure.Requests{Count: 1, Errors: 1, P95: 2}
	m := &verdict.Measurements{Summary: markup, Evidence: []verdict.Reference{{Kind: markup, Name: markup, Detail: markup}}, Figures: figure.Set{
		Locks:   []figure.Timeline{{Statements: []figure.Statement{{Where: markup, Did: markup}}, Locks: []figure.Lock{{On: markup, Mode: markup, Blocks: markup, Strength: 3}}}},
		Traffic: []figure.Traffic{{Title: markup, Routes: []figure.Route{{Name: markup}}, Timeline: []figure.Slice{{}, {Requests: one}}}},
		Egress:  []figure.Destination{{Address: markup, Mode: markup}},
	}}
	m.Find(policy.LockHeld, markup, 1, markup, "`"+markup+"`")
	page := pageOf(m)
	for words, want := range map[string]bool{"<script": false, "NaN": false, "Inf%": false, "Lock timeline": true, "p95 is highest": true, "Outbound calls": true} {
		if strings.Contains(page, words) != want {
			t.Errorf("the page has %q: %t", words, !want)
		}
	}
}

func TestHTMLHasNoPagesWordsAndNoLog(t *testing.T) {
	m := &verdict.Measurements{Evidence: []verdict.Reference{{Kind: "log", Detail: "canary"}, {Kind: "report", Name: "/home/canary"}}}
	m.Find(policy.WorkflowFailed, "buy", 1, (&visit.Trouble{Why: "no such button", Seen: []string{"canary"}}).Tell(true), "")
	if page := pageOf(m); strings.Contains(page, "canary") || !strings.Contains(page, "no such button") {
		t.Errorf("the page is:\n%s", page)
	}
}
