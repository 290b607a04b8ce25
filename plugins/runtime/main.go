// Command greenroom-plugin-runtime runs a checkout's code sealed, behind an egress gateway.
package main

import (
	"os"
	"slices"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/gateway"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/native"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/supervisor"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/toolchain"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func main() {
	if run := role(os.Args); run != nil {
		os.Exit(run())
	}
	var offered []runtime.Offer
	for _, o := range offers() {
		offered = append(offered, runtime.Offer{Name: o.Name, Traits: o.traits})
	}
	sdk.Serve(
		sdk.Info{Name: "runtime", Version: "0.1.0", Env: slices.Compact(slices.Sorted(slices.Values(slices.Concat(toolchain.Env(), gateway.Env, containers.Env))))},
		runtime.Service(plugin{}, offered...),
	)
}

// role returns the main function of a process that the plugin started, if this is one.
func role(args []string) func() int {
	if len(args) == 4 && args[1] == supervisor.Flag {
		if o, err := offerOf(args[2]); err == nil {
			return func() int { return supervisor.Supervise(o.Runtime, args[3]) }
		}
	}
	return native.Role(args)
}
