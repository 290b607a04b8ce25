package traffic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
	"github.com/greenroom-dev/greenroom/host/internal/api/identity"
	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/api/step"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/sample"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/stage"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// A Compiler makes requests for one Subject, and sends none. It is for one goroutine.
type Compiler struct {
	// Trip is in the Subject's rehearsal environment.
	Trip *send.Trip
	// Targets are those of the requests that Wire has returned.
	Targets []load.Target

	subject *Subject
	load    *project.LoadTest
	steps   *step.Source
	batch   *send.Batch
	lasting time.Duration
	seed    int64

	specs []*spec
	// sampler is nil until a value is needed, and where there is no database.
	sampler *sample.Sampler
}

// Compiler reads the providers' catalogues. The seed settles which of the branch's rows it uses.
func (s *Subject) Compiler(ctx context.Context, seed int64) (*Compiler, error) {
	trip, err := s.Pipeline.Rehearse(s.Access, stage.Of(s.Access, s.Env))
	if err != nil {
		return nil, err
	}
	c := &Compiler{Trip: trip, subject: s, load: cmp.Or(s.Access.Load, project.DefaultLoad()), steps: step.NewSource(trip), seed: seed}
	c.lasting = cmp.Or(s.Duration, time.Duration(c.load.Duration))
	c.batch = trip.Batch(c.lasting + time.Duration(c.load.Timeout))
	return c, c.readSpecs(ctx)
}

// An Obstacle is the error for what cannot be sent as load. Its fields are an Omission's.
type Obstacle struct{ Why, Fix string }

func (o *Obstacle) Error() string { return o.Why }

// Omit returns the Omission for an error in compiling one route, or else the error, where that ends the whole call.
func Omit(ctx context.Context, name string, err error) (Omission, error) {
	if obstacle, ok := errors.AsType[*Obstacle](err); ok {
		return Omission{Name: name, Why: obstacle.Why, Fix: obstacle.Fix}, nil
	}
	if ctx.Err() != nil || identity.Halts(err) {
		return Omission{}, err
	}
	failure := fault.From(send.VeilError(err))
	return Omission{Name: name, Why: text.Line(failure.Detail, 300), Fix: text.Line(failure.Next, 300)}, nil
}

var errStreams = &Obstacle{"it streams or is not plain HTTP, so it has no one answer to time", "Try it in a chain instead."}

// Wire takes a request along the road of every send, as far as the wire, and returns its place among the
// Targets too. Whether it may be sent is for IsSafe to say.
func (c *Compiler) Wire(ctx context.Context, request send.Request) (_ load.Request, target int, err error) {
	prepared, err := c.Trip.Prepare(ctx, request)
	if err != nil {
		return load.Request{}, 0, err
	}
	return c.WirePrepared(ctx, prepared)
}

// WirePrepared is Wire for a request that c.Trip has prepared.
func (c *Compiler) WirePrepared(ctx context.Context, prepared *send.Prepared) (out load.Request, target int, err error) {
	if !prepared.IsPlainHTTP() {
		return out, 0, errStreams
	}
	wire, expires, err := c.batch.Wire(ctx, prepared)
	if err != nil {
		return out, 0, err
	}
	if !expires.IsZero() {
		return out, 0, &Obstacle{
			fmt.Sprintf("a new credential from %s would expire before a run of %s has ended", prepared.As().Provider, c.lasting),
			"Have it last longer in the rehearsal, or shorten load.duration.",
		}
	}
	if prepared.Writes && (wire.Method == http.MethodGet || wire.Method == http.MethodHead) {
		return out, 0, &Obstacle{"it asks the server to take it for another method", "Write the route with the method that is meant."}
	}
	address, err := url.Parse(wire.URL)
	if err != nil || address.Scheme != "http" {
		return out, 0, errStreams
	}
	out = load.Request{Method: wire.Method, Path: address.RequestURI(), Body: wire.Body, Headers: []load.Header{{Name: "Host", Value: address.Host}}}
	for _, header := range wire.Headers {
		if strings.EqualFold(header.Name, "Host") {
			out.Headers[0].Value = header.Value
		} else {
			out.Headers = append(out.Headers, load.Header(header))
		}
	}
	target, err = c.target(c.Trip.Env.Stage.ServiceAt(wire.URL))
	return out, target, err
}

func (c *Compiler) target(service string) (int, error) {
	status, err := c.subject.Env.Service(service)
	if err != nil {
		return 0, err
	}
	target := load.Target{Address: status.Address, Direct: status.Direct}
	if !slices.Contains(c.Targets, target) {
		c.Targets = append(c.Targets, target)
	}
	return slices.Index(c.Targets, target), nil
}

// Requests returns some that are alike but for their values and senders, for a route such as "GET /orders/{id}".
func (c *Compiler) Requests(ctx context.Context, route project.Route) ([]send.Request, error) {
	return c.variants(ctx, c.place(route))
}

// EndpointRequests is Requests for an endpoint. Each one's Overrides has values that exist in the branch.
func (c *Compiler) EndpointRequests(ctx context.Context, found *catalog.Found) ([]send.Request, error) {
	for _, s := range c.specs {
		if s.Declared.Name == found.Declared.Name && s.Catalog != nil {
			e := s.entry(found.Endpoint)
			at := placed{Route: project.Route{Method: e.method, Path: e.path}, spec: s}
			if s.Catalog.Has(e.method + " " + found.Endpoint.Path) {
				at.entry = e
			} else {
				at.former = found
			}
			return c.variants(ctx, at)
		}
	}
	return nil, errStreams
}
