package containers

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/distribution/reference"
	"github.com/moby/moby/api/types/image"
	"github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// Present returns the engine's image of that name, or nil.
func (e *Engine) Present(ctx context.Context, name string) (*image.InspectResponse, error) {
	found, err := e.ImageInspect(ctx, name)
	if errdefs.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, e.Explain("looking for the image "+name, err)
	}
	return &found.InspectResponse, nil
}

// Image returns the image of that name, which it pulls with the user's login if it is absent. It tells progress in lines.
func (e *Engine) Image(ctx context.Context, name string, progress io.Writer) (*image.InspectResponse, error) {
	named, err := reference.ParseNormalizedNamed(name)
	if err != nil {
		return nil, sdk.Invalidf("image", "%q is not an image's name: %v", name, err).WithNext("Write it as `docker pull` takes it, such as redis:7.")
	}
	if found, err := e.Present(ctx, name); found != nil || err != nil {
		return found, err
	}
	fmt.Fprintln(progress, "pulling", name)
	if err := e.pull(ctx, named, progress); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, e.unpulled(name, reference.Domain(named), err)
	}
	found, err := e.ImageInspect(ctx, reference.TagNameOnly(named).String())
	return &found.InspectResponse, e.Explain("looking for the image "+name, err)
}

func (e *Engine) pull(ctx context.Context, named reference.Named, progress io.Writer) error {
	var options client.ImagePullOptions
	if auth, ok := login(ctx, reference.Domain(named)); ok {
		text, err := json.Marshal(auth)
		if err != nil {
			return err
		}
		options.RegistryAuth = base64.URLEncoding.EncodeToString(text)
	}
	answer, err := e.ImagePull(ctx, named.String(), options)
	if err != nil {
		return err
	}
	defer answer.Close()
	return relay(answer, progress)
}

func (e *Engine) unpulled(name, registry string, err error) error {
	cause := said(err)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(cause), word) })
	}
	failure := sdk.Unavailablef("the image %s is not on the engine, and cannot be pulled: %s", name, cause)
	switch {
	case client.IsErrConnectionFailed(err):
		return e.Endpoint.silent(err)
	case has("no matching manifest", "no image found in"):
		return failure.WithNext("Choose an image that is built for the engine's architecture, or pull it yourself with `docker pull --platform`.")
	case has("toomanyrequests", "rate limit"):
		return failure.WithNext("Run `docker login " + registry + "` for a higher limit, or wait.")
	case has("denied", "unauthorized", "authentication", "manifest unknown", "not found"):
		return failure.WithNext("Check the image's name and tag. If it is private, run `docker login " + registry + "`.")
	}
	return failure.WithNext("Check the image's name, and that the engine can reach " + registry + "; or build or load the image there.")
}

// Healthcheck returns an image's test, as in ["CMD-SHELL", "curl localhost"], or nil.
func (e *Engine) Healthcheck(ctx context.Context, of *image.InspectResponse) []string {
	if of.Config != nil && of.Config.Healthcheck != nil {
		return of.Config.Healthcheck.Test
	}
	// Older Podmans leave it out of Docker's API, and give it in their own.
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+client.DummyHost+"/v4.0.0/libpod/images/"+of.ID+"/json", nil)
	if err != nil || !e.Podman {
		return nil
	}
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return e.Dialer()(ctx) }}
	res, err := transport.RoundTrip(req)
	if err != nil {
		return nil
	}
	defer res.Body.Close()
	var told struct{ Healthcheck struct{ Test []string } }
	_ = json.NewDecoder(res.Body).Decode(&told)
	return told.Healthcheck.Test
}

// A Failure is the end of a pull or a build that the engine began.
type Failure struct {
	// Code is that of the command that failed, where the engine gives it.
	Code    int
	Message string
}

func (f *Failure) Error() string { return f.Message }

// relay writes out an engine's messages, but for its progress bars.
func relay(messages io.Reader, to io.Writer) error {
	for decoder := json.NewDecoder(messages); ; {
		var m struct {
			Stream, Status, ID, Error string
			ProgressDetail            struct{ Current int64 }
			ErrorDetail               Failure
		}
		switch err := decoder.Decode(&m); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case m.Error != "" || m.ErrorDetail.Message != "":
			return &Failure{Code: m.ErrorDetail.Code, Message: strings.TrimSpace(cmp.Or(m.ErrorDetail.Message, m.Error))}
		case m.Status != "" && m.ProgressDetail.Current == 0:
			fmt.Fprintln(to, strings.TrimSpace(m.ID+" "+m.Status))
		default:
			fmt.Fprint(to, m.Stream)
		}
	}
}
