package identity

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"google.golang.org/grpc"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/plugin"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/auth"
	"github.com/greenroom-dev/greenroom/proto/sdk/host"
	"github.com/greenroom-dev/greenroom/proto/sdk/launch"
)

const (
	// pluginSlack lets a fetch time out, and say so, before its plugin is taken to hang.
	pluginSlack = 5 * time.Second
	loginLimit  = 15 * time.Minute
)

// A line is an identity's way to its plugin. Unlike the Identity, it needs nothing
// more of the call that made it, so other goroutines may wait on its work.
type line struct {
	*services

	request auth.Identity
	limit   time.Duration
}

func (id *Identity) dial(ctx context.Context) (*line, error) {
	if err := id.Open(ctx); err != nil {
		return nil, err
	}
	if id.Declared.Issuer != nil {
		return nil, fault.Unsupported.New("in the rehearsal a mock mints the tokens of %s, so there is no login or directory", id.Provider).Then("Name another environment.")
	}
	config, err := id.scope.Conform(id.Declared.At, id.Kind.Offer, id.config)
	if err != nil {
		return nil, err
	}
	lent, err := id.newServices(ctx)
	if err != nil {
		return nil, id.blame(err)
	}
	l := &line{services: lent, limit: lent.connection.Timeout + pluginSlack}
	l.request = auth.Identity{Provider: id.Provider, Environment: id.env.Name, ProjectDir: id.access.Dir, RawConfig: json.RawMessage(config), Org: id.Org}
	if _, listed := id.Declared.Senders.Get(id.Sender); listed || id.Sender != id.DefaultSender() {
		l.request.Sender = auth.Sender{ID: id.Sender, User: cmp.Or(id.Details.User, id.Sender), Label: id.Details.Label, Tenant: id.Details.Tenant}
	}
	return l, nil
}

func (l *line) call(ctx context.Context, fn func(context.Context, auth.Client) error) error {
	_, err := plugin.Call(ctx, l.host.Pool, l.id.Kind.Binary, l.limit, func(ctx context.Context, conn grpc.ClientConnInterface) (struct{}, error) {
		return struct{}{}, fn(launch.Lend(ctx, l.services), auth.NewClient(conn))
	})
	if own, ok := errors.AsType[*sdk.Error](err); ok {
		l.veil(own)
		// It is masked before it is clipped, which could cut a secret in two.
		own.Message = l.host.Redactor.String(own.Message)
		if own.Field != "" {
			own.Message += configWords + own.Field + ")"
		}
	}
	if failure := l.failure.Load(); failure != nil && err != nil {
		err = failure
	}
	return l.id.blame(plugin.Explain(err, fault.BadAuth))
}

// locked keeps other processes from using what is kept for the sender, such as a
// refresh token that is good for one use.
func (l *line) locked(fn func() error) error {
	unlock, err := store.LockWithin(l.id.file(".lock"), 2*(l.connection.Timeout+pluginSlack))
	if errors.Is(err, context.DeadlineExceeded) {
		err = l.id.blame(fault.TimedOut.New("another Greenroom process has been logging them in for too long").Then("End that process if it is suspended, and call again."))
	}
	if err != nil {
		return err
	}
	defer unlock()
	return fn()
}

// Check reports why the identity could not authenticate, as far as that shows without the network.
func (id *Identity) Check(ctx context.Context) error {
	if id.Declared.Issuer != nil {
		return id.Open(ctx)
	}
	l, err := id.dial(ctx)
	if err != nil {
		return err
	}
	return l.call(ctx, func(ctx context.Context, client auth.Client) error { return client.Check(ctx, &l.request) })
}

// Directory returns senders that the identity provider knows, and whether there are more.
func (id *Identity) Directory(ctx context.Context, query string, limit int) (senders []auth.Sender, more bool, err error) {
	if id.Declared.Issuer != nil {
		return nil, false, nil
	}
	nobody := &Identity{As: store.As{Provider: id.Provider}, Declared: id.Declared, Kind: id.Kind, access: id.access, env: id.env}
	l, err := nobody.dial(ctx)
	if err != nil {
		return nil, false, err
	}
	if id.access.Withholds(id.env) {
		return nil, false, errDirectoryWithheld()
	}
	err = l.call(ctx, func(ctx context.Context, client auth.Client) (err error) {
		senders, more, err = client.Senders(ctx, &l.request, query, limit)
		return err
	})
	return senders[:min(len(senders), limit)], more || len(senders) > limit, err
}

// Orgs returns the organizations that the sender belongs to.
func (id *Identity) Orgs(ctx context.Context) (orgs []auth.Org, err error) {
	if !id.Kind.Traits.Directory {
		return nil, fault.Unsupported.New("an auth provider of kind %s has no directory to ask", id.Kind.Name)
	}
	l, err := id.dial(ctx)
	if err != nil {
		return nil, err
	}
	if id.access.Withholds(id.env) {
		return nil, errDirectoryWithheld()
	}
	err = l.call(ctx, func(ctx context.Context, client auth.Client) (err error) {
		orgs, err = client.Orgs(ctx, &l.request)
		return err
	})
	return orgs, err
}

// A Prompter speaks to the person who is logging in.
type Prompter func(context.Context, *host.Prompt) (answer string, err error)

// Login lets the plugin lead a person through a login.
func (id *Identity) Login(ctx context.Context, prompt Prompter) error {
	if !id.Kind.Traits.Login {
		return fault.Usage.New("%s is of kind %s, which needs no login", id.Provider, id.Kind.Name).Then("Run `greenroom auth test %s` to try it.", id.Provider)
	}
	return id.changeLogin(ctx, func(l *line) error {
		// The lock is taken only to keep the outcome: sends must not wait for a person.
		l.prompt, l.limit, l.guard = prompt, loginLimit, l.locked
		return l.call(ctx, func(ctx context.Context, client auth.Client) error { return client.Login(ctx, &l.request) })
	})
}

// Logout removes what is kept for the sender.
func (id *Identity) Logout(ctx context.Context) error {
	return id.changeLogin(ctx, func(l *line) error {
		return l.locked(func() error {
			if l.keychain(l.host.Vault.Delete(l.entry())) != nil {
				return id.blame(l.failure.Load())
			}
			return nil
		})
	})
}

func (id *Identity) changeLogin(ctx context.Context, change func(*line) error) error {
	l, err := id.dial(ctx)
	if err == nil {
		err = change(l)
	}
	if err != nil {
		return err
	}
	id.key = ""
	return store.WriteFile(id.file(".login"), []byte(rand.Text()))
}

// secretsOf returns what must be masked of some fields. Of "Bearer abc" that is
// "abc", so that a masked header still shows its scheme.
func secretsOf(fields []auth.Field) []string {
	var values []string
	for _, field := range fields {
		if field.Public {
			continue
		}
		if words := strings.Fields(field.Value); len(words) == 2 && field.In == auth.Header && !strings.ContainsAny(words[0], "0123456789=:;,") {
			field.Value = words[1]
		}
		values = append(values, field.Value)
	}
	return values
}
