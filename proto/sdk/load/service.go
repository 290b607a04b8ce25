package load

import (
	"google.golang.org/grpc"

	loadv1 "github.com/greenroom-dev/greenroom/proto/greenroom/load/v1"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/internal/rpc"
)

// Service wraps a Plugin for sdk.Serve.
func Service(impl Plugin, name string) sdk.Service {
	return sdk.Service{
		Offers:   []sdk.Offer{{Kind: Kind, Name: name}},
		Register: func(s grpc.ServiceRegistrar) { loadv1.RegisterLoadServiceServer(s, server{impl: impl}) },
	}
}

type server struct {
	loadv1.UnimplementedLoadServiceServer

	impl Plugin
}

func (s server) Learn(req *loadv1.LearnRequest, stream loadv1.LoadService_LearnServer) error {
	return rpc.HandleLong(req, stream, s.impl.Learn)
}

func (s server) Run(req *loadv1.RunRequest, stream loadv1.LoadService_RunServer) error {
	return rpc.HandleLong(req, stream, s.impl.Run)
}

func (s server) Stop(req *loadv1.StopRequest, stream loadv1.LoadService_StopServer) error {
	return rpc.HandleLong(req, stream, s.impl.Stop)
}
