package visit

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// Evidence is what happened in one session, redacted. It is for a person: any of it may hold production's rows.
type Evidence struct {
	Persona string `json:"persona,omitempty"`
	// URL is where the session ended.
	URL string `json:"url,omitempty"`
	// Screenshot names a PNG in the run's folder. NoScreenshot says why there is none.
	Screenshot   string    `json:"screenshot,omitempty"`
	NoScreenshot string    `json:"no_screenshot,omitempty"`
	Console      []string  `json:"console,omitempty"`
	Failed       []Request `json:"failed_requests,omitempty"`
	Refused      []Refusal `json:"refused,omitempty"`
	Dialogs      []string  `json:"dialogs,omitempty"`
	Downloads    []string  `json:"downloads,omitempty"`
}

// A Request is one that failed. Its Status is 0 where there was no answer.
type Request struct {
	Method string `json:"method"`
	URL    string `json:"url"`
	Status int    `json:"status,omitzero"`
}

// A Refusal counts a page's tries at a host outside the rehearsal.
type Refusal struct {
	Host  string `json:"host"`
	Count int    `json:"count"`
}

// Close ends the session, and keeps its last page in the folder as NAME.png. A nil folder takes no screenshot.
func (s *Session) Close(ctx context.Context, folder *Folder, name string) (*Evidence, error) {
	e := &Evidence{Persona: s.persona, NoScreenshot: "the page could not be read"}
	wanted := false
	if folder != nil && !s.frozen && ctx.Err() == nil {
		// Nothing can redact a picture, so a page that cannot be read, or that shows a secret, gets none.
		if page, err := s.Look(ctx); err == nil && !page.Unread {
			if e.URL, wanted = s.line(page.URL), !s.showsSecret(page); !wanted {
				e.NoScreenshot = "the page shows a secret"
			}
		}
	}
	record, err := call(context.WithoutCancel(ctx), s.trip.Access, browser.Plugin.Close, &browser.CloseRequest{Session: s.id, Screenshot: wanted})
	if err != nil {
		return e, err
	}
	e.Console, e.Dialogs, e.Downloads = s.lines(record.Console), s.lines(record.Dialogs), s.lines(record.Downloads)
	for _, failed := range record.Failed {
		e.Failed = append(e.Failed, Request{s.line(failed.Method), s.line(failed.URL), failed.Status})
	}
	for _, refused := range record.Refused {
		e.Refused = append(e.Refused, Refusal{s.line(refused.Host), refused.Count})
	}
	if wanted && len(record.Screenshot) > 0 {
		e.Screenshot, e.NoScreenshot = name+".png", ""
		err = folder.write(e.Screenshot, record.Screenshot)
	}
	return e, err
}

func (s *Session) showsSecret(page *browser.Page) bool {
	return s.Redact(page.Text) != page.Text || slices.ContainsFunc(page.Controls, func(c browser.Control) bool { return s.Redact(c.Value) != c.Value })
}

func (v *Visit) line(s string) string { return text.Line(v.Redact(s), 1000) }

func (v *Visit) lines(all []string) (lines []string) {
	for _, one := range all {
		lines = append(lines, v.line(one))
	}
	return lines
}

// TellRefused adds to a result what the pages tried to reach. Like the gateway's log it names hosts, and nothing else of a request.
func TellRefused(m *verdict.Measurements, sessions []*Evidence) {
	const most = 20
	tries := map[string]int{}
	for _, session := range sessions {
		for _, refused := range session.Refused {
			tries[hostName(refused.Host)] += refused.Count
		}
	}
	hosts := slices.SortedFunc(maps.Keys(tries), func(a, b string) int { return cmp.Or(tries[b]-tries[a], strings.Compare(a, b)) })
	for _, host := range hosts[:min(len(hosts), most)] {
		m.Evidence = append(m.Evidence, verdict.Reference{Kind: "refused", Name: host, Detail: fmt.Sprintf("the browser was refused it %s", text.Count(tries[host], "time"))})
	}
	if len(hosts) > 0 {
		m.Say("The pages tried to reach %s outside the rehearsal.", text.Count(len(hosts), "host"))
	}
}

func hostName(address string) string {
	host, port, err := net.SplitHostPort(address)
	if err != nil || len(port) > 5 || strings.Trim(port, "0123456789") != "" {
		return verdict.Name(address)
	}
	if net.ParseIP(host) != nil {
		return address
	}
	return verdict.Name(host) + ":" + port
}
