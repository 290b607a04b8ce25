package chain

import (
	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/api/step"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

// Needs returns the inputs that have no default, and that neither the environment nor these give.
func (c *Chain) Needs(env *project.Environment, inputs send.Members) (names []string) {
	for name, value := range c.Inputs.All() {
		_, given := inputs.Get(name)
		if _, inEnvironment := env.Vars.Get(name); value.Kind() == 'n' && !given && !inEnvironment {
			names = append(names, name)
		}
	}
	return names
}

// start fills vars with a run's inputs, and then the defaults of those that it still lacks. outer
// has what the given ones may use. Each is expanded once, so a {{$unique}} in it holds for the run.
func (p *program) start(trip *send.Trip, vars step.Vars, given send.Members, outer *workspace.Variables) error {
	put := func(members send.Members, scope *workspace.Variables) error {
		for name, written := range members.All() {
			if vars[name] != nil || written.Kind() == 'n' {
				continue
			}
			value, err := template.JSON(written, scope.Public(trip.Env))
			if err == nil {
				err = vars.Put(name, value)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	if err := put(given, outer); err != nil {
		return err
	}
	for name := range p.Inputs.All() {
		if vars[name] == nil && outer.Run[name] != nil {
			vars[name] = outer.Run[name]
		}
	}
	for name := range outer.Run {
		if _, declared := p.Inputs.Get(name); !declared && step.Vars(outer.Run).Withheld(name) {
			vars.Withhold(name)
		}
	}
	return put(p.Inputs, &workspace.Variables{Run: vars, Later: outer.Later, Dynamic: outer.Dynamic})
}
