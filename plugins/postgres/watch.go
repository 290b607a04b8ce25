package main

import (
	"context"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/golden"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/replay"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// A watched is a database that a command is being watched on.
type watched struct {
	golden database.Ref
	branch string
}

func (p plugin) Watch(ctx context.Context, req *database.WatchRequest) (*database.Access, error) {
	var target replay.Target
	var err error
	if req.Branch == "" {
		target.Owner, target.Superuser, err = p.keeper.DraftLogins(req.Golden)
	} else {
		err = golden.OnBranch(ctx, req.Golden, req.Branch, func(owner, superuser pg.Login, _ string) error {
			target.Owner, target.Superuser = owner, superuser
			return nil
		})
	}
	var watch *replay.Watch
	if err == nil {
		_, _ = p.Watched(ctx, &database.WatchedRequest{Golden: req.Golden, Branch: req.Branch}) // any that its caller has given up
		watch, err = replay.NewWatch(ctx, target, req)
	}
	if err != nil {
		return explained[database.Access](nil, err)
	}
	p.watches.Store(watched{req.Golden, req.Branch}, watch)
	return &database.Access{URL: watch.Login.URL()}, nil
}

func (p plugin) Watched(ctx context.Context, req *database.WatchedRequest) (*database.Rehearsal, error) {
	found, _ := p.watches.LoadAndDelete(watched{req.Golden, req.Branch})
	watch, ok := found.(*replay.Watch)
	if !ok {
		return nil, sdk.Invalidf("branch", "no command is being watched on that database").WithNext("Run it again.")
	}
	return explained(watch.End(ctx, req))
}
