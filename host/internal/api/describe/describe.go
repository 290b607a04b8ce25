// Package describe shows one endpoint in under 10 KB, however large its schemas
// are. It gives up detail where that matters least, and says how to open the rest.
package describe

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

const (
	// Limit is the most bytes that a description has as JSON.
	Limit = 9_500
	// ample is the most that one has while its responses are shown at length. They are a call away.
	ample = 6_000

	maxExample       = 1500
	longestSelection = 2500
	longestID        = 1000
)

// A Description is an endpoint as an agent reads it.
type Description struct {
	ID       string `json:"id"`
	Provider string `json:"provider"`
	Protocol string `json:"protocol"`
	Method   string `json:"method"`
	Path     string `json:"path"`
	URL      string `json:"url"`
	// Auth names the auth provider that applies, or is "none".
	Auth string `json:"auth"`
	// Sender is who a send goes out as unless it names another.
	Sender string `json:"sender,omitempty"`
	// Overlay names what the endpoint's overlay gives each send that does not say otherwise.
	Overlay []string `json:"overlay,omitempty"`

	Summary     string   `json:"summary,omitempty"`
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Deprecated  bool     `json:"deprecated,omitzero"`
	Streams     bool     `json:"streams,omitzero"`
	Security    []string `json:"security,omitempty"`

	Parameters []Parameter `json:"parameters"`
	// OtherParameters names optional ones that did not fit.
	OtherParameters []string `json:"otherParameters,omitempty"`
	BodyMediaTypes  []string `json:"bodyMediaTypes,omitempty"`
	BodyRequired    bool     `json:"bodyRequired,omitzero"`
	// Selection is the fields that are asked for, unless overrides.selection names others.
	Selection   string         `json:"selection,omitempty"`
	BodySchema  jsontext.Value `json:"bodySchema,omitzero"`
	ExampleBody jsontext.Value `json:"exampleBody,omitzero"`
	// ExampleSource is "history" for a body that the server accepted, "saved" for the overlay's, and "schema" for a guess.
	ExampleSource string     `json:"exampleSource,omitempty"`
	Responses     []Response `json:"responses"`
	Note          string     `json:"note,omitempty"`
}

// A Parameter is an input outside the body.
type Parameter struct {
	Name        string         `json:"name"`
	In          string         `json:"in"`
	Required    bool           `json:"required,omitzero"`
	Deprecated  bool           `json:"deprecated,omitzero"`
	Description string         `json:"description,omitempty"`
	Schema      jsontext.Value `json:"schema,omitzero"`
	Example     jsontext.Value `json:"example,omitzero"`
}

// A Response is a documented answer.
type Response struct {
	Status      string         `json:"status"`
	Description string         `json:"description,omitempty"`
	MediaType   string         `json:"mediaType,omitempty"`
	Schema      jsontext.Value `json:"schema,omitzero"`
}

// A level is one try at fitting. What a caller must send matters more than what
// comes back, and a success more than a failure.
type level struct {
	request, success, failure detail
}

var levels = []level{
	{detail{8, 600, 200}, detail{6, 200, 200}, detail{3, 100, 50}},
	{detail{5, 300, 100}, detail{3, 0, 100}, detail{1, 0, 20}},
	{detail{4, 240, 60}, detail{1, 0, 100}, detail{0, 0, 9}},
	{detail{4, 240, 60}, detail{1, 0, 20}, detail{0, 0, 9}},
	{detail{4, 240, 60}, detail{1, 0, 8}, detail{}},
	{detail{3, 160, 60}, detail{1, 0, 8}, detail{}},
	{detail{2, 120, 60}, detail{1, 0, 8}, detail{}},
	{detail{1, 100, 60}, detail{1, 0, 8}, detail{}},
	{detail{1, 50, 60}, detail{0, 0, 8}, detail{}},
	{detail{1, 0, 60}, detail{0, 0, 4}, detail{}},
	{detail{1, 0, 24}, detail{0, 0, 4}, detail{}},
	{detail{1, 0, 8}, detail{0, 0, 2}, detail{}},
	{detail{0, 0, 2}, detail{0, 0, 1}, detail{}},
}

// link is one in Markdown, of which an agent needs only the words.
var link = regexp.MustCompile(`\[([^\[\]]+)\]\([^()\s]+\)`)

const foldedNote = `Where a schema has "more", pass that value as path to see the rest.`

// Endpoint completes a Description whose id, address and auth are set. accepted
// is a body that the server has accepted, or nil. An example that head has is the next best.
func Endpoint(head Description, endpoint *protocol.Endpoint, schemas *catalog.Schemas, accepted jsontext.Value) *Description {
	head.Method, head.Path, head.Summary = text.Line(endpoint.Method, 20), text.Line(endpoint.Path, 500), text.Line(endpoint.Summary, 200)
	head.ID, head.URL = text.Clip(head.ID, longestID), text.Clip(head.URL, longestID)
	head.Deprecated, head.Streams, head.BodyRequired = endpoint.Deprecated, endpoint.Streams, endpoint.BodyRequired
	head.Selection = text.Line(endpoint.Selection, longestSelection)
	head.Tags, head.Security = lines(endpoint.Tags, 5), lines(endpoint.Security, 4)
	for _, body := range endpoint.Bodies[:min(len(endpoint.Bodies), 5)] {
		head.BodyMediaTypes = append(head.BodyMediaTypes, text.Line(body.MediaType, 80))
	}
	if len(accepted) > 0 || len(head.ExampleBody) == 0 || len(head.ExampleBody) > maxExample {
		head.ExampleBody, head.ExampleSource = example(endpoint, schemas, accepted)
	}
	for _, level := range levels {
		room := Limit
		if level.failure != (detail{}) {
			room = ample
		}
		if described := level.fill(head, endpoint, schemas); fits(described, room) {
			return described
		}
	}
	head.Note = "This endpoint is too large to show. Open a part with path: body, parameters.NAME or responses.STATUS."
	if !fits(&head, Limit) {
		head.Summary, head.Tags, head.Security, head.ExampleBody, head.ExampleSource = "", nil, nil, nil, ""
	}
	return &head
}

