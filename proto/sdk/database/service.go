package database

import (
	"google.golang.org/grpc"

	databasev1 "github.com/greenroom-dev/greenroom/proto/greenroom/database/v1"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/internal/rpc"
)

// Service wraps a Plugin for sdk.Serve. engine is the database that it is for, such as "postgres".
func Service(impl Plugin, engine string) sdk.Service {
	return sdk.Service{
		Offers:   []sdk.Offer{{Kind: Kind, Name: engine}},
		Register: func(s grpc.ServiceRegistrar) { databasev1.RegisterDatabaseServiceServer(s, server{impl: impl}) },
	}
}

type server struct {
	databasev1.UnimplementedDatabaseServiceServer

	impl Plugin
}

func (s server) Engines(req *databasev1.EnginesRequest, stream databasev1.DatabaseService_EnginesServer) error {
	return rpc.HandleLong(req, stream, s.impl.Engines)
}

func (s server) Install(req *databasev1.InstallRequest, stream databasev1.DatabaseService_InstallServer) error {
	return rpc.HandleLong(req, stream, s.impl.Install)
}

func (s server) Draft(req *databasev1.DraftRequest, stream databasev1.DatabaseService_DraftServer) error {
	return rpc.HandleLong(req, stream, s.impl.Draft)
}

func (s server) Seed(req *databasev1.SeedRequest, stream databasev1.DatabaseService_SeedServer) error {
	return rpc.HandleLong(req, stream, s.impl.Seed)
}

func (s server) Seal(req *databasev1.SealRequest, stream databasev1.DatabaseService_SealServer) error {
	return rpc.HandleLong(req, stream, s.impl.Seal)
}

func (s server) List(req *databasev1.ListRequest, stream databasev1.DatabaseService_ListServer) error {
	return rpc.HandleLong(req, stream, s.impl.List)
}

func (s server) Remove(req *databasev1.RemoveRequest, stream databasev1.DatabaseService_RemoveServer) error {
	return rpc.HandleLong(req, stream, s.impl.Remove)
}

func (s server) Branch(req *databasev1.BranchRequest, stream databasev1.DatabaseService_BranchServer) error {
	return rpc.HandleLong(req, stream, s.impl.Branch)
}

func (s server) Drop(req *databasev1.DropRequest, stream databasev1.DatabaseService_DropServer) error {
	return rpc.HandleLong(req, stream, s.impl.Drop)
}

func (s server) Query(req *databasev1.QueryRequest, stream databasev1.DatabaseService_QueryServer) error {
	return rpc.HandleLong(req, stream, s.impl.Query)
}

func (s server) Migrate(req *databasev1.MigrateRequest, stream databasev1.DatabaseService_MigrateServer) error {
	return rpc.HandleLong(req, stream, s.impl.Migrate)
}

func (s server) Watch(req *databasev1.WatchRequest, stream databasev1.DatabaseService_WatchServer) error {
	return rpc.HandleLong(req, stream, s.impl.Watch)
}

func (s server) Watched(req *databasev1.WatchedRequest, stream databasev1.DatabaseService_WatchedServer) error {
	return rpc.HandleLong(req, stream, s.impl.Watched)
}

func (s server) Publish(req *databasev1.PublishRequest, stream databasev1.DatabaseService_PublishServer) error {
	return rpc.HandleLong(req, stream, s.impl.Publish)
}

func (s server) Published(req *databasev1.PublishedRequest, stream databasev1.DatabaseService_PublishedServer) error {
	return rpc.HandleLong(req, stream, s.impl.Published)
}

func (s server) Fetch(req *databasev1.FetchRequest, stream databasev1.DatabaseService_FetchServer) error {
	return rpc.HandleLong(req, stream, s.impl.Fetch)
}

func (s server) Statements(req *databasev1.StatementsRequest, stream databasev1.DatabaseService_StatementsServer) error {
	return rpc.HandleLong(req, stream, s.impl.Statements)
}

func (s server) Diff(req *databasev1.DiffRequest, stream databasev1.DatabaseService_DiffServer) error {
	return rpc.HandleLong(req, stream, s.impl.Diff)
}
