package runtime

import (
	"encoding/json"

	"google.golang.org/grpc"

	runtimev1 "github.com/greenroom-dev/greenroom/proto/greenroom/runtime/v1"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/internal/rpc"
)

// An Offer is one runtime of a plugin's. Its Name is what a manifest writes as runtime.kind.
type Offer struct {
	Name   string
	Traits Traits
}

// Service wraps a Plugin for sdk.Serve.
func Service(impl Plugin, offers ...Offer) sdk.Service {
	service := sdk.Service{Register: func(s grpc.ServiceRegistrar) { runtimev1.RegisterRuntimeServiceServer(s, server{impl: impl}) }}
	for _, offer := range offers {
		traits, _ := json.Marshal(offer.Traits) //nolint:errchkjson // booleans always encode
		service.Offers = append(service.Offers, sdk.Offer{Kind: Kind, Name: offer.Name, Traits: traits})
	}
	return service
}

type server struct {
	runtimev1.UnimplementedRuntimeServiceServer

	impl Plugin
}

func (s server) Check(req *runtimev1.CheckRequest, stream runtimev1.RuntimeService_CheckServer) error {
	return rpc.HandleLong(req, stream, s.impl.Check)
}

func (s server) Seal(req *runtimev1.SealRequest, stream runtimev1.RuntimeService_SealServer) error {
	return rpc.HandleLong(req, stream, s.impl.Seal)
}

func (s server) Build(req *runtimev1.BuildRequest, stream runtimev1.RuntimeService_BuildServer) error {
	return rpc.HandleLong(req, stream, s.impl.Build)
}

func (s server) Exec(req *runtimev1.ExecRequest, stream runtimev1.RuntimeService_ExecServer) error {
	return rpc.HandleLong(req, stream, s.impl.Exec)
}

func (s server) Start(req *runtimev1.StartRequest, stream runtimev1.RuntimeService_StartServer) error {
	return rpc.HandleLong(req, stream, s.impl.Start)
}

func (s server) Stop(req *runtimev1.StopRequest, stream runtimev1.RuntimeService_StopServer) error {
	return rpc.HandleLong(req, stream, s.impl.Stop)
}

func (s server) Inspect(req *runtimev1.InspectRequest, stream runtimev1.RuntimeService_InspectServer) error {
	return rpc.HandleLong(req, stream, s.impl.Inspect)
}

func (s server) List(req *runtimev1.ListRequest, stream runtimev1.RuntimeService_ListServer) error {
	return rpc.HandleLong(req, stream, s.impl.List)
}

func (s server) Logs(req *runtimev1.LogsRequest, stream runtimev1.RuntimeService_LogsServer) error {
	return rpc.HandleLong(req, stream, s.impl.Logs)
}

func (s server) Extend(req *runtimev1.ExtendRequest, stream runtimev1.RuntimeService_ExtendServer) error {
	return rpc.HandleLong(req, stream, s.impl.Extend)
}

func (s server) Remove(req *runtimev1.RemoveRequest, stream runtimev1.RuntimeService_RemoveServer) error {
	return rpc.HandleLong(req, stream, s.impl.Remove)
}

func (s server) Decide(req *runtimev1.DecideRequest, stream runtimev1.RuntimeService_DecideServer) error {
	return rpc.HandleLong(req, stream, s.impl.Decide)
}

func (s server) Traffic(req *runtimev1.TrafficRequest, stream runtimev1.RuntimeService_TrafficServer) error {
	return rpc.HandleLong(req, stream, s.impl.Traffic)
}

func (s server) Messages(req *runtimev1.MessagesRequest, stream runtimev1.RuntimeService_MessagesServer) error {
	return rpc.HandleLong(req, stream, s.impl.Messages)
}

func (s server) Mint(req *runtimev1.MintRequest, stream runtimev1.RuntimeService_MintServer) error {
	return rpc.HandleLong(req, stream, s.impl.Mint)
}
