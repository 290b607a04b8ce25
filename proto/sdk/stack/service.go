package stack

import (
	"context"

	"google.golang.org/grpc"

	stackv1 "github.com/greenroom-dev/greenroom/proto/greenroom/stack/v1"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/internal/rpc"
)

// Serve wraps a Reader for sdk.Serve. name is that of the format.
func Serve(impl Reader, name string) sdk.Service {
	return sdk.Service{
		Offers:   []sdk.Offer{{Kind: Kind, Name: name}},
		Register: func(s grpc.ServiceRegistrar) { stackv1.RegisterStackServiceServer(s, server{impl: impl}) },
	}
}

type server struct {
	stackv1.UnimplementedStackServiceServer

	impl Reader
}

func (s server) Read(ctx context.Context, req *stackv1.ReadRequest) (*stackv1.ReadResponse, error) {
	return rpc.Handle[stackv1.ReadResponse](ctx, req, s.impl.Read)
}

// NewClient returns the Reader at the other end of a connection.
func NewClient(conn grpc.ClientConnInterface) Reader {
	return client{stackv1.NewStackServiceClient(conn)}
}

type client struct {
	stub stackv1.StackServiceClient
}

func (c client) Read(ctx context.Context, req *ReadRequest) (*Stack, error) {
	return rpc.Call[Stack](ctx, req, c.stub.Read)
}
