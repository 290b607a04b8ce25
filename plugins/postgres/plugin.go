package main

import (
	"context"
	"io"
	"sync"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/diff"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/engine"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/golden"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/replay"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/seed"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/storage"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

type plugin struct {
	keeper *golden.Keeper
	// watches has a *replay.Watch for each watched.
	watches *sync.Map
}

func (plugin) Engines(ctx context.Context, req *database.EnginesRequest) (*database.Engines, error) {
	if req.Image != "" {
		found, err := engine.InImage(ctx, req.Image, req.Pull)
		return explained(&database.Engines{Engines: []database.Engine{found}}, err)
	}
	return &database.Engines{Engines: engine.All(ctx), Install: engine.Advice(0)}, nil
}

func (p plugin) Install(ctx context.Context, req *database.InstallRequest) (*database.Engines, error) {
	if err := engine.Install(ctx, req.Version); err != nil {
		return nil, err
	}
	return p.Engines(ctx, &database.EnginesRequest{})
}

func (p plugin) Draft(ctx context.Context, req *database.DraftRequest) (*database.Access, error) {
	return explained(p.keeper.Draft(ctx, req))
}

func (p plugin) Seed(ctx context.Context, req *database.SeedRequest) (*database.Seeded, error) {
	owner, superuser, err := p.keeper.DraftLogins(req.Golden)
	switch {
	case err != nil || req.Schema == (database.Migrations{}) || req.File != "" && !seed.NeedsTables(req.File):
	case req.Schema.Runner == database.Command:
		return &database.Seeded{NeedsTables: true}, nil
	default:
		err = replay.Build(ctx, replay.Target{Owner: owner, Superuser: superuser}, req.Schema)
	}
	if err == nil && req.File != "" {
		err = seed.RunFile(ctx, seed.Target{Owner: owner, Superuser: superuser}, req.File)
	}
	return explained(&database.Seeded{}, err)
}

func (p plugin) Seal(ctx context.Context, req *database.SealRequest) (*database.Golden, error) {
	return explained(p.keeper.Seal(ctx, req.Golden))
}

func (plugin) List(ctx context.Context, req *database.ListRequest) (*database.Shelf, error) {
	return explained(golden.List(ctx, req.Home))
}

func (p plugin) Remove(ctx context.Context, req *database.RemoveRequest) (*database.Done, error) {
	return done(p.keeper.Remove(ctx, req.Golden))
}

func (p plugin) Branch(ctx context.Context, req *database.BranchRequest) (*database.Access, error) {
	return explained(p.keeper.Branch(ctx, req))
}

func (plugin) Drop(ctx context.Context, req *database.DropRequest) (*database.Done, error) {
	return done(golden.Drop(ctx, req.Golden, req.Name))
}

func (plugin) Query(ctx context.Context, req *database.QueryRequest) (*database.Rows, error) {
	return explained(golden.Query(ctx, req))
}

func (plugin) Migrate(ctx context.Context, req *database.MigrateRequest) (out *database.Rehearsal, err error) {
	err = golden.OnBranch(ctx, req.Golden, req.Branch, func(owner, superuser pg.Login, journal string) (err error) {
		out, err = replay.Run(ctx, replay.Target{Owner: owner, Superuser: superuser, Journal: journal}, req)
		return err
	})
	return explained(out, err)
}

func (plugin) Statements(ctx context.Context, req *database.StatementsRequest) (*database.Statements, error) {
	return explained(golden.Statements(ctx, req))
}

func (plugin) Diff(ctx context.Context, req *database.DiffRequest) (out *database.Diff, err error) {
	names := []string{req.Baseline, req.Candidate}
	if req.Again != "" {
		names = append(names, req.Again)
	}
	err = golden.OnReaders(ctx, req.Golden, names, func(readers []pg.Login, folder string) (err error) {
		out, err = diff.Run(ctx, readers, folder, req)
		return err
	})
	return explained(out, err)
}

func (p plugin) Publish(ctx context.Context, req *database.PublishRequest) (*database.Done, error) {
	return done(storage.Put(ctx, req.Storage, req.Golden.ID, req.Record, func(archive io.Writer) error {
		return p.keeper.Dump(ctx, req.Golden, archive)
	}))
}

func (plugin) Published(ctx context.Context, req *database.PublishedRequest) (*database.Editions, error) {
	editions, err := storage.List(ctx, req.Storage)
	return explained(&database.Editions{Editions: editions}, err)
}

// Fetch deletes a draft that it could not fill, so that part of an archive, or a forged one, is never sealed.
func (p plugin) Fetch(ctx context.Context, req *database.FetchRequest) (*database.Done, error) {
	owner, superuser, err := p.keeper.DraftLogins(req.Golden)
	if err != nil {
		return nil, err
	}
	err = storage.Get(ctx, req.Storage, req.Golden.ID, func(archive io.Reader) error {
		return seed.Run(ctx, seed.Target{Owner: owner, Superuser: superuser}, "the archive of golden "+req.Golden.ID, archive)
	})
	if err != nil {
		_ = p.keeper.Remove(ctx, req.Golden)
	}
	return done(err)
}
