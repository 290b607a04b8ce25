package protocol

import (
	"encoding/json"
	"time"

	"google.golang.org/protobuf/proto"

	protocolv1 "github.com/greenroom-dev/greenroom/proto/greenroom/protocol/v1"
	"github.com/greenroom-dev/greenroom/proto/sdk/internal/mirror"
)

// RefPrefix starts every $ref in a catalogue. The rest is a Definition's name,
// as it stands, with no escaping.
const RefPrefix = "#/$defs/"

// A CatalogRequest asks for a provider's endpoints.
type CatalogRequest struct {
	Provider   Provider
	Connection Connection
	// Headers go with each fetch from the source's own origin, and nowhere else. For a
	// live catalogue they include the credential of the provider's default sender.
	Headers []Header
	// Secrets are the secret values in Source and Headers. None may follow a redirect to another origin.
	Secrets []string
	// Known holds the Inputs of the catalogue that the host has, if any.
	Known []Input
}

// A Catalog is an API in the one shape that the host reads. Its schemas are
// JSON Schema 2020-12, whatever the source's dialect.
type Catalog struct {
	// Unchanged says that every Known input is as it was. All else is then empty.
	Unchanged bool
	Title     string
	Version   string
	// Format names the source's dialect, such as "OpenAPI 3.1.0".
	Format string
	// Servers are the base URLs that the source declares.
	Servers     []string
	Inputs      []Input
	Problems    []Problem
	Endpoints   []Endpoint
	Definitions []Definition
}

// An Input is one thing that a catalogue was read from. The host watches files
// itself, and asks the plugin again about remote inputs.
type Input struct {
	// Location is an absolute path or, where Remote, an address.
	Location string
	Remote   bool
	// Size and Modified are a file's, taken before it was read.
	Size     int64
	Modified time.Time
	// SHA256 is the content's hash in hex. It is empty for a file that was
	// needed and is missing, so that its arrival counts as a change.
	SHA256 string
	// Validator is the plugin's own token for a cheap check, such as an ETag.
	Validator string
}

// A Problem is a part of the source that was left out.
type Problem struct {
	// Endpoint names what was skipped, such as "GET /pets".
	Endpoint string
	File     string
	Line     int
	Message  string
}

// A Definition is a schema that others refer to by RefPrefix + Name.
type Definition struct {
	Name   string
	Schema json.RawMessage
}

// An Endpoint is one thing that can be called.
type Endpoint struct {
	// ID is unique in its catalogue. The host puts "<provider>:" before it.
	ID string
	// Method is the protocol's verb in capitals: GET, QUERY, UNARY.
	Method      string
	Path        string
	Summary     string
	Description string
	Tags        []string
	Deprecated  bool
	Internal    bool
	// Writes is false only where the protocol promises that a call changes nothing.
	Writes bool
	// Streams says that the answer is a series of events.
	Streams bool
	// Server is the base URL where it differs from the catalogue's first.
	Server     string
	Parameters []Parameter
	// Bodies lists the accepted bodies. The first is the one that Prepare sends by default.
	Bodies       []Content
	BodyRequired bool
	Outcomes     []Outcome
	// Security describes each way that the source says a caller may authenticate, as in
	// "oauth2 (scopes read, write) and bearer token". "none" lets a caller in without.
	Security []string
	// Selection says which fields of the answer are asked for by default, where Traits.Selects is set.
	Selection string
	// Binding is the plugin's own. It comes back in each PrepareRequest, so keep it small.
	Binding []byte
}

// A Parameter is an input outside the body.
type Parameter struct {
	Name string
	// In is "path", "query", "header" or "cookie".
	In          string
	Description string
	Required    bool
	Deprecated  bool
	Schema      json.RawMessage
	Example     json.RawMessage
}

// Content is a body in one media type. A file is a string with "format": "binary".
type Content struct {
	MediaType string
	Schema    json.RawMessage
	Example   json.RawMessage
}

// An Outcome is a documented response.
type Outcome struct {
	// Status is a code, a range such as "4XX", or "default".
	Status      string
	Description string
	Bodies      []Content
	Links       []Link
}

// A Link says that a response supplies parameters of another endpoint.
type Link struct {
	Name string
	// Endpoint is the other's ID.
	Endpoint string
	// Parameters maps its parameters' names to OpenAPI runtime expressions,
	// such as "$response.body#/id".
	Parameters map[string]string
}

// MarshalBinary encodes the endpoint for a cache.
func (e *Endpoint) MarshalBinary() ([]byte, error) {
	return proto.Marshal(mirror.To[protocolv1.Endpoint](e))
}

// UnmarshalBinary decodes what MarshalBinary wrote.
func (e *Endpoint) UnmarshalBinary(data []byte) error {
	var message protocolv1.Endpoint
	if err := proto.Unmarshal(data, &message); err != nil {
		return err
	}
	*e = *mirror.To[Endpoint](&message)
	return nil
}

// MarshalBinary encodes the catalogue for a mock.
func (c *Catalog) MarshalBinary() ([]byte, error) {
	return proto.Marshal(mirror.To[protocolv1.Catalog](c))
}

// UnmarshalBinary decodes what MarshalBinary wrote.
func (c *Catalog) UnmarshalBinary(data []byte) error {
	var message protocolv1.Catalog
	if err := proto.Unmarshal(data, &message); err != nil {
		return err
	}
	*c = *mirror.To[Catalog](&message)
	return nil
}

// A DocumentRequest asks for a provider's source as one text.
type DocumentRequest struct {
	Provider   Provider
	Connection Connection
	// Headers and Secrets are as in CatalogRequest.
	Headers []Header
	Secrets []string
}

// A DocumentResponse is that text.
type DocumentResponse struct {
	MediaType string
	Text      []byte
}
