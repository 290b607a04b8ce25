// Package openapi turns a Swagger 2.0 or OpenAPI 3 document into Greenroom's
// neutral catalogue. It reads only what an endpoint reaches.
package openapi

import (
	"errors"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/http/internal/source"
	"github.com/greenroom-dev/greenroom/plugins/http/internal/tree"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

const (
	// MaxCatalogBytes bounds a catalogue, which references can make far larger than its spec.
	MaxCatalogBytes = 128 << 20
	// MaxProblems bounds the problems that are listed.
	MaxProblems = 1000
)

// A reader builds one catalogue.
type reader struct {
	src     *source.Source
	root    tree.Node
	dialect dialect
	options Options
	catalog protocol.Catalog
	schemas *schemas

	// ids maps each endpoint's ID, and its "METHOD path", to the ID.
	ids map[string]string
	// Shared parameters and responses are converted once.
	parameters map[tree.Node]parameter
	outcomes   map[tree.Node]protocol.Outcome
	// label names the operation being read.
	label    string
	reported map[protocol.Problem]bool
	size     int
}

// Options are a provider's config.
type Options struct {
	// ResponseExamples is off unless asked for, since they can be half of a catalogue and only a mock reads them.
	ResponseExamples bool `json:"response_examples,omitempty" jsonschema:"Also read the responses' examples, which only a mock uses."`
}

// Catalog reads a spec's endpoints.
func Catalog(src *source.Source, options Options) (*protocol.Catalog, error) {
	root, _, err := src.Root()
	if err != nil {
		return nil, err
	}
	dialect, err := identify(root)
	if err != nil {
		return nil, err
	}
	r := &reader{
		src: src, root: root, dialect: dialect, options: options,
		ids:        map[string]string{},
		parameters: map[tree.Node]parameter{},
		outcomes:   map[tree.Node]protocol.Outcome{},
		reported:   map[protocol.Problem]bool{},
	}
	r.schemas = newSchemas(src, dialect, r.report)
	info := r.optional("info", root.Get("info"))
	r.catalog.Title, r.catalog.Version = r.text(info.Get("title")), r.text(info.Get("version"))
	r.catalog.Format = dialect.name
	r.catalog.Servers = r.rootServers()
	if err := r.paths(); err != nil {
		return nil, err
	}
	r.resolveLinks()
	for r.schemas.defineNext() {
		if err := r.stopped(); err != nil {
			return nil, err
		}
	}
	if err := r.stopped(); err != nil {
		return nil, err
	}
	r.catalog.Definitions = r.schemas.definitions
	r.catalog.Inputs = src.Inputs()
	return &r.catalog, nil
}

// Document returns a spec's root document as YAML.
func Document(src *source.Source) ([]byte, error) {
	root, data, err := src.Root()
	if err != nil {
		return nil, err
	}
	if _, err := identify(root); err != nil {
		return nil, err
	}
	if text, err := tree.Decode(data); err != nil || !tree.IsJSON(text) {
		return text, err
	}
	return root.YAML()
}

func (r *reader) paths() error {
	paths, err := r.object("paths", r.root.Get("paths"))
	if err != nil {
		return withNext(err, "Make paths a mapping from each path to its operations.")
	}
	for path, item := range paths.All() {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		if err := r.pathItem(path, item); err != nil {
			r.report(path, err)
		}
		if err := r.stopped(); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) stopped() error {
	if r.size > MaxCatalogBytes || r.schemas.full() {
		return source.Faultf(r.root, "with its references filled in, the spec is past the limit of %d MiB", MaxCatalogBytes>>20).
			WithNext("Move large inline schemas to components/schemas, or split the spec into several providers.")
	}
	return r.src.Err()
}

// report lists something that was left out.
func (r *reader) report(what string, err error) {
	problem := protocol.Problem{Endpoint: what, Message: err.Error()}
	if fault, ok := errors.AsType[*sdk.Error](err); ok {
		problem.File, problem.Line, problem.Message = fault.File, fault.Line, fault.Message
	}
	switch count := len(r.catalog.Problems); {
	case r.reported[problem] || count > MaxProblems:
		return
	case count == MaxProblems:
		problem = protocol.Problem{File: r.root.File(), Message: "there are more problems than can be listed"}
	}
	r.reported[problem] = true
	r.catalog.Problems = append(r.catalog.Problems, problem)
}

// object follows n to what must be an object, unless it is absent.
func (r *reader) object(what string, n tree.Node) (tree.Node, error) {
	target, err := r.src.Follow(n)
	if err == nil && target.Exists() && target.Kind() != tree.Object {
		err = source.Faultf(n, "%s is not an object", what)
	}
	return target, err
}

// optional follows n to something that an endpoint can do without.
func (r *reader) optional(what string, n tree.Node) tree.Node {
	target, err := r.src.Follow(n)
	if err != nil {
		if r.label != "" {
			what += " of " + r.label
		}
		r.report(what, err)
	}
	return target
}

// text returns prose, which some specs keep behind a $ref.
func (r *reader) text(n tree.Node) string {
	return r.optional("a description", n).Text()
}

func withNext(err error, next string) error {
	if fault, ok := errors.AsType[*sdk.Error](err); ok {
		return fault.WithNext(next)
	}
	return err
}
