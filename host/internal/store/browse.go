package store

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Window is one page of a list, newest first. It costs the same however many rows are kept.
type Window struct {
	// From is an earlier page's Next, or 0 for the newest row.
	From  uint64
	Limit int
	// Reach is how many rows may be looked at, or 0 for all.
	Reach int
}

// Found is what a Window shows.
type Found[T any] struct {
	Rows []*T
	// Next is 0 where nothing older is left.
	Next uint64
	// Short says that the Reach ended before the page was full.
	Short bool
}

// browse looks only at rows first to last, and decodes only those that it returns.
func browse[T any](t *Tx, bucket string, first, last uint64, w Window, matches func([]byte) bool) (found Found[T], err error) {
	b := t.bucket(bucket)
	if b == nil || last == 0 {
		return found, nil
	}
	last = min(last, b.Sequence(), cmp.Or(w.From, last))
	looked := 0
	for n, data := range t.newestFirst(bucket, last) {
		if n < first || n > last { // past last, where that row is no longer kept
			break
		}
		full := len(found.Rows) == w.Limit
		if looked++; w.Reach > 0 && looked > w.Reach {
			found.Next, found.Short = n, !full
			break
		}
		if !matches(data) {
			continue
		}
		if full {
			found.Next = n
			break
		}
		row, err := decode[T](data)
		if err != nil {
			return found, err
		}
		found.Rows = append(found.Rows, row)
	}
	return found, nil
}

func everyRow([]byte) bool { return true }

// BrowseSessions returns a page of sessions.
func (t *Tx) BrowseSessions(w Window) (Found[Session], error) {
	return browse[Session](t, sessionBucket, 0, math.MaxUint64, w, everyRow)
}

// BrowseActivity returns a page of one session's calls or, for nil, of all.
func (t *Tx) BrowseActivity(session *Session, w Window) (Found[Activity], error) {
	if session == nil {
		return browse[Activity](t, activityBucket, 0, math.MaxUint64, w, everyRow)
	}
	return browse[Activity](t, activityBucket, session.FirstCall, session.LastCall, w, func(row []byte) bool {
		return gjson.GetBytes(row, "sessionId").Str == session.ID
	})
}

// A RunFilter selects runs for a person: it looks beneath a Veil. Its zero fields match every run.
type RunFilter struct {
	// Text is words that must each be in the id, method, URL, endpoint, client or error, in any case.
	Text                                  string
	Method, Provider, Environment, Source string
	// Status is a class such as "4xx", "failed", or "none" for no answer.
	Status  string
	Session *Session
}

// BrowseRuns returns a page of the runs that match.
func (t *Tx) BrowseRuns(f RunFilter, w Window) (Found[Run], error) {
	first, last := uint64(0), uint64(math.MaxUint64)
	if f.Session != nil {
		first, last = f.Session.FirstRun, f.Session.LastRun
	}
	words := strings.Fields(strings.ToLower(f.Text))
	return browse[Run](t, runBucket, first, last, w, func(row []byte) bool {
		head, _, _ := bytes.Cut(row, []byte(`,"request":`))
		return f.matches(head) && mentions(head, words)
	})
}

func (f *RunFilter) matches(head []byte) bool {
	is := func(field, want string) bool { return want == "" || gjson.GetBytes(head, field).Str == want }
	return is("method", f.Method) && is("environment", f.Environment) && is("source", f.Source) && inClass(head, f.Status) &&
		(f.Session == nil || is("session", f.Session.ID)) &&
		(f.Provider == "" || strings.HasPrefix(gjson.GetBytes(head, "endpointId").Str, f.Provider+":"))
}

func inClass(head []byte, class string) bool {
	switch class {
	case "":
		return true
	case "failed":
		return gjson.GetBytes(head, "failed").Bool() || inClass(head, "none")
	case "none":
		return !gjson.GetBytes(head, "status").Exists()
	}
	status := gjson.GetBytes(head, "status").Raw
	return len(status) == 3 && status[:1]+"xx" == class
}

func mentions(head []byte, words []string) bool {
	if len(words) == 0 {
		return true
	}
	var fields []string
	for _, field := range gjson.GetManyBytes(head, "id", "method", "url", "endpointId", "sourceDetail", "error") {
		fields = append(fields, field.Str)
	}
	searched := strings.ToLower(strings.Join(fields, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(searched, word) })
}
