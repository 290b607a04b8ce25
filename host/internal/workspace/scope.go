package workspace

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/plugin"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// expandLeniently leaves a variable that it cannot fill in as its placeholder.
func expandLeniently(s string, lookup template.Lookup) string {
	expanded, _ := template.Text(s, func(name string) (jsontext.Value, error) {
		if value, err := lookup(name); err == nil {
			return value, nil
		}
		return template.Keep(name)
	})
	return expanded
}

// Peek expands the manifest's text as far as it can without running anything.
// The result may hold a secret: it is for comparing, not for showing or sending.
func (w *Workspace) Peek(env *project.Environment, s string) string {
	return expandLeniently(s, variables(env, w.Resolver.Peek))
}

// PeekValue is Peek for a value that may be a secret. One that is absent is "".
func (w *Workspace) PeekValue(env *project.Environment, value project.Value) string {
	if value.IsSecret() {
		plain, _ := w.Resolver.Peek("secret", value.Secret)
		return plain
	}
	return w.Peek(env, value.Text())
}

// A Scope fills in variables for one request, and notes the secrets that went into it.
type Scope struct {
	*Access

	Env *project.Environment
	// Names and Values are the secrets used so far.
	Names, Values []string
}

// Scope returns an empty Scope over an environment.
func (a *Access) Scope(env *project.Environment) *Scope { return &Scope{Access: a, Env: env} }

// Permit refuses, in the rehearsal environment, a secret that is not its own.
func (s *Scope) Permit(name string, refs []secret.Ref) error { return permit(s.Env, name, refs) }

func permit(env *project.Environment, name string, refs []secret.Ref) error {
	if env.Stage != nil && len(refs) > 0 && !env.Stage.Names(refs) {
		return foreign(name)
	}
	return nil
}

func (s *Scope) use(ctx context.Context, name string, refs []secret.Ref) (string, error) {
	if err := s.Permit(name, refs); err != nil {
		return "", err
	}
	return s.read(ctx, name, refs)
}

func (s *Scope) read(ctx context.Context, name string, refs []secret.Ref) (string, error) {
	value, err := s.Secret(ctx, name, refs)
	if err == nil && !slices.Contains(s.Values, value) {
		s.Values = append(s.Values, value)
	}
	if err == nil {
		s.Names = append(s.Names, name)
	}
	return value, err
}

// Own is the Lookup for the manifest's own text, which may use any secret.
func (s *Scope) Own(ctx context.Context) template.Lookup {
	return variables(s.Env, func(name string, refs []secret.Ref) (string, error) { return s.use(ctx, name, refs) })
}

// Limited is the Lookup for a caller's text. permit refuses a secret before it is read.
func (s *Scope) Limited(ctx context.Context, vars *Variables, permit func(name string) error) template.Lookup {
	return vars.lookup(s.Env, func(name string, refs []secret.Ref) (string, error) {
		if err := permit(name); err != nil {
			return "", err
		}
		return s.use(ctx, name, refs)
	})
}

// Value returns one of the manifest's values as JSON. A secret that is the value itself may be any: it is not for a request.
func (s *Scope) Value(ctx context.Context, name string, value project.Value) (jsontext.Value, error) {
	if value.IsSecret() {
		plain, err := s.read(ctx, name, value.Secret)
		return text.Quote(plain), err
	}
	return template.JSON(value.Literal, s.Own(ctx))
}

// Config returns the `config:` of the block at a path, as its plugin gets it.
func (s *Scope) Config(ctx context.Context, at []string, offer plugin.Offer, config jsontext.Value) (jsontext.Value, error) {
	filled, err := s.Fill(ctx, config)
	if filled == nil || err != nil {
		return nil, err
	}
	return s.Conform(at, offer, filled)
}

// Fill puts the variables and secrets into a `config:`.
func (s *Scope) Fill(ctx context.Context, config jsontext.Value) (jsontext.Value, error) {
	return project.MapConfig(config, func(path string, value project.Value) (jsontext.Value, error) {
		if err := s.Permit(path, value.Secret); err != nil {
			return nil, err
		}
		return s.Value(ctx, path, value)
	})
}

// Lacks is Fill for a manifest that may not be accepted. It runs nothing, takes a
// keychain or a command to have its value, and reports only what is missing.
func (w *Workspace) Lacks(env *project.Environment, config jsontext.Value) error {
	peek := func(name string, refs []secret.Ref) (string, error) {
		if err := permit(env, name, refs); err != nil {
			return "", err
		}
		value, err := w.Resolver.Peek(name, refs)
		if err != nil && !slices.ContainsFunc(refs, func(ref secret.Ref) bool { return !ref.Passive() }) {
			return "", fault.SecretMissing.New("the secret %q has no value", name)
		}
		return value, nil
	}
	_, err := project.MapConfig(config, func(path string, value project.Value) (jsontext.Value, error) {
		if value.IsSecret() {
			_, err := peek(path, value.Secret)
			return nil, err
		}
		return template.JSON(value.Literal, variables(env, peek))
	})
	return err
}
