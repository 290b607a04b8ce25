package launch_test

import (
	"context"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	pluginv1 "github.com/greenroom-dev/greenroom/proto/greenroom/plugin/v1"
	"github.com/greenroom-dev/greenroom/proto/sdk/auth"
	"github.com/greenroom-dev/greenroom/proto/sdk/host"
	"github.com/greenroom-dev/greenroom/proto/sdk/launch"
)

// recaller answers with what it gets back from the host.
type recaller struct{}

func (recaller) Credential(ctx context.Context, call *auth.Call[struct{}]) (*auth.Credential, error) {
	state, err := call.Host.Recall(ctx)
	return auth.Bearer(state["token"]), err
}

type keeper struct{ host.Services }

func (keeper) Recall(context.Context) (host.State, error) { return host.State{"token": "kept"}, nil }

func TestMutualTLSServesBothWaysAndNobodyElse(t *testing.T) {
	process := must(launch.StartWith(t.Context(), launch.Options{Path: self()}, true))
	defer process.Stop()
	got, err := auth.NewClient(process.Conn).Credential(launch.Lend(t.Context(), keeper{}), &auth.Identity{RawConfig: []byte("{}")})
	if err != nil || got.Fields[0].Value != "Bearer kept" {
		t.Errorf("the plugin answered %+v, %v", got, err)
	}

	stranger := must(grpc.NewClient("unix:"+launch.Address(process), grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer stranger.Close()
	if _, err := pluginv1.NewPluginServiceClient(stranger).Describe(t.Context(), &pluginv1.DescribeRequest{}); err == nil {
		t.Error("the plugin answered a client without the host's certificate")
	}
}
