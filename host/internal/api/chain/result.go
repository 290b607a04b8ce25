package chain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/api/step"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// A Result says how a run went. OK is the only thing that says it passed.
type Result struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	// Status is passed, failed or timedOut.
	Status     string `json:"status"`
	Error      string `json:"error,omitempty"`
	FailedNode string `json:"failedNode,omitempty"`
	// Stopped says that it ended where it failed, but for its teardown.
	Stopped    bool      `json:"stopped"`
	DurationMs float64   `json:"durationMs"`
	Failures   []Failure `json:"failures"`
	Nodes      []*Row    `json:"nodes"`
	// MoreFailures and MoreNodes count those that were left out.
	MoreFailures int                            `json:"moreFailures,omitzero"`
	MoreNodes    int                            `json:"moreNodes,omitzero"`
	Outputs      schema.Ordered[jsontext.Value] `json:"outputs"`
	// Withheld names what a person could see, and this result leaves out.
	Withheld []string `json:"withheld,omitempty"`
	// Record is the id of the store.ChainRun that was kept of it.
	Record string `json:"-"`
}

// A Failure is one thing that went wrong.
type Failure struct {
	Node string `json:"node"`
	// Kind is status, expect, extract, test, hook, poll, send, assert, filter, loop, input, timeout or cancelled.
	Kind    string `json:"kind"`
	Message string `json:"message"`
	// Region is main or teardown.
	Region string `json:"region"`
	// Handled says that the run went on past it.
	Handled   bool `json:"handled"`
	Iteration *int `json:"iteration,omitzero"`
}

// A Row is one pass through one node.
type Row struct {
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Status is done, error or skipped.
	Status     string  `json:"status"`
	HTTPStatus *int    `json:"httpStatus,omitzero"`
	DurationMs float64 `json:"durationMs"`
	// Region is set in a teardown, and Iteration, from 0, in a loop.
	Region    string `json:"region,omitempty"`
	Iteration *int   `json:"iteration,omitzero"`
	RunID     string `json:"runId,omitempty"`

	// Run is the request that it sent, and Messages are its own failures'.
	Run      *store.Run `json:"-"`
	Messages []string   `json:"-"`
}

// The values of a Result's and a Row's Status, and of Region.
const (
	Passed   = "passed"
	Failed   = "failed"
	TimedOut = "timedOut"

	Done    = "done"
	Errored = "error"
	Skipped = "skipped"

	inMain     = "main"
	inTeardown = "teardown"

	timeoutKind = "timeout"
)

// conclude is called once every run has its id.
func (r *Result) conclude(vars step.Vars) {
	for _, row := range r.Nodes {
		if row.Run != nil {
			row.RunID = row.Run.ID
		}
	}
	data := vars.Data()
	for _, name := range slices.Sorted(maps.Keys(data)) {
		r.Outputs = append(r.Outputs, schema.Entry[jsontext.Value]{Name: name, Value: data[name]})
	}
	if r.OK, r.Status = len(r.Failures) == 0, Passed; r.OK {
		return
	}
	cause := r.Failures[max(0, slices.IndexFunc(r.Failures, func(f Failure) bool { return !f.Handled }))]
	r.Status, r.Error, r.FailedNode = Failed, cause.Message, cause.Node
	if slices.ContainsFunc(r.Failures, func(f Failure) bool { return f.Kind == timeoutKind && !f.Handled }) {
		r.Status = TimedOut
	}
}

// veil leaves of the outputs only the names that the chain itself spells out: a hook could name one after a value.
func (r *Result) veil(p *program) {
	r.Outputs = slices.DeleteFunc(r.Outputs, func(output schema.Entry[jsontext.Value]) bool {
		return !p.sets[output.Name] && !p.mentions[output.Name] && !slices.Contains(p.Inputs.Names(), output.Name)
	})
	for i := range r.Outputs {
		r.Outputs[i].Value = text.Quote(store.Hidden)
	}
	r.Withheld = []string{"the values of outputs, and those in the messages of failures"}
}

// Bound cuts a result down for an agent. Its outputs get about limit bytes.
func (r *Result) Bound(limit int) {
	const failures, rows = 20, 100
	if len(r.Failures) > failures {
		r.Failures, r.MoreFailures = r.Failures[:failures], len(r.Failures)-failures
	}
	// The first rows stay, and then those that matter most: failures, and the teardown.
	total, place, extra := len(r.Nodes), 0, 0
	r.Nodes = slices.DeleteFunc(r.Nodes, func(row *Row) bool {
		if place++; place > rows && (row.Status == Errored || row.Region != "") {
			extra++
			return extra > rows/2
		}
		return place > rows
	})
	r.MoreNodes = total - len(r.Nodes)
	bySize := make([]*jsontext.Value, len(r.Outputs))
	for i := range r.Outputs {
		bySize[i] = &r.Outputs[i].Value
	}
	slices.SortStableFunc(bySize, func(a, b *jsontext.Value) int { return cmp.Compare(len(*a), len(*b)) })
	for _, value := range bySize {
		if limit -= len(*value); limit < 0 {
			*value = text.Quote("[" + text.Count(len(*value), "byte") + ", left out]")
		}
	}
}
