package browser

import (
	"google.golang.org/grpc"

	browserv1 "github.com/greenroom-dev/greenroom/proto/greenroom/browser/v1"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/internal/rpc"
)

// Service wraps a Plugin for sdk.Serve.
func Service(impl Plugin, name string) sdk.Service {
	return sdk.Service{
		Offers:   []sdk.Offer{{Kind: Kind, Name: name}},
		Register: func(s grpc.ServiceRegistrar) { browserv1.RegisterBrowserServiceServer(s, server{impl: impl}) },
	}
}

type server struct {
	browserv1.UnimplementedBrowserServiceServer

	impl Plugin
}

func (s server) Launch(req *browserv1.LaunchRequest, stream browserv1.BrowserService_LaunchServer) error {
	return rpc.HandleLong(req, stream, s.impl.Launch)
}

func (s server) Quit(req *browserv1.QuitRequest, stream browserv1.BrowserService_QuitServer) error {
	return rpc.HandleLong(req, stream, s.impl.Quit)
}

func (s server) Open(req *browserv1.OpenRequest, stream browserv1.BrowserService_OpenServer) error {
	return rpc.HandleLong(req, stream, s.impl.Open)
}

func (s server) Do(req *browserv1.DoRequest, stream browserv1.BrowserService_DoServer) error {
	return rpc.HandleLong(req, stream, s.impl.Do)
}

func (s server) Look(req *browserv1.LookRequest, stream browserv1.BrowserService_LookServer) error {
	return rpc.HandleLong(req, stream, s.impl.Look)
}

func (s server) Close(req *browserv1.CloseRequest, stream browserv1.BrowserService_CloseServer) error {
	return rpc.HandleLong(req, stream, s.impl.Close)
}
