// Command greenroom-plugin-load learns a mix from recorded traffic, and sends HTTP requests on a schedule.
package main

import (
	"context"
	"runtime"
	"runtime/debug"

	"github.com/greenroom-dev/greenroom/plugins/load/internal/generator"
	"github.com/greenroom-dev/greenroom/plugins/load/internal/recorded"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

func main() {
	// The heap is mostly histograms, which cost little to collect. By default a long run would let as much garbage gather beside them.
	debug.SetGCPercent(20)
	// One thread sends far more than an application takes, and leaves it the other cores. More spend their time waking each other.
	runtime.GOMAXPROCS(1)
	sdk.Serve(sdk.Info{Name: "load", Version: "0.1.0"}, load.Service(&plugin{}, "http"))
}

type plugin struct {
	generator.Generator
}

func (*plugin) Learn(ctx context.Context, req *load.LearnRequest) (*load.Traffic, error) {
	return recorded.Learn(ctx, req)
}
