// Package drift finds where a response differs from its endpoint's contract. It
// reads only the catalogue's JSON Schemas, and reports names and types, never a value.
//
// Where a schema can be read in two ways, or is too intricate to follow, it says nothing.
package drift

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/api/shape"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// notModified answers the caller's own condition, and often comes from a cache on the way.
const notModified = 304

// A Contract is what one request may be answered with.
type Contract struct {
	Traits   protocol.Traits
	Outcomes []protocol.Outcome
	// Answer is the request's own schema, where its plugin gave one.
	Answer []byte
	// Private says that the answer may hold production's rows, so that a key is sooner taken for data.
	Private bool
}

// A Response is what came.
type Response struct {
	Status    int
	Failed    bool
	MediaType string
	Body      shape.Body
	// Events counts a stream's events.
	Events int
}

// A Checker holds responses to one catalogue, and keeps the schemas that it has
// compiled. It is safe for concurrent use.
type Checker struct {
	mu      sync.Mutex
	schemas *compiler
}

// NewChecker returns a Checker that reads definitions with a function such as Catalog.Definition.
func NewChecker(definition func(name string) []byte) *Checker {
	return &Checker{schemas: newCompiler(definition)}
}

// Check returns each way in which a response breaks its contract, once.
func (c *Checker) Check(contract Contract, response Response) []store.Difference {
	switch {
	case contract.Traits.Selects:
		return c.body(contract, response.Body, [][]byte{contract.Answer})
	case response.Failed && !contract.Traits.ListsStatuses:
		return nil
	}
	if outcome := declared(contract.Outcomes, response.Status); outcome != nil {
		return c.body(contract, response.Body, schemasFor(outcome.Bodies, response))
	}
	if !contract.Traits.ListsStatuses || len(contract.Outcomes) == 0 || response.Status == notModified {
		return nil
	}
	var statuses []string
	for _, outcome := range contract.Outcomes {
		statuses = append(statuses, text.Line(outcome.Status, 10))
	}
	return []store.Difference{{Kind: store.UndeclaredStatus, Expected: text.List(statuses), Actual: strconv.Itoa(response.Status)}}
}

// body holds a body to whichever of these schemas it fits best.
func (c *Checker) body(contract Contract, body shape.Body, schemas [][]byte) []store.Difference {
	if len(schemas) == 0 || slices.ContainsFunc(schemas, func(schema []byte) bool { return len(schema) == 0 }) || body.Partial || body.JSONError() != nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.schemas.size > maxCompiled {
		c.schemas = newCompiler(c.schemas.definition)
	}
	var variants []*variant
	for _, schema := range schemas {
		variants = union(variants, c.schemas.compile(string(schema)))
	}
	w := walker{schemas: c.schemas, omitsDefaults: contract.Traits.OmitsDefaults, private: contract.Private}
	w.value(gjson.ParseBytes(body.Text), variants)
	return w.found
}

// declared returns the outcome of a status: its own, else its range's, else the default.
func declared(outcomes []protocol.Outcome, status int) *protocol.Outcome {
	for _, name := range []string{strconv.Itoa(status), strconv.Itoa(status/100) + "XX", "default"} {
		if i := slices.IndexFunc(outcomes, func(outcome protocol.Outcome) bool { return outcome.Status == name }); i >= 0 {
			return &outcomes[i]
		}
	}
	return nil
}

// schemasFor returns the schemas of a JSON response's own media type or, where that
// is not declared, of every one that could be JSON.
func schemasFor(bodies []protocol.Content, response Response) [][]byte {
	// Events that came in a framing of their own have been relabelled, and no longer look as declared.
	if !isJSON(response.MediaType) || response.Events > 0 && response.MediaType != "application/json" {
		return nil
	}
	var own, others [][]byte
	for _, body := range bodies {
		essence, _, _ := strings.Cut(strings.ToLower(body.MediaType), ";")
		switch essence = strings.TrimSpace(essence); {
		case essence == response.MediaType:
			own = append(own, body.Schema)
		case isJSON(essence), essence == "*/*", essence == "application/*":
			others = append(others, body.Schema)
		}
	}
	if own != nil {
		return own
	}
	return others
}

func isJSON(mediaType string) bool {
	return strings.HasSuffix(mediaType, "/json") || strings.HasSuffix(mediaType, "+json")
}
