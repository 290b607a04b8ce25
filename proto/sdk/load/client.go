package load

import (
	"context"

	"google.golang.org/grpc"

	loadv1 "github.com/greenroom-dev/greenroom/proto/greenroom/load/v1"
	"github.com/greenroom-dev/greenroom/proto/sdk/internal/rpc"
)

// NewClient returns the Plugin at the other end of a connection.
func NewClient(conn grpc.ClientConnInterface) Plugin {
	return client{loadv1.NewLoadServiceClient(conn)}
}

type client struct {
	stub loadv1.LoadServiceClient
}

func (c client) Learn(ctx context.Context, req *LearnRequest) (*Traffic, error) {
	return rpc.CallLong[Traffic](ctx, req, c.stub.Learn)
}

func (c client) Run(ctx context.Context, req *RunRequest) (*Measurements, error) {
	return rpc.CallLong[Measurements](ctx, req, c.stub.Run)
}

func (c client) Stop(ctx context.Context, req *StopRequest) (*Done, error) {
	return rpc.CallLong[Done](ctx, req, c.stub.Stop)
}
