package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/capture"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/gateway"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/logs"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/supervisor"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// plugin passes each call on to an environment's supervisor, or reads its folder.
type plugin struct{}

func in[T any](ref runtime.Ref, do func(supervisor.Folder) (*T, error)) (*T, error) {
	folder, err := folderOf(ref)
	if err != nil {
		return nil, err
	}
	return do(folder)
}

func ask[T any](ctx context.Context, ref runtime.Ref, req any) (*T, error) {
	return in(ref, func(f supervisor.Folder) (*T, error) { return supervisor.Call[T](ctx, f, req) })
}

func (plugin) Check(ctx context.Context, req *runtime.CheckRequest) (*runtime.Readiness, error) {
	o, err := offerOf(req.Runtime)
	if err != nil {
		return nil, err
	}
	return &runtime.Readiness{Needs: o.check(ctx, req.Home)}, nil
}

func (plugin) Seal(ctx context.Context, req *runtime.SealRequest) (*runtime.Environment, error) {
	o, err := offerOf(req.Environment.Runtime)
	if o.supported != nil {
		err = o.supported()
	}
	if err := errors.Join(err, checkEdges(req)); err != nil {
		return nil, err
	}
	return in(req.Environment, func(f supervisor.Folder) (*runtime.Environment, error) { return f.Seal(ctx, req) })
}

func checkEdges(req *runtime.SealRequest) error {
	if req.Expires.IsZero() {
		return sdk.Invalidf("expires", "an environment needs an expiry")
	}
	for _, name := range req.Names {
		if name == "" || strings.ContainsAny(name, " \t\r\n#") {
			return sdk.Invalidf("names", "%q cannot be a host's name", name)
		}
	}
	for _, link := range req.Links {
		if link.Port < 1 || link.Port > 65535 || link.Network != "tcp" && link.Network != "unix" {
			return sdk.Invalidf("links", "a link has a port from 1 to 65535, and leads to tcp or unix")
		}
	}
	return nil
}

func (plugin) Build(ctx context.Context, req *runtime.BuildRequest) (*runtime.Exit, error) {
	return ask[runtime.Exit](ctx, req.Environment, &supervisor.BuildRequest{BuildRequest: *req, Environ: os.Environ()})
}

func (plugin) Exec(ctx context.Context, req *runtime.ExecRequest) (*runtime.Exit, error) {
	return ask[runtime.Exit](ctx, req.Environment, req)
}

func (plugin) Start(ctx context.Context, req *runtime.StartRequest) (*runtime.Status, error) {
	return ask[runtime.Status](ctx, req.Environment, req)
}

func (plugin) Stop(ctx context.Context, req *runtime.StopRequest) (*runtime.Done, error) {
	if _, err := ask[runtime.Environment](ctx, req.Environment, req); err != nil && !errors.Is(err, supervisor.ErrEnded) {
		return nil, err
	}
	return &runtime.Done{}, nil
}

func (plugin) Inspect(ctx context.Context, req *runtime.InspectRequest) (*runtime.Environment, error) {
	return in(req.Environment, func(f supervisor.Folder) (*runtime.Environment, error) {
		e, err := f.Inspect(ctx)
		if err == nil && e.State == runtime.Dead {
			f.Bury(ctx)
		}
		return e, err
	})
}

func (plugin) List(ctx context.Context, req *runtime.ListRequest) (*runtime.Environments, error) {
	entries, err := os.ReadDir(req.Home)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all := &runtime.Environments{}
	for _, entry := range entries {
		folder, err := folderOf(runtime.Ref{Home: req.Home, ID: entry.Name(), Runtime: req.Runtime})
		if err != nil || !entry.IsDir() {
			continue
		}
		e, err := folder.Inspect(ctx)
		if err != nil {
			return nil, err
		}
		if e.State != runtime.Absent {
			all.Environments = append(all.Environments, supervisor.WithoutVariables(*e))
		}
	}
	return all, nil
}

func (plugin) Logs(_ context.Context, req *runtime.LogsRequest) (*runtime.Logs, error) {
	return in(req.Environment, func(f supervisor.Folder) (*runtime.Logs, error) { return logs.Read(f.Logs(), req) })
}

func (plugin) Extend(ctx context.Context, req *runtime.ExtendRequest) (*runtime.Environment, error) {
	return ask[runtime.Environment](ctx, req.Environment, req)
}

func (plugin) Remove(ctx context.Context, req *runtime.RemoveRequest) (*runtime.Removal, error) {
	return in(req.Environment, func(f supervisor.Folder) (*runtime.Removal, error) { return f.Remove(ctx) })
}

func (plugin) Decide(_ context.Context, req *runtime.DecideRequest) (*runtime.Decisions, error) {
	return gateway.Decide(req)
}

func (plugin) Traffic(_ context.Context, req *runtime.TrafficRequest) (*runtime.Traffic, error) {
	return in(req.Environment, func(f supervisor.Folder) (*runtime.Traffic, error) { return gateway.ReadTraffic(f.Gateway(), req.Tail) })
}

func (plugin) Messages(ctx context.Context, req *runtime.MessagesRequest) (*runtime.Messages, error) {
	return in(req.Environment, func(f supervisor.Folder) (*runtime.Messages, error) { return capture.Read(ctx, f.Gateway(), req) })
}

func (plugin) Mint(ctx context.Context, req *runtime.MintRequest) (*runtime.Token, error) {
	return ask[runtime.Token](ctx, req.Environment, req)
}
