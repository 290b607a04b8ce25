package chain

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/api/step"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// maxActions bounds a script, which every arrival goes through.
const maxActions = 250

// A flattener goes through a chain as a runner does, but with a mark in place of each value that only an arrival will have.
type flattener struct {
	load.Script

	trip *send.Trip
	cast Cast
}

// A place is a frame, with the flags that stand for a runner's decisions.
type place struct {
	frame

	// entered is set once its chain has begun.
	entered int
	// onStop are set when its list stops, and onFailure by any failure in it.
	onStop, onFailure []int
	// lenders has, for each variable that came from a called chain, that chain's entered.
	lenders map[string]int
	waiting *[]place
}

// Flatten turns a chain into a script for load, with the chains that it calls in line. It sends nothing.
// Its error is an Obstacle where one node is to blame.
func (pl *Plan) Flatten(ctx context.Context, c *Chain, cast Cast) (*load.Script, error) {
	p, err := pl.runnable(ctx, c, nil)
	if err != nil {
		return nil, err
	}
	fl := &flattener{trip: pl.trip, cast: cast}
	top := place{frame: frame{vars: step.Vars{}}, waiting: new([]place)}
	if _, err := fl.enter(top, load.Action{}, p, nil); err != nil {
		return nil, err
	}
	return &fl.Script, fl.unwind(top)
}

// enter adds a chain's nodes behind a gate, and leaves its teardown waiting. It returns the chain's outputs.
func (fl *flattener) enter(outer place, gate load.Action, p *program, inputs send.Members) (*outputs, error) {
	inner := outer
	inner.program, inner.vars, inner.lenders, inner.entered = p, step.Vars{}, map[string]int{}, fl.declare(load.Variable{})
	if gate.Name != "" {
		inner.prefix = gate.Name + "/"
	}
	gate.Makes = []int{inner.entered}
	if err := p.start(fl.trip, inner.vars, inputs, &workspace.Variables{Run: outer.vars, Dynamic: fl.making(&gate)}); err != nil {
		return nil, err
	}
	fl.Actions = append(fl.Actions, gate)
	given := maps.Clone(inner.vars)
	err := fl.list(inner, p.nodes)
	*outer.waiting = append(*outer.waiting, inner)
	return &outputs{vars: fl.merge(outer.vars, given, inner.vars), entered: inner.entered}, err
}

type outputs struct {
	vars    step.Vars
	entered int
}

// merge returns what a called chain hands back. Where it fails to set a variable, the caller's own stays.
func (fl *flattener) merge(own, given, inner step.Vars) step.Vars {
	merged := step.Vars{}
	for _, name := range slices.Sorted(maps.Keys(inner)) {
		switch {
		case own[name] == nil:
			merged[name] = inner[name]
		case !inner.Withheld(name) && string(given[name]) != string(inner[name]):
			merged[name] = mark(fl.declare(load.Variable{Name: name, Otherwise: templates(inner.Get(name), own.Get(name))}))
		}
	}
	return merged
}

func (fl *flattener) unwind(outer place) error {
	for waiting := outer.waiting; len(*waiting) > 0; {
		at := (*waiting)[len(*waiting)-1]
		*waiting, at.teardown, at.onStop, at.onFailure = (*waiting)[:len(*waiting)-1], true, nil, outer.onFailure
		for name := range at.program.sets {
			at.vars.Withhold(name)
		}
		if err := fl.list(at, at.program.teardown); err != nil {
			return err
		}
	}
	return nil
}

func (fl *flattener) list(at place, ops []*op) error {
	stopped := fl.declare(load.Variable{})
	for i, o := range ops {
		action := load.Action{Name: at.prefix + o.ID, Needs: []int{at.entered}, Unless: []int{stopped}, Spoils: at.onFailure, When: condition(o.when, at.vars)}
		if why, fix := o.obstacle(i + 1); why != "" {
			return &Obstacle{action.Name, why, fix}
		}
		if len(fl.Actions) >= maxActions {
			return &Obstacle{action.Name, fmt.Sprintf("it has come to more than %d nodes", maxActions), "Divide it into shorter chains."}
		}
		if o.stops(at.frame) {
			action.Spoils = slices.Concat(at.onFailure, at.onStop, []int{stopped})
		}
		if at.teardown && !fl.guard(at, o, &action) {
			continue
		}
		if err := fl.node(at, o, action); err != nil {
			return err
		}
	}
	return nil
}

// guard has a teardown's node skipped where what it removes was never made. It is false if that is always so.
func (fl *flattener) guard(at place, o *op, action *load.Action) bool {
	for _, name := range o.uses() {
		if (&runner{trip: fl.trip}).neverSet(at.frame, o, name) {
			return false
		}
		for _, hole := range templateOf(at.vars.Get(name)).Holes {
			action.Needs = append(action.Needs, hole.Variable)
		}
		if lender, lent := at.lenders[name]; lent {
			action.Needs = append(action.Needs, lender)
		}
	}
	return true
}

func (fl *flattener) node(at place, o *op, action load.Action) error {
	switch {
	case o.call != nil && o.call.prerun != nil:
		return fl.afterPrerun(at, o.call, action)
	case o.call != nil:
		return fl.request(at, at.vars, o.call, action)
	case o.Kind == KindChain:
		return fl.call(at, o, action)
	}
	action.Assert, action.Pause = condition(o.filter, at.vars), time.Duration(o.Seconds*float64(time.Second))
	fl.Actions = append(fl.Actions, action)
	return nil
}

// call adds a called chain, and takes over its variables.
func (fl *flattener) call(at place, o *op, action load.Action) error {
	for name, fallback := range o.callee.Inputs.All() {
		_, given := o.Inputs.Get(name)
		switch lender, lent := at.lenders[name]; {
		case given || !lent || !at.teardown || string(fallback) == string(at.vars[name]):
		case fallback.Kind() == 'n':
			action.Needs = append(action.Needs, lender)
		default:
			return &Obstacle{action.Name, "its input " + name + " depends on whether another chain has run", "Give it in the node's inputs."}
		}
	}
	inner := at
	inner.onStop = action.Spoils
	out, err := fl.enter(inner, action, o.callee, o.Inputs)
	if err != nil {
		return err
	}
	for name, value := range out.vars {
		if at.vars[name] == nil {
			at.lenders[name] = out.entered
		}
		at.vars[name] = value
	}
	return nil
}

// afterPrerun adds a request between its pre-run chain, any failure of which is the request's, and that chain's teardown.
func (fl *flattener) afterPrerun(at place, c *Call, action load.Action) error {
	failed := fl.declare(load.Variable{})
	at.waiting = new([]place)
	inner := at
	inner.onStop, inner.onFailure = nil, append(slices.Clone(action.Spoils), failed)
	lent, err := fl.enter(inner, action, c.prerun, nil)
	if err != nil {
		return err
	}
	vars := maps.Clone(at.vars)
	for name, value := range lent.vars {
		if c.PrerunIsOwn || vars[name] == nil {
			vars[name] = value
		}
	}
	action.Needs, action.Unless, action.When = []int{lent.entered}, []int{failed}, nil
	if err := fl.request(at, vars, c, action); err != nil {
		return err
	}
	return fl.unwind(at)
}