func fits(v any, room int) bool {
	encoded, err := text.Marshal(v)
	return err == nil && len(encoded) <= room
}

func lines(texts []string, most int) []string {
	var out []string
	for _, s := range texts[:min(len(texts), most)] {
		out = append(out, text.Line(s, 100))
	}
	return out
}

// Body returns the example that an endpoint's description has where no request has been sent or saved, or nil.
func Body(endpoint *protocol.Endpoint, schemas *catalog.Schemas) jsontext.Value {
	body, _ := example(endpoint, schemas, nil)
	return body
}

func example(endpoint *protocol.Endpoint, schemas *catalog.Schemas, accepted jsontext.Value) (jsontext.Value, string) {
	if len(accepted) > 0 && len(accepted) <= maxExample {
		return accepted, "history"
	}
	if len(endpoint.Bodies) == 0 {
		return nil, ""
	}
	body := endpoint.Bodies[0]
	drafted := jsontext.Value(body.Example)
	if len(drafted) == 0 || len(drafted) > maxExample {
		drafted = Draft(schemas, body.Schema)
	}
	if len(drafted) > maxExample || body.Schema == nil && body.Example == nil {
		return nil, ""
	}
	return drafted, "schema"
}

func (l level) fill(d Description, endpoint *protocol.Endpoint, schemas *catalog.Schemas) *Description {
	request := &outline{detail: l.request, schemas: schemas, hidden: "readOnly", budget: Limit}
	response := &outline{schemas: schemas, hidden: "writeOnly", budget: Limit}
	d.Description = text.Clip(link.ReplaceAllString(strings.TrimSpace(text.Clean(text.Prefix(endpoint.Description, 4*Limit))), "$1"), 200+l.request.words*l.request.depth/3)
	for _, parameter := range endpoint.Parameters {
		switch {
		case len(d.Parameters) < l.request.width || parameter.Required && len(d.Parameters) < 4*l.request.width:
			d.Parameters = append(d.Parameters, request.parameter(parameter))
		case len(d.OtherParameters) < 8*l.request.width:
			d.OtherParameters = append(d.OtherParameters, text.Line(parameter.Name, 100))
		}
	}
	if len(endpoint.Bodies) > 0 {
		d.BodySchema = request.render(endpoint.Bodies[0].Schema, "body")
	}
	for _, outcome := range endpoint.Outcomes[:min(len(endpoint.Outcomes), 4+2*l.success.width)] {
		if response.detail = l.failure; isSuccess(outcome, endpoint) {
			response.detail = l.success
		}
		d.Responses = append(d.Responses, response.response(outcome))
	}
	d.Note = d.note(endpoint, request.folded || response.folded, l.failure == detail{})
	return &d
}

func (d *Description) note(endpoint *protocol.Endpoint, folded, bare bool) string {
	var notes []string
	if folded {
		notes = append(notes, foldedNote)
	}
	if len(d.OtherParameters) > 0 {
		notes = append(notes, "Open one of otherParameters with path: parameters.NAME.")
	}
	if n := len(endpoint.Parameters) - len(d.Parameters) - len(d.OtherParameters); n > 0 {
		notes = append(notes, text.Count(n, "more parameter")+" did not fit.")
	}
	if n := len(endpoint.Outcomes) - len(d.Responses); n > 0 {
		notes = append(notes, text.Count(n, "more response")+" did not fit; open one with path: responses.STATUS.")
	} else if bare && len(d.Responses) > 1 {
		notes = append(notes, "A failure's schema is at responses.STATUS.")
	}
	return strings.Join(notes, " ")
}

func isSuccess(outcome protocol.Outcome, endpoint *protocol.Endpoint) bool {
	return strings.HasPrefix(outcome.Status, "2") || len(endpoint.Outcomes) == 1
}

func (o *outline) parameter(p protocol.Parameter) Parameter {
	const longestExample = 100
	shown := Parameter{Name: text.Line(p.Name, 100), In: text.Line(p.In, 20), Required: p.Required, Deprecated: p.Deprecated}
	if o.words > 0 {
		shown.Description = text.Line(p.Description, o.words)
		if len(p.Example) <= longestExample {
			shown.Example = jsontext.Value(p.Example)
		}
	}
	inner := *o
	if p.Description != "" {
		inner.words = 0 // generators repeat it in the schema
	}
	shown.Schema = inner.render(p.Schema, "parameters."+p.Name)
	o.folded = o.folded || inner.folded
	return shown
}

func (o *outline) response(outcome protocol.Outcome) Response {
	shown := Response{Status: text.Line(outcome.Status, 20), Description: text.Line(outcome.Description, cmp.Or(o.words, 60))}
	if len(outcome.Bodies) > 0 && o.detail != (detail{}) {
		shown.MediaType = text.Line(outcome.Bodies[0].MediaType, 80)
		shown.Schema = o.render(outcome.Bodies[0].Schema, "responses."+outcome.Status)
	}
	return shown
}
