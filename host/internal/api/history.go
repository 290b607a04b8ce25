package api

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/api/shape"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (s *Service) historyTools() []*tool.Tool {
	return []*tool.Tool{
		tool.New(tool.Spec{
			Name: "get_history", Title: "List past sends",
			Description: "Past sends, newest first.",
		}, getHistory),
		tool.New(tool.Spec{
			Name: "get_run", Title: "Read a past send",
			Description: "One past send. Reshape its body without sending again, or get it as curl.",
		}, s.getRun),
	}
}

// A RunRow is one send in a list.
type RunRow struct {
	ID     string    `json:"id"`
	RunID  string    `json:"runId"`
	At     time.Time `json:"at"`
	Method string    `json:"method"`
	Path   string    `json:"path"`
	// Status is absent, and Error says why, where no answer came.
	Status *int `json:"status,omitzero"`
	// StatusText comes with a failure, which a 200 may be.
	StatusText  string    `json:"statusText,omitempty"`
	Error       string    `json:"error,omitempty"`
	DurationMs  float64   `json:"durationMs"`
	EndpointID  string    `json:"endpointId,omitempty"`
	Environment string    `json:"environment"`
	As          *store.As `json:"as,omitzero"`
	// Step is the saved request or the chain's node that it was.
	Step         string       `json:"step,omitempty"`
	Tests        *store.Tests `json:"tests,omitzero"`
	SessionID    string       `json:"sessionId,omitempty"`
	Source       string       `json:"source"`
	SourceDetail string       `json:"source_detail"`
	// Withheld names what a person could see of it, and this leaves out.
	Withheld []string `json:"withheld,omitempty"`
}

// rowOf takes a run as Shown gives it.
func rowOf(call *tool.Call, run *store.Run) RunRow {
	if run.Unnamed && !call.Caller.Person {
		run.As = nil
	}
	return RunRow{
		ID: run.ID, RunID: run.ID, At: stamp(run.At), Method: run.Method, Path: run.Path, Status: run.Status, StatusText: run.StatusText, Error: run.Error,
		DurationMs: run.DurationMs, EndpointID: run.EndpointID, Environment: run.Environment, As: run.As, SessionID: run.Session,
		Source: run.Source, SourceDetail: run.SourceDetail, Step: run.Step, Tests: run.Tests,
	}
}

// Runs is a page of sends.
type Runs struct {
	Runs  []RunRow `json:"runs"`
	Total int      `json:"total"`
}

func queryRuns(call *tool.Call, tx *store.Tx, query store.RunQuery) (Runs, error) {
	runs, total, err := tx.Runs(query)
	page := Runs{Total: total}
	for _, run := range runs {
		shown, veiled := call.Shown(run)
		row := rowOf(call, shown)
		if veiled && (run.Veil.Derived || run.Failed || run.Tests != nil) {
			row.Withheld = []string{"values"}
		}
		page.Runs = append(page.Runs, row)
	}
	return page, err
}

// GetHistory are the arguments of get_history.
type GetHistory struct {
	Method string `json:"method,omitempty" max:"40"`
	Status *int   `json:"status,omitzero" min:"0" max:"999"`
	Since  string `json:"since,omitempty" max:"40" doc:"ISO-8601 time"`
	Page
}

func getHistory(_ context.Context, call *tool.Call, in *GetHistory) (out Runs, err error) {
	query := store.RunQuery{Method: strings.ToUpper(in.Method), Status: in.Status, Offset: in.Offset, Limit: in.limit()}
	if query.Since, err = parseTime(in.Since); err != nil {
		return out, err
	}
	err = call.Store.View(func(tx *store.Tx) (err error) {
		out, err = queryRuns(call, tx, query)
		return err
	})
	return out, err
}

// parseTime reads a time without a zone as UTC, in which results are written.
func parseTime(written string) (time.Time, error) {
	for _, layout := range []string{"", time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, strings.Replace(strings.ToUpper(written), " ", "T", 1)); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fault.InvalidArgument.New("since must be an ISO-8601 time, such as 2026-01-31T12:00:00Z").At("since")
}

// GetRun are the arguments of get_run.
type GetRun struct {
	RunID  string `json:"runId" min:"1" max:"80"`
	Format string `json:"format,omitempty" enum:"json,curl"`
	shape.Options
	BodyOffset int `json:"body_offset,omitzero" min:"0"`
	BodyLimit  int `json:"body_limit,omitzero" min:"1"`
}

