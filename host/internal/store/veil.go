package store

import "github.com/go-json-experiment/json/jsontext"

// Hidden stands for a value that is withheld.
const Hidden = "[withheld]"

// A Veil is a run as it is shown to someone who may not see production's rows.
type Veil struct {
	URL     string         `json:"url"`
	Path    string         `json:"path"`
	Request jsontext.Value `json:"request,omitzero"`
	// Derived says that the request itself may hold such values, from an earlier answer or from a person.
	Derived bool `json:"derived,omitzero"`

	StatusText string         `json:"statusText,omitempty"`
	Error      string         `json:"error,omitempty"`
	Headers    jsontext.Value `json:"headers,omitzero"`
	// Body stands in for the answer's. Whole says that the answer's own may be shown.
	Body  jsontext.Value `json:"body,omitzero"`
	Whole bool           `json:"whole,omitzero"`
	Tests *Tests         `json:"tests,omitzero"`
}

// Veiled returns the run under its Veil. It copies only what is known to be safe, so a new field is withheld until it is added here.
func (r *Run) Veiled() *Run {
	v := r.Veil
	shown := &Run{
		ID: r.ID, Session: r.Session, Method: r.Method, Status: r.Status, At: r.At, Source: r.Source, SourceDetail: r.SourceDetail,
		Environment: r.Environment, EndpointID: r.EndpointID, Unnamed: r.Unnamed, Writes: r.Writes, Failed: r.Failed, DurationMs: r.DurationMs,
		BodyChars: r.BodyChars, Cut: r.Cut, Binary: r.Binary, Step: r.Step,
		URL: v.URL, Path: v.Path, Request: v.Request, StatusText: v.StatusText, Error: v.Error, Headers: v.Headers, Tests: v.Tests, Veil: v,
	}
	if r.As != nil {
		shown.As = &As{Provider: r.As.Provider, Sender: r.As.Sender, Org: r.As.Org}
	}
	if !v.Derived {
		shown.Curl = r.Curl
	}
	if v.Whole {
		shown.BodyPrefix = r.BodyPrefix
	}
	return shown
}
