package session

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

const (
	maxEntries = 100
	maxLine    = 1000
	maxURL     = 8000
)

// evidence is what has happened in a session.
type evidence struct {
	console, dialogs, downloads []string
	failed                      []browser.Request
	// refused counts what the pages were seen to ask for.
	refused map[string]int

	// These are since the last Look.
	begun   []*browser.Request
	effects int
}

func keep[T any](list *[]T, entry T) {
	if len(*list) < maxEntries {
		*list = append(*list, entry)
	}
}

func clip(text string, bytes int) string {
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), bytes)], ""))
}

func (e *evidence) refuse(host string) {
	if e.refused == nil {
		e.refused = map[string]int{}
	}
	if e.effects++; e.refused[host] > 0 || len(e.refused) < maxEntries {
		e.refused[host]++
	}
}

// A remote is a value in a page.
type remote struct {
	Type, Description, ObjectID string
	Value                       json.RawMessage
}

func (r remote) String() string {
	var text string
	if json.Unmarshal(r.Value, &text) != nil {
		text = string(r.Value)
	}
	return cmp.Or(r.Description, text, r.Type)
}

type consoleCall struct {
	Type string
	Args []remote
}

func (e *evidence) logged(call consoleCall) {
	if call.Type != "error" && call.Type != "assert" {
		return
	}
	var words []string
	for _, arg := range call.Args {
		words = append(words, arg.String())
	}
	keep(&e.console, clip(strings.Join(words, " "), maxLine))
}

type exception struct {
	Text      string
	Exception remote
}

func (e *evidence) thrown(p struct{ ExceptionDetails exception }) {
	keep(&e.console, clip(p.ExceptionDetails.Text+" "+p.ExceptionDetails.Exception.String(), maxLine))
}

// vendor matches the hosts that the browser calls by itself.
var vendor = regexp.MustCompile(`(^|\.)(google|googleapis|gstatic|gvt1|gvt2)\.com:\d+$`)

// record adds what only the proxy saw, such as a worker's requests. Its counts include the browser's own second tries.
func (e *evidence) record(atProxy map[string]int) browser.Record {
	maps.DeleteFunc(atProxy, func(host string, _ int) bool { return vendor.MatchString(host) })
	maps.Copy(atProxy, e.refused)
	record := browser.Record{Console: e.console, Failed: e.failed, Dialogs: e.dialogs, Downloads: e.downloads}
	for _, host := range slices.Sorted(maps.Keys(atProxy)) {
		keep(&record.Refused, browser.Refusal{Host: clip(host, 300), Count: atProxy[host]})
	}
	return record
}
