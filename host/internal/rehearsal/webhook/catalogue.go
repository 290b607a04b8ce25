// Package webhook makes providers' events, signs them as the providers do, and sends them to a running environment.
package webhook

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

//go:embed events/*.json
var files embed.FS

// Providers returns the ways of signing, each of which has a Catalogue.
func Providers() []string { return []string{"stripe", "github", "slack", "standard"} }

// Fields are values by their paths in a payload, as in data.object.id.
type Fields = schema.Ordered[jsontext.Value]

// A Catalogue has one provider's events.
type Catalogue struct {
	Provider string `json:"-"`
	// Parts are what several events share.
	Parts  map[string]Fields      `json:"parts"`
	Events schema.Ordered[Recipe] `json:"events"`
}

// A Recipe makes an event's payload from some Parts, in order, and then its own fields.
type Recipe struct {
	About string   `json:"about"`
	Parts []string `json:"parts"`
	Set   Fields   `json:"set"`
	// Form is "" for a body of JSON. Otherwise the body is a form: of the payload's "fields", or with the JSON as its "payload".
	Form string `json:"form"`
}

// Load returns the catalogue of one of Providers.
func Load(provider string) (*Catalogue, error) {
	c := &Catalogue{Provider: provider}
	data, err := files.ReadFile("events/" + provider + ".json")
	if err == nil {
		err = json.Unmarshal(data, c, json.RejectUnknownMembers(true))
	}
	if err != nil {
		return nil, fmt.Errorf("read the events of %s: %w", provider, err)
	}
	return c, nil
}

// ProviderOf takes the name of one of the manifest's webhooks, or of a provider.
func ProviderOf(hooks schema.Ordered[project.Webhook], name string) (string, error) {
	for own, hook := range hooks.All() {
		if strings.EqualFold(own, name) {
			return hook.Provider, nil
		}
	}
	if provider := strings.ToLower(name); slices.Contains(Providers(), provider) {
		return provider, nil
	}
	known := slices.Compact(slices.Sorted(slices.Values(append(Providers(), hooks.Names()...))))
	return "", fault.UnknownEvent.New("there is no webhook provider %q; there are: %s", text.Line(name, 80), text.List(known)).At("provider")
}

// Find returns the manifest's webhook of a name or, failing that, its only one of a provider.
func Find(hooks schema.Ordered[project.Webhook], name string) (project.Webhook, error) {
	provider, err := ProviderOf(hooks, name)
	if err != nil {
		return project.Webhook{}, err
	}
	var fit schema.Ordered[project.Webhook]
	for own, hook := range hooks.All() {
		if strings.EqualFold(own, name) {
			return hook, nil
		}
		if hook.Provider == provider {
			fit = fit.With(own, hook)
		}
	}
	switch len(fit) {
	case 0:
		return project.Webhook{}, fault.NoWebhook.New("the manifest does not say where the application takes %s events", provider).At("provider").
			Then("Add `webhooks: {%s: {path: /webhooks/%[1]s, secret_env: %s_WEBHOOK_SECRET}}` to greenroom.yaml, with the application's own path and variable.", provider, strings.ToUpper(provider))
	case 1:
		return fit[0].Value, nil
	}
	return project.Webhook{}, fault.InvalidArgument.New("several webhooks take %s events: %s", provider, text.List(fit.Names())).At("provider").Then("Name one of them.")
}
