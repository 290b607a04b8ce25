package traffic

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/api/chain"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// longestWait bounds the pauses of one arrival, which a run outlasts its duration by.
const longestWait = 30 * time.Second

// Scenarios compiles each chain of load.scenarios into a journey. They arrive equally often.
func (s *Subject) Scenarios(ctx context.Context, seed int64) (*Plan, error) {
	if s.Access.Load == nil || len(s.Access.Load.Scenarios) == 0 {
		return nil, fault.NoLoad.New("the manifest has no load.scenarios").Then("List the chains to run there, and their routes in load.safe_routes.")
	}
	c, err := s.Compiler(ctx, seed)
	if err != nil {
		return nil, err
	}
	rate, err := c.productionRate(ctx)
	if err != nil {
		return nil, err
	}
	plan, requests, share := &Plan{}, 0, 1/float64(len(c.load.Scenarios))
	for _, name := range c.load.Scenarios {
		journey, err := c.scenario(ctx, name, rate)
		if err == nil {
			journey.Weight, requests = share, requests+len(journey.Steps)
			plan.Journeys = append(plan.Journeys, *journey)
			continue
		}
		into := &plan.Unsendable
		if unsafe, ok := errors.AsType[*unsafeStep](err); ok {
			into, err = &plan.Unsafe, &Obstacle{unsafe.Error(), "Add it there, if it is safe to send again and again."}
		} else if obstacle, ok := errors.AsType[*chain.Obstacle](err); ok {
			err = &Obstacle{obstacle.Error(), obstacle.Fix}
		}
		omission, err := Omit(ctx, text.Line(name, 100), err)
		if err != nil {
			return nil, err
		}
		omission.Share, omission.Why = share, text.Line(s.Access.Host.Redactor.String(omission.Why), 500)
		*into = append(*into, omission)
	}
	if plan.Targets = c.Targets; requests > 0 {
		plan.Rate = rate * float64(len(plan.Journeys)) / float64(requests)
	}
	return plan, nil
}

// productionRate is in requests a second.
func (c *Compiler) productionRate(ctx context.Context) (float64, error) {
	if c.load.Rate > 0 {
		return c.load.Rate, nil
	}
	if c.load.Traffic == "" {
		return 0, fault.NoLoad.New("load.scenarios has no rate to run at").Then("Set load.rate to production's requests a second.")
	}
	learned := &Plan{}
	_, err := c.parts(ctx, learned)
	return learned.Rate, err
}

// An unsafeStep is the error for a node whose route is not among the safe ones.
type unsafeStep struct{ node, route string }

func (u *unsafeStep) Error() string {
	return fmt.Sprintf("load.safe_routes does not name %s, which the node %s sends", u.route, u.node)
}

func (c *Compiler) scenario(ctx context.Context, name string, rate float64) (*load.Journey, error) {
	planner := chain.NewPlan(c.Trip)
	found, err := planner.Files().Find(name)
	if err != nil {
		return nil, inOwnWords(err)
	}
	journey := &load.Journey{Name: text.Line(found.Name, 100)}
	journey.Script, err = planner.Flatten(ctx, found, func(d *chain.Draft) (*load.Send, error) {
		send, err := c.addStep(ctx, journey, d)
		if _, unsafe := errors.AsType[*unsafeStep](err); err == nil || unsafe {
			return send, err
		}
		omission, err := Omit(ctx, "", err)
		if err != nil {
			return nil, err
		}
		return nil, &chain.Obstacle{Node: d.Node, Why: omission.Why, Fix: omission.Fix}
	})
	if err != nil {
		return nil, inOwnWords(err)
	}
	return journey, c.checkPace(journey, rate)
}

// inOwnWords keeps the words of an error that quotes only the project's files.
func inOwnWords(err error) error {
	if !fault.InvalidChain.Is(err) && !fault.UnknownSaved.Is(err) && !fault.BadSaved.Is(err) {
		return err
	}
	return &Obstacle{strings.ReplaceAll(fault.From(err).Detail, "\n", " "), "Mend the chain, or load.scenarios. An input of a scenario needs a default."}
}

// Waits returns how long one arrival at a scenario pauses in all.
func Waits(script *load.Script) (all time.Duration) {
	for _, action := range script.Actions {
		all += action.Pause
	}
	return all
}

// checkPace refuses waits that would fill the generator's places, for which the application would be blamed.
func (c *Compiler) checkPace(journey *load.Journey, rate float64) error {
	waits := Waits(journey.Script)
	switch waiting := rate * c.load.Scale / float64(len(journey.Steps)) * waits.Seconds(); {
	case len(journey.Steps) == 0:
		return &Obstacle{"it sends no request", "Take it out of load.scenarios."}
	case waits > longestWait:
		return &Obstacle{fmt.Sprintf("it waits for more than %s in all", longestWait), "Shorten its waits."}
	case waiting > float64(c.load.Concurrency)/2:
		return &Obstacle{
			fmt.Sprintf("at this rate %.0f arrivals would be in its waits at once, which is more than half of load.concurrency", waiting),
			"Shorten its waits, or raise load.concurrency.",
		}
	}
	return nil
}

func (c *Compiler) addStep(ctx context.Context, journey *load.Journey, d *chain.Draft) (*load.Send, error) {
	m, err := c.mould(ctx, d)
	if err != nil {
		return nil, err
	}
	route := project.Route{Method: m.request.Method, Path: m.template(d)}
	own := c.fold(route, false).entry
	name := route.String()
	if own != nil {
		name = own.method + " " + own.path
	}
	if name = text.Line(c.Trip.Host.Redactor.String(name), 200); !c.IsSafe(route.Method, route.Path) {
		return nil, &unsafeStep{d.Node, name}
	}
	m.send.Step, m.send.Neighbours = len(journey.Steps), c.neighbours(route, own)
	journey.Steps = append(journey.Steps, load.Step{Route: name, Target: m.target, Requests: []load.Request{m.request}, Statuses: d.Statuses()})
	return &m.send, nil
}

// neighbours returns the other endpoints that some value would take a route to, as "export" takes /orders/{id} to /orders/export.
func (c *Compiler) neighbours(route project.Route, own *entry) (templates []string) {
	segments := project.Segments(route.Path)
	for _, s := range c.specs {
		for _, e := range s.entries {
			if e == own || e.method != route.Method || len(e.segments) != len(segments) {
				continue
			}
			led := slices.Clone(segments)
			for i, segment := range segments {
				if project.Capture(segment, e.segments[i]) != nil {
					led[i] = e.segments[i]
				}
			}
			if fit(e.segments, led) != "" && c.fold(project.Route{Method: route.Method, Path: "/" + strings.Join(led, "/")}, false).entry == e {
				templates = append(templates, e.path)
			}
		}
	}
	return templates
}
