package store

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

const runPrefix = "run_"

// A Run is one send. Everything in it has been redacted. The fields that
// queries test come first, where they are found without decoding the row.
type Run struct {
	ID      string    `json:"id"`
	Session string    `json:"session,omitempty"`
	Method  string    `json:"method"`
	Status  *int      `json:"status,omitzero"` // nil where no answer came
	At      time.Time `json:"at"`

	Source       string `json:"source"`
	SourceDetail string `json:"sourceDetail"`
	Environment  string `json:"environment"`
	EndpointID   string `json:"endpointId,omitempty"`
	// Unnamed says that As is for people only.
	Unnamed    bool    `json:"unnamed,omitzero"`
	As         *As     `json:"as,omitzero"`
	URL        string  `json:"url"`
	Path       string  `json:"path"`
	Writes     bool    `json:"writes,omitzero"`
	Failed     bool    `json:"failed,omitzero"`
	StatusText string  `json:"statusText,omitempty"` // of a failure
	Error      string  `json:"error,omitempty"`
	DurationMs float64 `json:"durationMs"`

	// Request is the call as it was made, before its variables were filled in.
	Request jsontext.Value `json:"request"`
	// Curl repeats the request, with secrets as placeholders. It is empty where curl cannot.
	Curl string `json:"curl,omitempty"`

	Headers    jsontext.Value `json:"headers,omitzero"`
	MediaType  string         `json:"mediaType,omitempty"`
	BodyPrefix string         `json:"bodyPrefix,omitempty"`
	BodyChars  int            `json:"bodyChars,omitzero"`
	Cut        string         `json:"cut,omitempty"`
	Binary     *Binary        `json:"binary,omitzero"`

	// Step is the saved request or the chain's node that it was.
	Step  string `json:"step,omitempty"`
	Tests *Tests `json:"tests,omitzero"`
	// Log is what its hooks printed. It is for people only.
	Log []string `json:"log,omitempty"`

	// Veil is set where the run may hold production's rows.
	Veil *Veil `json:"veil,omitzero"`
}

// Tests say how a request's own assertions went.
type Tests struct {
	// Passed counts those that held.
	Passed int    `json:"passed"`
	Total  int    `json:"total"`
	Failed []Test `json:"failed"`
	// Results lists them all, where that was asked for.
	Results []Test `json:"results,omitempty"`
}

// A Test is one assertion.
type Test struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	// Message says why it failed.
	Message string `json:"message,omitempty"`
}

// As names an identity.
type As struct {
	// Provider is the auth provider.
	Provider string `json:"provider"`
	Sender   string `json:"sender,omitempty"`
	Org      string `json:"org,omitempty"`
	// TokenOrg is the organization that the credential itself names.
	TokenOrg string `json:"tokenOrg,omitempty"`
}

// Label writes it for a person.
func (a As) Label() string {
	if a.Provider == "" {
		return cmp.Or(a.Sender, "none")
	}
	return strings.TrimSuffix(strings.TrimSuffix(a.Provider+":"+a.Sender, ":")+" in "+a.Org, " in ")
}

// Binary describes a body that is not text.
type Binary struct {
	MediaType string `json:"mediaType,omitempty"`
	Size      int64  `json:"size"`
	SHA256    string `json:"sha256"`
}

// AddRun gives a run its id, stores it, and counts it in its session.
func (t *Tx) AddRun(run *Run) error {
	n, err := t.next(runBucket, KeptRuns)
	if err != nil {
		return err
	}
	run.ID = makeID(runPrefix, n)
	session, err := t.Session(run.Session)
	if err == nil && session != nil {
		session.count(n, run)
		err = t.putJSON(sessionBucket, key(number(sessionPrefix, session.ID)), session)
	}
	if err != nil {
		return err
	}
	return t.putJSON(runBucket, key(n), run)
}

// Run returns the run with this id, or nil.
func (t *Tx) Run(id string) (*Run, error) {
	return decode[Run](t.get(runBucket, key(number(runPrefix, id))))
}

// A RunQuery selects runs. Its zero fields match every run.
type RunQuery struct {
	Session *Session
	Method  string
	Status  *int
	Since   time.Time
	// OldestFirst reverses the usual order.
	OldestFirst   bool
	Offset, Limit int
}

// Runs returns one page of the runs that match, and how many match in all.
func (t *Tx) Runs(query RunQuery) ([]*Run, int, error) {
	var first, last uint64
	if query.Session != nil {
		if first, last = query.Session.FirstRun, query.Session.LastRun; last == 0 {
			return nil, 0, nil
		}
	}
	var matches [][]byte
	for n, row := range t.newestFirst(runBucket, last) {
		if n < first {
			break
		}
		if query.matches(row) {
			matches = append(matches, row)
		}
	}
	var page []*Run
	for i := query.Offset; i < len(matches) && len(page) < query.Limit; i++ {
		row := matches[i]
		if query.OldestFirst {
			row = matches[len(matches)-1-i]
		}
		run, err := decode[Run](row)
		if err != nil {
			return nil, 0, err
		}
		page = append(page, run)
	}
	return page, len(matches), nil
}

func (q *RunQuery) matches(row []byte) bool {
	head, _, _ := bytes.Cut(row, []byte(`,"source":`))
	switch {
	case q.Session != nil && gjson.GetBytes(head, "session").Str != q.Session.ID:
	case q.Method != "" && gjson.GetBytes(head, "method").Str != q.Method:
	case q.Status != nil && !hasStatus(gjson.GetBytes(head, "status"), *q.Status):
	case !q.Since.IsZero() && gjson.GetBytes(head, "at").Time().Before(q.Since):
	default:
		return true
	}
	return false
}

func hasStatus(field gjson.Result, status int) bool {
	return field.Exists() && field.Int() == int64(status)
}

// Example returns the last body that an endpoint accepted in an environment, or nil.
func (t *Tx) Example(environment, endpointID string) jsontext.Value {
	return bytes.Clone(t.get(exampleBucket, environment+"/"+endpointID))
}

// SetExample remembers a body that an endpoint accepted.
func (t *Tx) SetExample(environment, endpointID string, body jsontext.Value) error {
	if bytes.Equal(t.Example(environment, endpointID), body) {
		return nil
	}
	return t.put(exampleBucket, environment+"/"+endpointID, body)
}
