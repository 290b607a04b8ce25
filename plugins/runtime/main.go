// Command greenroom-plugin-runtime runs a checkout's code sealed, behind an egress gateway.
package main

import (
	"os"
	"slices"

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
	sdk.Serve(
		sdk.Info{Name: "runtime", Version: "0.1.0", Env: slices.Compact(slices.Sorted(slices.Values(slices.Concat(toolchain.Env(), gateway.Env))))},
		runtime.Service(plugin{}, runtime.Offer{Name: "native"}),
	)
}

// role returns the main function of a process that the plugin started, if this is one.
func role(args []string) func() int {
	if len(args) == 3 && args[1] == supervisor.Flag {
		return func() int { return supervisor.Supervise(args[2], native.Open) }
	}
	return native.Role(args)
}
