package project

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/template"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// isName reports whether s is a letter, digit or underscore, and then up to
// longest-1 of those or of punctuation. As a regular expression this would cost 10 ms at each start.
func isName(s, punctuation string, longest int) bool {
	for i, r := range s {
		if !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_' && (i == 0 || !strings.ContainsRune(punctuation, r)) {
			return false
		}
	}
	return s != "" && utf8.RuneCountInString(s) <= longest
}

// isPlainName is for names that end up in ids, URIs and tool descriptions.
func isPlainName(name string) bool { return isName(name, ".-", 64) }

// IsSenderID reports whether a sender may have this id. A caller's sender and org
// may be written into a config's URL, so neither has a character that could lead it elsewhere.
func IsSenderID(id string) bool { return isName(id, ".@+|-", 200) }

// IsOrgID reports whether an organization may have this id.
func IsOrgID(id string) bool { return isPlainName(id) }

const nameRule = "must be at most 64 letters, digits, dots, dashes and underscores"

// check finds the mistakes that a schema cannot.
func (p *Project) check() error {
	if text.Line(p.Name, len(p.Name)) != p.Name {
		return p.Errorf([]string{"name"}, "must be one line of plain text")
	}
	if p.Agent.ResponseLimit > maxResponseLimit {
		return p.Errorf([]string{"agent", "response_limit"}, "must be at most 256KB")
	}
	defined := map[string]bool{}
	for name, env := range p.Environments.All() {
		if !isPlainName(name) {
			return p.Errorf([]string{"environments", name}, "has a name that %s", nameRule)
		}
		for variable := range env.Vars.All() {
			defined[variable] = true
		}
		if err := p.checkVariables([]string{"environments", name}, env.Vars); err != nil {
			return err
		}
	}
	for _, provider := range p.Providers.All() {
		if err := p.checkProvider(&provider, defined); err != nil {
			return err
		}
	}
	return cmp.Or(p.checkAuth(), p.checkPlugins(), p.checkDatabase(), p.checkServices(), p.checkEgress(), p.checkIssuers(), p.checkPolicy(), p.checkOracle(), p.checkLoad(), p.checkBrowser(), p.checkGoals())
}

func (p *Project) checkProvider(provider *Provider, defined map[string]bool) error {
	at := func(keys ...string) []string { return append([]string{"providers", provider.Name}, keys...) }
	switch url := provider.URL; {
	case !isPlainName(provider.Name):
		return p.Errorf(at(), "has a name that %s", nameRule)
	case provider.Source.Literal != nil && provider.Source.Literal.Kind() != '"':
		return p.Errorf(at("source"), "must be a file, a URL or a secret")
	case url != "" && !strings.HasPrefix(url, "{{") && !strings.Contains(url, "://"):
		return p.Errorf(at("url"), "must start with a scheme, such as http:// or grpc://")
	case url == "" && len(provider.Secrets) > 0:
		return p.Errorf(at("secrets"), "needs the provider to have a url: a secret never goes to a server that only the source names")
	case provider.Settings.TLS.Cert == "" && provider.Settings.TLS.Key != "":
		return p.Errorf(at("settings", "tls", "key"), "needs a cert beside it")
	}
	for i, name := range provider.Secrets {
		if !defined[name] {
			return p.Errorf(at("secrets", strconv.Itoa(i)), "names %q, which no environment defines; they define: %s", text.Line(name, 80), text.List(slices.Sorted(maps.Keys(defined))))
		}
	}
	return cmp.Or(p.checkConfig(at(), provider.Config), p.checkProviderAuth(provider), p.checkPublish(provider))
}

func (p *Project) checkConfig(at []string, config jsontext.Value) error {
	if _, err := MapConfig(config, func(string, Value) (jsontext.Value, error) { return text.Quote(""), nil }); err != nil {
		return p.Errorf(slices.Concat(at, []string{"config"}), "has a mistake: %v", err)
	}
	return nil
}

func (p *Project) checkVariables(at []string, vars schema.Ordered[Value]) error {
	for name := range vars.All() {
		if !slices.Equal(template.Names(template.Placeholder(name)), []string{name}) {
			return p.Errorf(slices.Concat(at, []string{"vars", name}), "must start with a letter, and go on with letters, digits, dots, dashes and underscores")
		}
	}
	return nil
}
