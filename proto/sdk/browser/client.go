package browser

import (
	"context"

	"google.golang.org/grpc"

	browserv1 "github.com/greenroom-dev/greenroom/proto/greenroom/browser/v1"
	"github.com/greenroom-dev/greenroom/proto/sdk/internal/rpc"
)

// NewClient returns the Plugin at the other end of a connection.
func NewClient(conn grpc.ClientConnInterface) Plugin {
	return client{browserv1.NewBrowserServiceClient(conn)}
}

type client struct {
	stub browserv1.BrowserServiceClient
}

func (c client) Launch(ctx context.Context, req *LaunchRequest) (*Browser, error) {
	return rpc.CallLong[Browser](ctx, req, c.stub.Launch)
}

func (c client) Quit(ctx context.Context, req *QuitRequest) (*Done, error) {
	return rpc.CallLong[Done](ctx, req, c.stub.Quit)
}

func (c client) Open(ctx context.Context, req *OpenRequest) (*Session, error) {
	return rpc.CallLong[Session](ctx, req, c.stub.Open)
}

func (c client) Do(ctx context.Context, req *DoRequest) (*Outcome, error) {
	return rpc.CallLong[Outcome](ctx, req, c.stub.Do)
}

func (c client) Look(ctx context.Context, req *LookRequest) (*Page, error) {
	return rpc.CallLong[Page](ctx, req, c.stub.Look)
}

func (c client) Close(ctx context.Context, req *CloseRequest) (*Record, error) {
	return rpc.CallLong[Record](ctx, req, c.stub.Close)
}
