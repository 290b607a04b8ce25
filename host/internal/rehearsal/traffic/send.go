package traffic

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/plugin"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// Call makes one call to the load plugin, as in Call(ctx, access, load.Plugin.Learn, request).
func Call[In, Out any](ctx context.Context, access *workspace.Access, method func(load.Plugin, context.Context, *In) (*Out, error), in *In) (*Out, error) {
	offers := access.Plugins.Offers(load.Kind)
	if len(offers) == 0 {
		return nil, fault.PluginMissing.New("no plugin in %s sends load", access.Host.PluginDir).Then("Install Greenroom again.")
	}
	if err := access.TrustPlugin(ctx, offers[0].Binary); err != nil {
		return nil, err
	}
	out, err := plugin.Call(ctx, access.Host.Pool, offers[0].Binary, project.LongestLoad+time.Hour, func(ctx context.Context, conn grpc.ClientConnInterface) (*Out, error) {
		return method(load.NewClient(conn), ctx, in)
	})
	if own, ok := errors.AsType[*sdk.Error](err); ok {
		return nil, fault.NoLoad.New("%s", text.Line(own.Error(), 1000)).Then("%s", text.Line(own.Next, 1000))
	}
	return out, err
}

// Send sends a plan that was compiled for s.
func (s *Subject) Send(ctx context.Context, req *load.RunRequest) (*load.Measurements, error) {
	return Call(ctx, s.Access, load.Plugin.Run, req)
}

// Stop ends a Send early, by its request's ID.
func (s *Subject) Stop(ctx context.Context, id string) error {
	_, err := Call(ctx, s.Access, load.Plugin.Stop, &load.StopRequest{ID: id})
	return err
}