// A Run is one send in full.
type Run struct {
	RunRow
	URL string `json:"url"`
	// Request is the call before its variables were filled in.
	Request jsontext.Value `json:"request,omitzero"`
	Curl    string         `json:"curl,omitempty"`
	// Log is what its hooks printed. An agent never gets it.
	Log []string `json:"log,omitempty"`

	Headers jsontext.Value `json:"headers,omitzero"`
	Binary  *store.Binary  `json:"binary,omitzero"`
	Cut     string         `json:"cut,omitempty"`
	// BodySource is "full", or "historyPrefix" where only the body's start remains.
	BodySource string `json:"bodySource,omitempty"`
	shape.Shaped
	// NextOffset is the body_offset of the next page.
	NextOffset int `json:"nextOffset,omitzero"`
}

func (s *Service) getRun(ctx context.Context, call *tool.Call, in *GetRun) (*Run, error) {
	plan, err := in.Compile()
	if err != nil {
		return nil, err
	}
	pages := in.BodyOffset > 0 || in.BodyLimit > 0
	if pages && plan.Shapes() {
		return nil, fault.InvalidArgument.New("body_offset and body_limit page the raw body, and cannot be combined with shaping").At("body_offset")
	}
	stored, err := findRun(call, in.RunID)
	if err != nil {
		return nil, err
	}
	run, veiled := call.Shown(stored)
	out := &Run{RunRow: rowOf(call, run), URL: run.URL}
	if in.Format == "curl" {
		return out, out.addCurl(run, veiled)
	}
	if veiled {
		if err := plan.CheckVeiled(); err != nil {
			return nil, err
		}
		out.Withheld = withheldFrom(run.Veil)
	}
	out.Request, out.Headers, out.Binary, out.Cut = run.Request, run.Headers, run.Binary, run.Cut
	if call.Caller.Person {
		out.Log = run.Log
	}
	if run.Status == nil || run.Binary != nil {
		return out, nil
	}
	var body shape.Body
	switch body, out.BodySource = s.bodyOf(call, stored); {
	case pages && (!veiled || run.Veil.Whole):
		out.page(body, in.BodyOffset, in.BodyLimit, bodyLimit(call))
	case veiled:
		out.Shaped = plan.ApplyVeiled(ctx, s.JQ, body, run.Veil.Body, bodyLimit(call))
	default:
		out.Shaped = plan.Apply(ctx, s.JQ, body, bodyLimit(call))
	}
	out.BodyChars = run.BodyChars
	return out, nil
}

func (r *Run) addCurl(run *store.Run, veiled bool) error {
	switch r.Curl = run.Curl; {
	case veiled && run.Veil.Derived:
		return fault.ValuesWithheld.New("%s may have been made from production's rows, so it is not written as curl", run.ID).At("format").Then("Leave format out to see the request as it was written.")
	case run.Curl == "":
		return fault.InvalidArgument.New("%s cannot be written as one curl command: it is not HTTP, or its body is an upload or larger than 16 KB", run.ID).
			At("format").Then("Leave format out to see the request as it was made.")
	}
	return nil
}

// bodyOf returns as much of a run's body as is at hand, and its bodySource.
func (s *Service) bodyOf(call *tool.Call, run *store.Run) (shape.Body, string) {
	if body, full := s.Bodies.Get(call.Workspace, run.ID); full {
		return body, "full"
	}
	body := shape.Body{Text: []byte(run.BodyPrefix)}
	// A stream that was cut is still a whole array.
	body.Partial = run.BodyChars > send.PrefixChars || run.Cut != "" && body.JSONError() != nil
	return body, "historyPrefix"
}

func findRun(call *tool.Call, id string) (run *store.Run, err error) {
	err = call.Store.View(func(tx *store.Tx) (err error) {
		run, err = tx.Run(id)
		return err
	})
	if err == nil && run == nil {
		err = fault.NotFound.New("there is no run %q", text.Line(id, 80)).At("runId").Then("Use a runId from get_history.")
	}
	return run, err
}

// page marks the last page of a partial body as truncated, with no offset to go on from.
func (r *Run) page(body shape.Body, offset, chars, limit int) {
	_, rest := text.Chars(body.Text, offset)
	page, _ := text.Chars(rest, cmp.Or(chars, limit))
	page = text.Prefix(page, limit)
	r.Body, r.BodyTruncated = text.Quote(string(page)), body.Partial
	if len(page) < len(rest) {
		r.BodyTruncated, r.NextOffset = true, offset+utf8.RuneCount(page)
	}
}
