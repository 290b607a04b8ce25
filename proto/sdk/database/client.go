package database

import (
	"context"

	"google.golang.org/grpc"

	databasev1 "github.com/greenroom-dev/greenroom/proto/greenroom/database/v1"
	"github.com/greenroom-dev/greenroom/proto/sdk/internal/rpc"
)

// NewClient returns the Plugin at the other end of a connection. Hosts and
// tests use it; a plugin does not.
func NewClient(conn grpc.ClientConnInterface) Plugin {
	return client{databasev1.NewDatabaseServiceClient(conn)}
}

type client struct {
	stub databasev1.DatabaseServiceClient
}

func (c client) Engines(ctx context.Context, req *EnginesRequest) (*Engines, error) {
	return rpc.CallLong[Engines](ctx, req, c.stub.Engines)
}

func (c client) Install(ctx context.Context, req *InstallRequest) (*Engines, error) {
	return rpc.CallLong[Engines](ctx, req, c.stub.Install)
}

func (c client) Draft(ctx context.Context, req *DraftRequest) (*Access, error) {
	return rpc.CallLong[Access](ctx, req, c.stub.Draft)
}

func (c client) Seed(ctx context.Context, req *SeedRequest) (*Seeded, error) {
	return rpc.CallLong[Seeded](ctx, req, c.stub.Seed)
}

func (c client) Seal(ctx context.Context, req *SealRequest) (*Golden, error) {
	return rpc.CallLong[Golden](ctx, req, c.stub.Seal)
}

func (c client) List(ctx context.Context, req *ListRequest) (*Shelf, error) {
	return rpc.CallLong[Shelf](ctx, req, c.stub.List)
}

func (c client) Remove(ctx context.Context, req *RemoveRequest) (*Done, error) {
	return rpc.CallLong[Done](ctx, req, c.stub.Remove)
}

func (c client) Branch(ctx context.Context, req *BranchRequest) (*Access, error) {
	return rpc.CallLong[Access](ctx, req, c.stub.Branch)
}

func (c client) Drop(ctx context.Context, req *DropRequest) (*Done, error) {
	return rpc.CallLong[Done](ctx, req, c.stub.Drop)
}

func (c client) Query(ctx context.Context, req *QueryRequest) (*Rows, error) {
	return rpc.CallLong[Rows](ctx, req, c.stub.Query)
}

func (c client) Migrate(ctx context.Context, req *MigrateRequest) (*Rehearsal, error) {
	return rpc.CallLong[Rehearsal](ctx, req, c.stub.Migrate)
}

func (c client) Watch(ctx context.Context, req *WatchRequest) (*Access, error) {
	return rpc.CallLong[Access](ctx, req, c.stub.Watch)
}

func (c client) Watched(ctx context.Context, req *WatchedRequest) (*Rehearsal, error) {
	return rpc.CallLong[Rehearsal](ctx, req, c.stub.Watched)
}

func (c client) Publish(ctx context.Context, req *PublishRequest) (*Done, error) {
	return rpc.CallLong[Done](ctx, req, c.stub.Publish)
}

func (c client) Published(ctx context.Context, req *PublishedRequest) (*Editions, error) {
	return rpc.CallLong[Editions](ctx, req, c.stub.Published)
}

func (c client) Fetch(ctx context.Context, req *FetchRequest) (*Done, error) {
	return rpc.CallLong[Done](ctx, req, c.stub.Fetch)
}

func (c client) Statements(ctx context.Context, req *StatementsRequest) (*Statements, error) {
	return rpc.CallLong[Statements](ctx, req, c.stub.Statements)
}

func (c client) Diff(ctx context.Context, req *DiffRequest) (*Diff, error) {
	return rpc.CallLong[Diff](ctx, req, c.stub.Diff)
}
