package workspace

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/plugin"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

const longestShownScript = 32 << 10

// Terms returns what accepting the manifest means now: its text, its plugins' pins,
// where it sends requests and logins, and the checkout's files that its commands and
// auth providers name. An agent could change any of them. Working them out runs no command.
func (w *Workspace) Terms() approval.Terms {
	terms := w.commonTerms()
	for _, env := range w.Environments.All() {
		for _, declared := range env.Auth.All() {
			for id, sender := range declared.Senders.All() {
				maps.Copy(terms, w.AuthTerms(SenderEnvironment(&env, &declared, id, sender.Org), &declared))
			}
			if len(declared.Senders) == 0 {
				maps.Copy(terms, w.AuthTerms(SenderEnvironment(&env, &declared, project.SoleSender, ""), &declared))
			}
		}
	}
	return terms
}

// commonTerms are those that every use of the manifest rests on.
func (w *Workspace) commonTerms() approval.Terms {
	terms := approval.Terms{project.FileName: tidy(w.Text)}
	maps.Copy(terms, w.further)
	if len(w.lock) > 0 {
		terms[plugin.LockFile] = tidy(w.lock)
	}
	for _, env := range w.Environments.All() {
		for _, provider := range w.Providers.All() {
			w.addFiles(terms, w.Commands(&env, &provider)...)
			for _, value := range w.peekConfig(&env, provider.Config) {
				w.addServer(terms, provider.Name+" in "+env.Name, value)
			}
			if env.Stage != nil {
				w.addServer(terms, provider.Name+" in "+env.Name, configValue{key: "source", plain: w.PeekValue(&env, env.Source(&provider))})
				continue // its requests reach only the services
			}
			for role, value := range map[string]string{
				"origin": w.Peek(&env, provider.URL), "gateway": w.Peek(&env, provider.Settings.Gateway.URL),
				"proxy": w.Peek(&env, provider.Settings.Proxy), "source": w.PeekValue(&env, provider.Source),
			} {
				if origin := w.shownOrigin(value); origin != "" {
					terms[role+" of "+provider.Name+" in "+env.Name] = origin
				}
			}
		}
	}
	for _, declared := range w.secrets {
		for _, ref := range declared.Refs {
			if ref.Scheme == secret.Command {
				w.addFiles(terms, secret.Words(ref.Name)...)
			}
		}
	}
	return terms
}

func tidy(file []byte) string {
	return strings.TrimSpace(strings.ReplaceAll(string(file), "\r\n", "\n")) + "\n"
}

// AuthTerms are those that one sender's credential rests on: each origin and each
// of the checkout's files that the config names, whatever its kind calls them.
// env is the sender's.
func (w *Workspace) AuthTerms(env *project.Environment, declared *project.Auth) approval.Terms {
	terms, values := approval.Terms{}, w.peekConfig(env, declared.Config)
	if declared.Settings != nil {
		values = append(values, configValue{key: "proxy", plain: w.Peek(env, declared.Settings.Proxy)})
	}
	for _, value := range values {
		if !w.addServer(terms, "auth "+declared.Name+" in "+env.Name, value) && value.plain != "" {
			w.addFiles(terms, value.plain)
		}
	}
	return terms
}

// A configValue is one string of a filled-in `config:`.
type configValue struct {
	key, plain string
	// hidden says that the manifest's own text does not show it.
	hidden bool
}

// peekConfig is Peek for a whole config, in which a variable may stand for a list or a map.
func (w *Workspace) peekConfig(env *project.Environment, config jsontext.Value) (values []configValue) {
	_, _ = project.MapConfig(config, func(key string, value project.Value) (jsontext.Value, error) { // checked when the manifest was read
		plain := w.PeekValue(env, value)
		hidden := plain != Display(env, value.Text())
		values = append(values, configValue{key, plain, hidden})
		if kind := jsontext.Value(plain).Kind(); kind == '[' || kind == '{' {
			_, _ = text.MapStrings(jsontext.Value(plain), func(s, member string, _ bool) (jsontext.Value, error) { // it may only look like JSON
				values = append(values, configValue{key + "." + member, s, hidden})
				return nil, nil
			})
		}
		return nil, nil
	})
	return values
}

// addServer adds a value's origin, and reports whether it has one.
func (w *Workspace) addServer(terms approval.Terms, whose string, value configValue) bool {
	origin := w.shownOrigin(asURL(value.plain, value.hidden))
	if origin != "" {
		terms[whose+" reaches "+origin+" as "+value.key] = "by its config"
	}
	return origin != ""
}

var bareHost = regexp.MustCompile(`^(localhost|\d+(\.\d+){3}|[\w.-]+\.[a-zA-Z]{2,12})(:\d+)?/?$`)

// asURL reads a bare domain as a URL where the manifest's own text does not show it.
func asURL(value string, fromSecret bool) string {
	if fromSecret && len(value) < 256 && bareHost.MatchString(value) {
		return "https://" + value
	}
	return value
}

// shownOrigin returns a URL's origin as a person may see it, or "" for what is not a URL.
func (w *Workspace) shownOrigin(address string) string {
	origin := Origin(address)
	if origin == "" {
		return ""
	}
	if masked := w.Host.Redactor.String(origin); masked != origin {
		return fmt.Sprintf("%s (from a secret; fingerprint %s)", masked, project.Digest(origin)[:12])
	}
	return origin
}

// addFiles adds a hash, since a file may hold the secret. Of a script it adds the
// text too, which is what the person has to judge.
func (w *Workspace) addFiles(terms approval.Terms, words ...string) {
	for _, word := range words {
		path := w.Path(word)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		within, _ := filepath.Rel(cmp.Or(project.Top(w.Dir), w.Dir), path)
		if !filepath.IsLocal(within) {
			continue
		}
		name := "file " + text.Line(filepath.ToSlash(within), 200)
		terms[name] = "sha256 " + w.Host.sums.of(path)
		if slices.Contains([]string{".js", ".cjs", ".mjs"}, strings.ToLower(filepath.Ext(path))) {
			if script, err := text.ReadFile(path, longestShownScript); err == nil {
				terms[name] += "\n" + tidy(script)
			}
		}
	}
}

// ManifestCard asks whether to accept these terms.
func (w *Workspace) ManifestCard(terms approval.Terms) *approval.Card {
	title := "Accept the changes to the manifest of %s?"
	if w.Ledger.Empty() {
		title = "Accept the manifest of %s?"
	}
	return &approval.Card{
		ID:       terms.ID(),
		Manifest: true,
		Edition:  project.Digest(string(w.Text)),
		Title:    fmt.Sprintf(title, w.Name) + " Agents can then use its secrets, send as its senders, and run its commands and plugins.",
		Facts:    []approval.Fact{{Label: "File", Value: w.File}},
		Detail:   w.Host.Redactor.String(w.Ledger.Diff(terms)),
	}
}

// Pending returns the questions that wait for a person, after dropping those about a manifest that is no more.
func (w *Workspace) Pending() []*approval.Card {
	text, _ := project.Read(w.File)
	return slices.DeleteFunc(w.Gate.Inbox.Pending(), func(card *approval.Card) bool {
		stale := card.Manifest && card.Edition != project.Digest(string(text))
		if stale {
			w.Gate.Inbox.Withdraw(card.ID)
		}
		return stale
	})
}
