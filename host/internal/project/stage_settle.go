package project

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

type variables = schema.Ordered[Value]

// settleStage makes the rehearsal environment. It comes last, so that it is active only where it is alone or was chosen.
func (m *Manifest) settleStage() {
	if len(m.Services) == 0 {
		return
	}
	env, declared := m.Environments.Get(RehearsalEnvironment)
	others := slices.DeleteFunc(m.Environments, func(e schema.Entry[Environment]) bool { return e.Name == RehearsalEnvironment })
	s := &Stage{ports: map[string]int{}, urls: map[string]string{}, moved: map[string]int{}}
	s.secrets.addVars(Secret{}, env.Vars)
	s.secrets.addAuth(Secret{}, env.AuthOverrides)
	for name, service := range m.Services.All() {
		if service.Port > 0 {
			s.ports[name] = service.Port
		}
	}

	var inherited variables
	if len(others) > 0 {
		inherited = slices.DeleteFunc(slices.Clone(others[0].Value.Vars), func(v schema.Entry[Value]) bool { return v.Value.IsSecret() })
	}
	m.assignServices(s, slices.Concat(inherited, env.Vars))
	env.Vars = m.stageVariables(s, env.Vars, inherited)
	env.Stage, env.Approval = s, cmp.Or(env.Approval, ApprovalNever)

	standsAlone := func(p schema.Entry[Provider]) bool {
		return p.Value.Service == "" || p.Value.URL != "" && leadingVariable(p.Value.URL) == ""
	}
	if len(others) == 0 && !declared && slices.ContainsFunc(m.Providers, standsAlone) {
		others = others.With(DefaultEnvironment, Environment{})
	}
	m.Environments = others.With(RehearsalEnvironment, env)
}

// expand fills in literal variables, as far as a URL could need.
func expand(s string, vars variables) string {
	const deepest, longest = 5, 2000
	for range deepest {
		s, _ = template.Text(s, func(name string) (jsontext.Value, error) { // this lookup does not fail
			if value, ok := vars.Get(name); ok && !value.IsSecret() && len(s)+len(value.Literal) < longest {
				return value.Literal, nil
			}
			return template.Keep(name)
		})
	}
	return s
}

func leadingVariable(address string) string {
	if names := template.Names(address); len(names) > 0 && strings.HasPrefix(address, "{{") {
		return names[0]
	}
	return ""
}

// assignServices gives each provider its service, where that is not in doubt.
func (m *Manifest) assignServices(s *Stage, vars variables) {
	servers, answering := map[*Provider]string{}, map[string]string{}
	for i := range m.Providers {
		p := &m.Providers[i].Value
		address := expand(p.URL, vars)
		_, host, _ := splitURL(address)
		if p.URL == "" && p.Service == "" && gjson.GetBytes(p.Config, "command").Exists() {
			continue // a program of its own, and no server
		}
		server := cmp.Or(host, leadingVariable(address), "the server of "+m.Providers[i].Name)
		p.Service = cmp.Or(p.Service, s.ServiceAt(address))
		servers[p], answering[server] = server, cmp.Or(answering[server], p.Service)
	}
	webs := slices.DeleteFunc(slices.Clone(m.Services), func(e schema.Entry[Service]) bool { return e.Value.Kind != runtime.Web })
	for p, server := range servers {
		if p.Service = cmp.Or(p.Service, answering[server]); p.Service == "" && len(answering) == 1 && len(webs) == 1 {
			p.Service = webs[0].Name
		}
	}
	for _, p := range slices.Backward(m.Providers) {
		if _, host, _ := splitURL(expand(p.Value.URL, vars)); host != "" && p.Value.Service != "" {
			s.moved[host] = s.ports[p.Value.Service]
		}
	}
}

// stageVariables returns the environment's own, and then those that it inherits, with each provider's server moved to its service.
func (m *Manifest) stageVariables(s *Stage, own, inherited variables) variables {
	vars := slices.Clone(own)
	define := func(name string, value jsontext.Value) {
		if _, defined := vars.Get(name); !defined && name != "" {
			vars = vars.With(name, Value{Literal: value})
		}
	}
	for name, value := range inherited.All() {
		moved := s.Move(value.Text())
		if port := s.moved[strings.ToLower(moved)]; port > 0 {
			moved = "localhost:" + strconv.Itoa(port)
		}
		if moved != value.Text() && value.Literal.Kind() == '"' {
			value.Literal = text.Quote(moved)
		}
		define(name, value.Literal)
	}

	base, baseIsTaken := "", false
	for name, p := range m.Providers.All() {
		address := expand(p.URL, vars)
		if baseIsTaken = baseIsTaken || slices.Contains(template.Names(p.URL), BaseVariable); p.Service == "" {
			continue
		}
		if variable := leadingVariable(address); variable != "" {
			define(variable, text.Quote(s.At(p.Service, "")))
			_, address, _ = strings.Cut(address, "}}")
		}
		s.urls[name] = s.At(p.Service, address)
		if len(m.Providers) == 1 {
			base = s.urls[name]
		}
	}
	if _, isOwn := own.Get(BaseVariable); !isOwn && !baseIsTaken && m.FirstWeb() != "" {
		if value, isInherited := vars.Get(BaseVariable); isInherited {
			base = expand(value.Text(), vars)
		}
		vars = vars.With(BaseVariable, Value{Literal: text.Quote(s.At(cmp.Or(s.ServiceAt(base), m.FirstWeb()), base))})
	}
	return vars
}
