package runtime

import (
	"context"

	"google.golang.org/grpc"

	runtimev1 "github.com/greenroom-dev/greenroom/proto/greenroom/runtime/v1"
	"github.com/greenroom-dev/greenroom/proto/sdk/internal/rpc"
)

// NewClient returns the Plugin at the other end of a connection.
func NewClient(conn grpc.ClientConnInterface) Plugin {
	return client{runtimev1.NewRuntimeServiceClient(conn)}
}

type client struct {
	stub runtimev1.RuntimeServiceClient
}

func (c client) Check(ctx context.Context, req *CheckRequest) (*Readiness, error) {
	return rpc.CallLong[Readiness](ctx, req, c.stub.Check)
}

func (c client) Seal(ctx context.Context, req *SealRequest) (*Environment, error) {
	return rpc.CallLong[Environment](ctx, req, c.stub.Seal)
}

func (c client) Build(ctx context.Context, req *BuildRequest) (*Exit, error) {
	return rpc.CallLong[Exit](ctx, req, c.stub.Build)
}

func (c client) Exec(ctx context.Context, req *ExecRequest) (*Exit, error) {
	return rpc.CallLong[Exit](ctx, req, c.stub.Exec)
}

func (c client) Start(ctx context.Context, req *StartRequest) (*Status, error) {
	return rpc.CallLong[Status](ctx, req, c.stub.Start)
}

func (c client) Stop(ctx context.Context, req *StopRequest) (*Done, error) {
	return rpc.CallLong[Done](ctx, req, c.stub.Stop)
}

func (c client) Inspect(ctx context.Context, req *InspectRequest) (*Environment, error) {
	return rpc.CallLong[Environment](ctx, req, c.stub.Inspect)
}

func (c client) List(ctx context.Context, req *ListRequest) (*Environments, error) {
	return rpc.CallLong[Environments](ctx, req, c.stub.List)
}

func (c client) Logs(ctx context.Context, req *LogsRequest) (*Logs, error) {
	return rpc.CallLong[Logs](ctx, req, c.stub.Logs)
}

func (c client) Extend(ctx context.Context, req *ExtendRequest) (*Environment, error) {
	return rpc.CallLong[Environment](ctx, req, c.stub.Extend)
}

func (c client) Remove(ctx context.Context, req *RemoveRequest) (*Removal, error) {
	return rpc.CallLong[Removal](ctx, req, c.stub.Remove)
}

func (c client) Decide(ctx context.Context, req *DecideRequest) (*Decisions, error) {
	return rpc.CallLong[Decisions](ctx, req, c.stub.Decide)
}

func (c client) Traffic(ctx context.Context, req *TrafficRequest) (*Traffic, error) {
	return rpc.CallLong[Traffic](ctx, req, c.stub.Traffic)
}

func (c client) Messages(ctx context.Context, req *MessagesRequest) (*Messages, error) {
	return rpc.CallLong[Messages](ctx, req, c.stub.Messages)
}

func (c client) Mint(ctx context.Context, req *MintRequest) (*Token, error) {
	return rpc.CallLong[Token](ctx, req, c.stub.Mint)
}
