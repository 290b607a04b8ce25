package webhook

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Make returns a new event, and the one of the manifest's webhooks that takes it.
func Make(hooks schema.Ordered[project.Webhook], provider, name string, fields Fields) (project.Webhook, *Event, error) {
	hook, err := Find(hooks, provider)
	if err != nil {
		return hook, nil, err
	}
	catalogue, err := Load(hook.Provider)
	if err != nil {
		return hook, nil, err
	}
	event, err := catalogue.Make(name, fields, time.Now())
	return hook, event, err
}

// Request returns the event as its provider would deliver it, signed with the secret in the service's own variables.
func (e *Event) Request(hook project.Webhook, origin string, env []runtime.Variable) (send.Request, error) {
	i := slices.IndexFunc(env, func(v runtime.Variable) bool { return v.Name == hook.SecretEnv })
	switch {
	case i < 0:
		return send.Request{}, fault.NoWebhook.New("the service %s was started without %s", hook.Service, hook.SecretEnv).Then("Call `start_environment` again.")
	case env[i].Value == "":
		return send.Request{}, badSecret(hook, "is empty")
	}
	headers, err := e.Sign(env[i].Value)
	if err != nil {
		return send.Request{}, badSecret(hook, err.Error())
	}
	// As a string, under its own Content-Type, the body goes out byte for byte.
	body, _ := e.Body()
	request := &send.AdHoc{Name: e.Provider + " " + e.Name, Method: http.MethodPost, URL: origin + hook.Path, Body: text.Quote(body)}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		request.Headers = request.Headers.With(name, text.Quote(headers[name]))
	}
	return send.Request{AdHoc: request, Sender: project.Anonymous, NoRedirects: true}, nil
}

func badSecret(hook project.Webhook, what string) error {
	return fault.NoWebhook.New("%s of the service %s %s", hook.SecretEnv, hook.Service, what).
		Then("Take it out of the service's env, so that it is given a made-up one, and call `start_environment` again.")
}
