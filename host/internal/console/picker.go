package console

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/api/identity"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

func pickerRoutes() []route { return []route{{"POST /environment", switchEnvironment}} }

func switchEnvironment(r *request) (*view, error) {
	if _, err := invoke[api.EnvironmentKeys](r, "set_environment", api.SetEnvironment{Name: r.PostFormValue("active")}); err != nil {
		return nil, err
	}
	return goTo(cmp.Or(r.PostFormValue("back"), "endpoints"))
}

// picker changes the active environment. It has a button, so that arrow keys do not switch to each one on the way.
func (r *request) picker() g.Node {
	if r.URL.Path == "/waiting" {
		return nil
	}
	active, err := r.call.Active()
	if err != nil {
		return nil // the page says what is wrong with the store
	}
	var options []ui.Option
	for _, name := range r.call.Environments.Names() {
		options = append(options, ui.Option{Value: name, Label: name})
	}
	return ui.Post("environment", h.Class("picker"), ui.Hidden("back", r.wayBack()),
		ui.Choices("Environment", "active", active.Name, options...), ui.Button(ui.Plain, "Use"), g.If(guardOn(active) != "", ui.Badge(ui.Warn, guardOn(active))))
}

// wayBack is the link to this page or, for a form's answer that has none, to its section.
func (r *request) wayBack() string {
	back, shown := strings.TrimPrefix(r.URL.RequestURI(), "/"), strings.Replace(r.Pattern, "POST", "GET", 1)
	if r.Method == http.MethodPost && !slices.ContainsFunc(r.server.routes(), func(other route) bool { return other.pattern == shown }) {
		back, _, _ = strings.Cut(back, "/")
	}
	if back == "environment" {
		return ""
	}
	return back
}

// guardOn says what sets an environment apart as one to be careful in, or is "".
func guardOn(env *project.Environment) string {
	switch {
	case env.ReadOnly:
		return "read only"
	case env.Approval == project.ApprovalAlways:
		return "always asks"
	}
	return ""
}

// destination is where a page's form sends. A form names the environment that it showed, since an agent may switch the active one meanwhile.
func (r *request) destination() (*project.Environment, error) {
	return api.Environment(r.call, r.PostFormValue("environment"))
}

// sendButton ends a form that sends requests.
func sendButton(label string, env *project.Environment) g.Node {
	name, tone, warning := h.Strong(g.Text(env.Name)), ui.Good, g.Node(nil)
	if guardOn(env) != "" {
		words := " always asks before an agent sends. You are not asked: this goes at once."
		if env.ReadOnly {
			words = " is read only. Reads go at once, and anything else is refused."
		}
		tone, warning = ui.Warn, ui.Notice(ui.Warn, name, g.Text(words))
	}
	return g.Group{warning, h.Div(h.Class("row"), ui.Hidden("environment", env.Name), ui.Button(tone, label), h.Span(h.Class("muted"), g.Text("in "), name))}
}

// sendersFor returns those that the manifest lists for a provider. It asks no directory, and reads no secret.
func (r *request) sendersFor(env *project.Environment, provider string) (names []string) {
	declared, err := r.call.Provider(provider)
	if err != nil {
		return nil
	}
	for _, auth := range declared.Auths() {
		if id, err := identity.Find(r.call.Access, env, store.As{Provider: auth}); err == nil {
			names = append(names, id.Listed()...)
		}
	}
	return withoutRepeats(names)
}

func withoutRepeats(names []string) []string {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		defer func() { seen[name] = true }()
		return seen[name]
	})
}
