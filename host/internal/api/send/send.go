// Package send is the one road that every request takes:
//
//	Prepare -> Approve -> Exchange (authenticate, send, redact, record)
//
// Prepare sends nothing. So nobody is asked about a call that cannot run, and
// what a person approves is what goes out. A request that waits for values from
// earlier ones is approved as Foresee shows it, and Realize holds it to that.
package send

import (
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
	"github.com/greenroom-dev/greenroom/host/internal/api/drift"
	"github.com/greenroom-dev/greenroom/host/internal/api/identity"
	"github.com/greenroom-dev/greenroom/host/internal/api/jq"
	"github.com/greenroom-dev/greenroom/host/internal/api/session"
	"github.com/greenroom-dev/greenroom/host/internal/api/shape"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

// Members are the names and values of a query, of headers or of a path.
type Members = schema.Ordered[jsontext.Value]

// A Request says what to send. Its strings may hold {{variables}}.
type Request struct {
	EndpointID string    `json:"endpointId,omitempty" max:"1000"`
	AdHoc      *AdHoc    `json:"request,omitzero" doc:"Instead of endpointId"`
	Overrides  Overrides `json:"overrides,omitzero" doc:"Strings may use {{variables}}"`
	Sender     string    `json:"sender,omitempty" max:"200" doc:"From list_senders, or anonymous"`
	Org        string    `json:"org,omitempty" max:"200"`
	MaxEvents  int       `json:"maxEvents,omitzero" min:"1" max:"10000" doc:"End a stream after N events"`

	// AuthProvider replaces the one that the manifest gives the endpoint with another of its provider's.
	AuthProvider string `json:"-"`
	// Unnamed keeps from agents who it goes out as.
	Unnamed bool `json:"-"`
	// Timeout replaces the provider's.
	Timeout time.Duration `json:"-"`
	// NoRedirects makes a redirect the response.
	NoRedirects bool `json:"-"`
	// Step names the saved request or the chain's node that it is.
	Step string `json:"-"`
	// Hooked says that a hook may add to it or, once it is no longer only foreseen, may have.
	Hooked bool `json:"-"`
	// Variables are the run's, beside the environment's.
	Variables workspace.Variables `json:"-"`
}

// An AdHoc request is one that no catalogue describes.
type AdHoc struct {
	Name        string         `json:"name,omitempty" max:"200"`
	Protocol    string         `json:"protocol,omitempty" max:"40" doc:"http (default), graphql, grpc or websocket"`
	Method      string         `json:"method" min:"1" max:"200"`
	URL         string         `json:"url" min:"1" max:"16384"`
	Headers     Members        `json:"headers,omitzero"`
	Query       Members        `json:"query,omitzero"`
	Body        jsontext.Value `json:"body,omitzero"`
	Auth        *AuthRef       `json:"auth,omitzero" fold:"true" doc:"An auth provider's name"`
	PrerunChain string         `json:"prerunChain,omitempty" max:"200"`
}

// Overrides fill in an endpoint, or change an ad-hoc request.
type Overrides struct {
	PathVars  Members                `json:"pathVars,omitzero"`
	Query     Members                `json:"query,omitzero"`
	Headers   Members                `json:"headers,omitzero"`
	Body      jsontext.Value         `json:"body,omitzero"`
	Files     schema.Ordered[string] `json:"files,omitzero" doc:"Uploads: {field: path in the checkout}"`
	Selection string                 `json:"selection,omitempty" max:"65536" doc:"Replaces describe_endpoint's"`
}

// Values returns the overrides laid over the ad-hoc request's own.
func (r *Request) Values() Overrides {
	if r.AdHoc == nil {
		return r.Overrides
	}
	return Overrides{Query: r.AdHoc.Query, Headers: r.AdHoc.Headers, Body: r.AdHoc.Body}.Under(r.Overrides)
}

// Under returns these overrides with others laid over them, name by name.
func (o Overrides) Under(over Overrides) Overrides {
	exact := func(a, b string) bool { return a == b }
	over.PathVars, over.Query, over.Headers = overlay(o.PathVars, over.PathVars, exact), overlay(o.Query, over.Query, exact), overlay(o.Headers, over.Headers, strings.EqualFold)
	if over.Body == nil {
		over.Body = o.Body
	}
	if over.Files == nil {
		over.Files = o.Files
	}
	over.Selection = cmp.Or(over.Selection, o.Selection)
	return over
}

func overlay(under, over Members, same func(a, b string) bool) Members {
	var merged Members
	for _, entry := range under {
		if _, replaced := find(over, entry.Name, same); !replaced {
			merged = append(merged, entry)
		}
	}
	return append(merged, over...)
}

func find(members Members, name string, same func(a, b string) bool) (jsontext.Value, bool) {
	for other, value := range members.All() {
		if same(name, other) {
			return value, true
		}
	}
	return nil, false
}

// A Pipeline holds what sends share for as long as the process runs.
type Pipeline struct {
	Catalogs    catalog.Cache
	JQ          *jq.Runner
	Bodies      Bodies
	Credentials identity.Keeper
	Contracts   drift.Memory
}

// A Trip is one call's use of the Pipeline: who sends, in which session and
// environment. It may carry several requests.
type Trip struct {
	*workspace.Access

	// Session is nil for a person, who needs none.
	Session *store.Session
	Env     *project.Environment
	// Observe, if set, is given the drift of each answer that was held to a contract.
	Observe func([]store.Drift)
	// Divert, if set, is given each run in place of the history. One that got no answer has no Outcome.
	Divert func(*store.Run, *Outcome, shape.Contract)

	pipeline *Pipeline
	journal  journal
	// approved says that a person has allowed this call's card.
	approved bool
}

// Catalogs returns the cache that the trip's requests are looked up in.
func (t *Trip) Catalogs() *catalog.Cache { return &t.pipeline.Catalogs }

// JQ returns what runs its filters.
func (t *Trip) JQ() *jq.Runner { return t.pipeline.JQ }

// Survey returns a Trip that only looks at what could be sent, and so needs no session.
func (p *Pipeline) Survey(access *workspace.Access, env *project.Environment) *Trip {
	return &Trip{Access: access, Env: env, pipeline: p}
}

// Begin settles the session and the environment. A call's own environment wins
// over its session's, and that over the active one.
func (p *Pipeline) Begin(access *workspace.Access, sessionID, environment string) (*Trip, error) {
	trip := &Trip{Access: access, pipeline: p}
	err := access.Store.View(func(tx *store.Tx) (err error) {
		trip.Env = access.ActiveEnvironment(tx)
		if !access.Caller.Person || sessionID != "" {
			trip.Session, err = session.Use(tx, access, sessionID)
		}
		return err
	})
	if err == nil && environment == "" && trip.Session != nil {
		environment = trip.Session.Environment
	}
	if err == nil && environment != "" {
		trip.Env, err = access.Environment(environment)
		err = fault.AtField(err, "environment")
	}
	return trip, err
}
