package workspace

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

const maxVariable = 1 << 20

// Withheld is the value of a run's variable that a request was to set, and did not. It hides
// the environment's variable of that name, whose orderId is someone else's order.
const Withheld = "withheld"

// Variables are what a caller's text sees beside the environment's own. The
// manifest's text never sees them, so that no response can move a provider.
type Variables struct {
	// Run has those that a chain or a hook has set. They win over the environment's.
	// Each is expanded where it is used, so data goes in through template.Escape.
	Run map[string]jsontext.Value
	// Defaults stand in for those that the environment lacks.
	Defaults schema.Ordered[jsontext.Value]
	// Later is set while a request is only foreseen. It reports whether a variable gets
	// its value later. Such a one, like a dynamic one, stays its placeholder.
	Later func(name string, defined bool) bool
	// StandIn, if set, is used in place of each such placeholder.
	StandIn jsontext.Value
	// Dynamic, if set, gives each use of a variable such as {{$uuid}} its value.
	Dynamic func(name string) jsontext.Value

	// Guessed says that a placeholder stood in for a value, and Local that a value was not the environment's.
	Guessed, Local bool
	// read has each name that was looked up, with what Run had for it.
	read map[string]jsontext.Value
}

// StillHold reports whether text that was filled in with v would come out the same with other run variables.
func (v *Variables) StillHold(run map[string]jsontext.Value) bool {
	for name, value := range v.read {
		if !slices.Equal(value, run[name]) {
			return false
		}
	}
	return !v.Guessed
}

// find takes a nil v, for the manifest's own text.
func (v *Variables) find(env *project.Environment, name string) (project.Value, bool) {
	value, defined := env.Vars.Get(name)
	if v == nil {
		return value, defined
	}
	if v.read == nil {
		v.read = map[string]jsontext.Value{}
	}
	local := v.Run[name]
	if v.read[name] = local; local == nil && !defined {
		local, _ = v.Defaults.Get(name)
	}
	fresh, dynamic := template.Dynamic(name)
	switch {
	case v.Later != nil && (dynamic || v.Later(name, defined || local != nil)):
		if v.Guessed = true; v.StandIn != nil {
			return project.Value{Literal: v.StandIn}, true
		}
		return project.Value{Literal: template.Escape(text.Quote(template.Placeholder(name)))}, true
	case dynamic && v.Dynamic != nil:
		return project.Value{Literal: v.Dynamic(name)}, true
	case dynamic && env.Replay != nil:
		return project.Value{Literal: env.Replay(name, fresh)}, true
	case dynamic:
		return project.Value{Literal: fresh}, true
	case string(local) == Withheld:
		return project.Value{}, false
	case local != nil:
		v.Local = true
		return project.Value{Literal: local}, true
	}
	return value, defined
}

func (v *Variables) undefined(env *project.Environment, name string) error {
	if v != nil && string(v.Run[name]) == Withheld {
		return fault.UndefinedVariable.New("{{%s}} has no value, since the request that sets it did not succeed", name).Then("Mend that request.")
	}
	failure := fault.UndefinedVariable.New("{{%s}} is not defined in the environment %s, which has: %s", text.Line(name, 80), env.Name, text.List(env.Vars.Names()))
	if v != nil && len(v.Run) > 0 {
		failure.Detail += "; this run has set: " + text.List(slices.Sorted(maps.Keys(v.Run)))
	}
	if strings.HasPrefix(name, "$") {
		return failure.Then("A request may use {{$uuid}}, {{$unique}}, {{$timestamp}}, {{$isoTimestamp}} and {{$randomInt}}.")
	}
	if env.Stage != nil && template.IsName(name) {
		return failure.Then("The rehearsal takes no secret from another environment. Give it a value of its own, plain or as in `%s`.", RehearsalYAML(name, "vars", name))
	}
	return failure
}

// lookup returns a Lookup over an environment. A literal may use other
// variables; readSecret decides what a secret stands for.
func (v *Variables) lookup(env *project.Environment, readSecret func(name string, refs []secret.Ref) (string, error)) template.Lookup {
	known := map[string]jsontext.Value{} // nil while a variable is being expanded
	var lookup template.Lookup
	lookup = func(name string) (jsontext.Value, error) {
		value, defined := v.find(env, name)
		switch result, seen := known[name]; {
		case !defined:
			return nil, v.undefined(env, name)
		case value.IsSecret():
			plain, err := readSecret(name, value.Secret)
			return text.Quote(plain), err
		case seen && result == nil:
			return nil, fault.UndefinedVariable.New("{{%s}} refers to itself in the environment %s", name, env.Name).Then("Break the circle where it is defined.")
		case seen && name[0] != '$':
			return result, nil
		}
		known[name] = nil
		result, err := template.JSON(value.Literal, lookup)
		if err == nil && len(result) > maxVariable {
			err = fault.ArgumentTooLarge.New("{{%s}} expands to more than 1 MiB", name)
		}
		if known[name] = result; err != nil {
			delete(known, name)
		}
		return result, err
	}
	return lookup
}

// variables is the Lookup over an environment alone.
func variables(env *project.Environment, readSecret func(name string, refs []secret.Ref) (string, error)) template.Lookup {
	return (*Variables)(nil).lookup(env, readSecret)
}

// Shown returns a Lookup that reads no secret: one stays its placeholder.
func (v *Variables) Shown(env *project.Environment) template.Lookup {
	return v.lookup(env, func(name string, _ []secret.Ref) (string, error) { return template.Placeholder(name), nil })
}

// Public returns a Lookup for a value that jq or an agent will see, and so refuses a secret.
func (v *Variables) Public(env *project.Environment) template.Lookup {
	return v.lookup(env, func(name string, _ []secret.Ref) (string, error) {
		return "", fault.SecretForbidden.New("{{%s}} is a secret, which only a request's own values may use", name).Then("Write {{%s}} in the request that needs it.", name)
	})
}

// Display expands text for an agent to read. Secrets stay placeholders.
func (v *Variables) Display(env *project.Environment, s string) string {
	return expandLeniently(s, v.Shown(env))
}

// Display is that for the manifest's text.
func Display(env *project.Environment, s string) string { return (*Variables)(nil).Display(env, s) }
