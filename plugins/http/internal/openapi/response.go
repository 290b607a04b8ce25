package openapi

import (
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/greenroom-dev/greenroom/plugins/http/internal/binding"
	"github.com/greenroom-dev/greenroom/plugins/http/internal/source"
	"github.com/greenroom-dev/greenroom/plugins/http/internal/tree"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// maxAccepted bounds the media types in an Accept header.
const maxAccepted = 16

func (r *reader) readResponses(op *operation) error {
	responses, err := r.object("responses", op.get("responses"))
	if err != nil {
		return err
	}
	var produces, accepted []string
	if r.dialect.swagger {
		produces = r.inherited(op, "produces").Texts()
		accepted = slices.Clone(produces)
	}
	for status, n := range responses.Members() {
		if strings.HasPrefix(status, "x-") {
			continue
		}
		outcome, err := r.outcome(n)
		if err != nil {
			return err
		}
		if outcome.Status = strings.ToUpper(status); outcome.Status == "DEFAULT" {
			outcome.Status = "default"
		}
		if r.dialect.swagger && len(outcome.Bodies) > 0 && len(produces) > 0 {
			body := outcome.Bodies[0]
			outcome.Bodies = make([]protocol.Content, len(produces))
			for i, mediaType := range produces {
				outcome.Bodies[i] = protocol.Content{MediaType: mediaType, Schema: body.Schema, Example: body.Example}
			}
		}
		if strings.HasPrefix(status, "2") {
			for _, body := range outcome.Bodies {
				accepted = append(accepted, body.MediaType)
			}
		}
		op.endpoint.Outcomes = append(op.endpoint.Outcomes, outcome)
	}
	op.endpoint.Streams = slices.ContainsFunc(accepted, func(mediaType string) bool { return binding.Essence(mediaType) == "text/event-stream" })
	op.binding.Accept = accept(accepted)
	return nil
}

func accept(mediaTypes []string) string {
	slices.SortStableFunc(mediaTypes, byPreference)
	kept := make([]string, 0, maxAccepted)
	for _, mediaType := range mediaTypes {
		usable := mediaType != "*/*" && strings.Contains(mediaType, "/") && httpguts.ValidHeaderFieldValue(mediaType)
		if usable && len(kept) < maxAccepted && !slices.Contains(kept, mediaType) {
			kept = append(kept, mediaType)
		}
	}
	return strings.Join(kept, ", ")
}

func (r *reader) outcome(n tree.Node) (protocol.Outcome, error) {
	v, err := r.view("a response", n)
	if err != nil {
		return protocol.Outcome{}, err
	}
	if v.near == v.far {
		return r.convertResponse(n)
	}
	outcome, ok := r.outcomes[v.far]
	if !ok {
		if outcome, err = r.convertResponse(v.far); err != nil {
			return outcome, err
		}
		r.outcomes[v.far] = outcome
	}
	if own := n.Get("description"); own.Exists() {
		outcome.Description = r.text(own)
	}
	return outcome, nil
}

func (r *reader) convertResponse(n tree.Node) (protocol.Outcome, error) {
	outcome := protocol.Outcome{Description: r.text(n.Get("description")), Links: r.links(n.Get("links"))}
	add := func(mediaType string, n tree.Node) error {
		media, err := r.object("a media type", n)
		if err != nil {
			return err
		}
		schema, err := r.schemas.convert(media.Get("schema"))
		outcome.Bodies = append(outcome.Bodies, protocol.Content{MediaType: mediaType, Schema: schema, Example: r.responseExample(media)})
		return err
	}
	if n.Get("schema").Exists() { // Swagger
		err := add(mediaJSON, n)
		return outcome, err
	}
	content, err := r.object("a response's content", n.Get("content"))
	if err != nil {
		return outcome, err
	}
	for mediaType, media := range content.Members() {
		if err := add(mediaType, media); err != nil {
			return outcome, err
		}
	}
	slices.SortStableFunc(outcome.Bodies, func(a, b protocol.Content) int { return byPreference(a.MediaType, b.MediaType) })
	return outcome, nil
}

func (r *reader) responseExample(media tree.Node) (example []byte) {
	if !r.options.ResponseExamples {
		return nil
	}
	if !r.dialect.swagger {
		example = r.example(media, r.schemas.typeOf(media.Get("schema")))
	} else if value := media.Get("examples").Get(mediaJSON); value.Exists() {
		example = appendValue(nil, value, false)
	}
	r.size += len(example)
	return example
}

// links reads a response's links. Until resolveLinks, each names an operationId or "METHOD path".
func (r *reader) links(n tree.Node) []protocol.Link {
	var links []protocol.Link
	for name, item := range n.Members() {
		item = r.optional("a link", item)
		link := protocol.Link{Name: name, Endpoint: item.Get("operationId").Text()}
		if ref, local := strings.CutPrefix(item.Get("operationRef").Text(), "#"); local {
			if keys := source.Pointer(ref); len(keys) == 3 && keys[0] == "paths" {
				link.Endpoint = strings.ToUpper(keys[2]) + " " + keys[1]
			}
		}
		for parameter, expression := range item.Get("parameters").Members() {
			if link.Parameters == nil {
				link.Parameters = map[string]string{}
			}
			link.Parameters[parameter] = expression.Text()
		}
		links = append(links, link)
	}
	return links
}

// resolveLinks gives each link its endpoint's ID, and drops those that lead nowhere.
func (r *reader) resolveLinks() {
	for _, endpoint := range r.catalog.Endpoints {
		for i, outcome := range endpoint.Outcomes {
			var links []protocol.Link
			for _, link := range outcome.Links {
				if link.Endpoint = r.ids[link.Endpoint]; link.Endpoint != "" {
					links = append(links, link)
				}
			}
			endpoint.Outcomes[i].Links = links
		}
	}
}
