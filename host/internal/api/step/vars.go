package step

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

const (
	maxVariable  = 1 << 20
	maxVariables = 10_000
)

// Vars are the variables of one run, in the form that workspace.Variables takes.
type Vars map[string]jsontext.Value

// Put sets a variable to data, in which a {{name}} is only text.
func (v Vars) Put(name string, data jsontext.Value) error {
	return v.define(name, template.Escape(data))
}

func (v Vars) define(name string, value jsontext.Value) error {
	switch {
	case len(value) > maxVariable:
		return fault.ArgumentTooLarge.New("the variable %s would have more than 1 MiB", text.Line(name, 80))
	case len(v) >= maxVariables && v[name] == nil:
		return fault.ArgumentTooLarge.New("the run would have more than %d variables", maxVariables)
	}
	v[name] = value
	return nil
}

// Withhold keeps a variable that was to be set, and is not, from falling back on the environment's.
func (v Vars) Withhold(name string) {
	if v[name] == nil {
		v[name] = jsontext.Value(workspace.Withheld)
	}
}

// Withheld reports whether a variable is.
func (v Vars) Withheld(name string) bool { return string(v[name]) == workspace.Withheld }

// Get returns a variable as data, or nil.
func (v Vars) Get(name string) jsontext.Value {
	if v.Withheld(name) {
		return nil
	}
	data, _ := template.JSON(v[name], template.Keep) // it is valid JSON, and Keep does not fail
	return data
}

// Data returns each variable that has a value.
func (v Vars) Data() map[string]jsontext.Value {
	all := make(map[string]jsontext.Value, len(v))
	for name := range v {
		if !v.Withheld(name) {
			all[name] = v.Get(name)
		}
	}
	return all
}

// JSON returns them as one object.
func (v Vars) JSON() jsontext.Value { return object(v.Data()) }

func object(members map[string]jsontext.Value) jsontext.Value {
	encoded, _ := text.Marshal(members) // each is valid JSON
	return encoded
}

// Visible returns what the step's filters have as $vars.
func (s *Step) Visible(vars Vars) jsontext.Value { return s.visible(vars, false) }

// visible returns all that a {{name}} in the step could stand for, with a secret as its placeholder.
// A pre hook gets the run's escaped, since what it copies into the request is expanded afterwards.
func (s *Step) visible(vars Vars, escaped bool) jsontext.Value {
	env, defaults := s.trip.Env, s.Request.Variables.Defaults
	all, lookup := vars.Data(), (&workspace.Variables{Defaults: defaults}).Shown(env)
	for name := range all {
		if escaped {
			all[name] = vars[name]
		}
	}
	for _, name := range append(env.Vars.Names(), defaults.Names()...) {
		if value, err := lookup(name); err == nil && vars[name] == nil {
			all[name] = value
		}
	}
	return object(all)
}
