package project

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// An Issuer is a mocked identity provider, as it stands in for one auth provider.
type Issuer struct {
	*OIDC
	Host string
}

// Place returns that of its rule among some, or -1. Those that are enforced may be another revision's.
func (i *Issuer) Place(egress Egress) int {
	return slices.IndexFunc(egress.Rules, func(rule EgressRule) bool {
		return rule.Host == i.Host && rule.Mock != nil && rule.Mock.OIDC != nil && rule.Mock.OIDC.Issuer == i.Issuer
	})
}

// settleIssuers goes by a rule's own word, then by the hosts that configs name, and then takes what nothing else would serve.
func (m *Manifest) settleIssuers() {
	env := &m.Environments[len(m.Environments)-1].Value
	if env.Stage == nil {
		return
	}
	serves := map[int]bool{}
	for pass, fits := range []func(*EgressRule, *Auth) bool{
		func(rule *EgressRule, auth *Auth) bool { return slices.Contains(rule.Mock.OIDC.Auth, auth.Name) },
		func(rule *EgressRule, auth *Auth) bool { return m.namesHost(auth, rule) },
		func(_ *EgressRule, auth *Auth) bool { return !slices.Contains(env.AuthOverrides.Names(), auth.Name) },
	} {
		for place, rule := range m.Egress.Rules {
			if rule.Mock == nil || rule.Mock.OIDC == nil || serves[place] || pass > 0 && len(rule.Mock.OIDC.Auth) > 0 {
				continue
			}
			for i := range env.Auth {
				if auth := &env.Auth[i].Value; auth.Issuer == nil && fits(&rule, auth) {
					auth.Issuer, serves[place] = &Issuer{rule.Mock.OIDC, rule.Host}, true
				}
			}
		}
	}
}

// namesHost reports whether a config has a rule's host, as a URL or a bare domain, in any environment.
func (m *Manifest) namesHost(auth *Auth, rule *EgressRule) (named bool) {
	_, _ = MapConfig(auth.Config, func(_ string, value Value) (jsontext.Value, error) { // checkAuth reports a mistake
		for _, env := range m.Environments.All() {
			written := expand(value.Text(), env.Vars)
			_, host, _ := splitURL(written)
			host, _, _ = strings.Cut(cmp.Or(host, strings.ToLower(strings.TrimSuffix(written, "/"))), ":")
			fits, _ := path.Match(rule.Host, host) // a host's pattern has no bracket
			named = named || fits && strings.Contains(host, ".")
		}
		return nil, nil
	})
	return named
}

func (p *Project) checkIssuers() error {
	for i, rule := range p.Egress.Rules {
		if rule.Mock == nil || rule.Mock.OIDC == nil {
			continue
		}
		at, oidc := []string{"egress", "rules", strconv.Itoa(i), "mock", "oidc"}, rule.Mock.OIDC
		for _, name := range oidc.Auth {
			if _, known := p.Auth.Get(name); !known {
				return p.Errorf(append(at, "auth"), "names %q, which is not under auth; that has: %s", text.Line(name, 80), text.List(p.Auth.Names()))
			}
		}
		if p.Database == nil && (oidc.SQL != "" || slices.ContainsFunc(oidc.Senders, func(s schema.Entry[Claims]) bool { return s.Value.SQL != "" })) {
			return p.Errorf(at, "has sql, which needs a database block to run on")
		}
	}
	return nil
}
