package main

import (
	"context"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/docker"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/native"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/supervisor"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// An offer is one of the plugin's runtimes.
type offer struct {
	supervisor.Runtime

	traits runtime.Traits
	check  func(ctx context.Context, home string) []runtime.Need
	// supported, if set, is a check that costs nothing.
	supported func() error
}

func offers() []offer {
	return []offer{
		{
			Runtime:   supervisor.Runtime{Name: "native", Open: native.Open, Direct: true},
			check:     func(_ context.Context, home string) []runtime.Need { return native.Check(home) },
			supported: native.Supported,
		},
		{
			Runtime: supervisor.Runtime{Name: "docker", Open: docker.Open, Sweep: docker.Sweep},
			traits:  runtime.Traits{Images: true},
			check:   docker.Check,
		},
	}
}

func offerOf(name string) (offer, error) {
	for _, o := range offers() {
		if name == "" || name == o.Name {
			return o, nil
		}
	}
	return offer{}, sdk.Invalidf("runtime", "there is no runtime %q", name).WithNext("Set runtime.kind to native or docker.")
}

func folderOf(ref runtime.Ref) (supervisor.Folder, error) {
	o, err := offerOf(ref.Runtime)
	if err != nil {
		return supervisor.Folder{}, err
	}
	return supervisor.FolderOf(o.Runtime, ref)
}
