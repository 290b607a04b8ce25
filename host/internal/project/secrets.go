package project

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
)

// A Secret is one secret that the manifest declares.
type Secret struct {
	// Where is its dotted path in the manifest.
	Where string
	// Name is the placeholder that stands for it.
	Name string
	// Environment is empty for a secret that belongs to none.
	Environment string
	// OfAuth marks one that is written under an auth provider.
	OfAuth bool
	// OfDatabase marks one that only making a golden needs.
	OfDatabase bool
	// OfServices marks one that only starting an environment needs.
	OfServices bool
	Refs       []secret.Ref
}

// Secrets returns every secret in the manifest.
func (p *Project) Secrets() []Secret {
	var found secrets
	for name, env := range p.Environments.All() {
		in := Secret{Environment: name}.below("environments", name)
		found.addVars(in, env.Vars)
		found.addAuth(in, env.AuthOverrides)
	}
	for name, provider := range p.Providers.All() {
		in := Secret{}.below("providers", name)
		found.add(in.below("source"), provider.Source)
		found.addConfig(in, provider.Config)
	}
	found.addAuth(Secret{}, p.Auth)
	if in := (Secret{OfDatabase: true}); p.Database != nil {
		found.add(in.below("database.source"), p.Database.Source)
		found.add(in.below("masking.key"), p.Masking.Key)
	}
	in := Secret{OfServices: true}
	for name, service := range p.Services.All() {
		for variable, value := range service.Env.All() {
			found.add(in.below("services", name, "env", variable), value)
		}
	}
	for _, rule := range p.Egress.Rules {
		found.add(in.below("egress", "rules", rule.Host, "credential"), rule.Credential)
	}
	return found
}

// PrivateFiles returns the paths of those that hold a secret or production's rows. They need not exist.
func (p *Project) PrivateFiles() []string {
	paths := slices.Clone(p.AlsoPrivate)
	for _, written := range p.Runtime.Hide {
		paths = append(paths, p.Path(written))
	}
	if p.Database != nil && p.Database.Dump != "" {
		paths = append(paths, p.Path(p.Database.Dump))
	}
	for _, declared := range p.Secrets() {
		for _, ref := range declared.Refs {
			if ref.Path != "" {
				paths = append(paths, p.Path(ref.Path))
			}
		}
	}
	return paths
}

// below returns the Secret that would be at these keys.
func (s Secret) below(keys ...string) Secret {
	s.Where, s.Name = strings.TrimPrefix(s.Where+"."+strings.Join(keys, "."), "."), keys[len(keys)-1]
	return s
}

type secrets []Secret

func (s *secrets) add(at Secret, value Value) {
	if at.Refs = value.Secret; value.IsSecret() {
		*s = append(*s, at)
	}
}

func (s *secrets) addVars(in Secret, vars schema.Ordered[Value]) {
	for name, value := range vars.All() {
		s.add(in.below("vars", name), value)
	}
}

func (s *secrets) addConfig(in Secret, config jsontext.Value) {
	_, _ = MapConfig(config, func(path string, value Value) (jsontext.Value, error) { // checked when the manifest was read
		s.add(in.below("config").below(strings.Split(path, ".")...), value)
		return nil, nil
	})
}

func (s *secrets) addAuth(in Secret, block schema.Ordered[Auth]) {
	in.OfAuth = true
	for name, auth := range block.All() {
		s.addConfig(in.below("auth", name), auth.Config)
		for id, sender := range auth.Senders.All() {
			s.addVars(in.below("auth", name, "senders", id), sender.Vars)
		}
	}
}
