// Command greenroom-plugin-postgres keeps goldens and their branches on private Postgres servers.
package main

import (
	"os"
	"slices"
	"sync"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/engine"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/golden"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/storage"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

func main() {
	if len(os.Args) == 3 && os.Args[1] == golden.SupervisorFlag {
		os.Exit(golden.Supervise(os.Args[2]))
	}
	sdk.Serve(
		sdk.Info{Name: "postgres", Version: "0.1.0", Env: slices.Compact(slices.Sorted(slices.Values(slices.Concat(engine.Env, storage.Env, containers.Env))))},
		database.Service(plugin{golden.NewKeeper(), &sync.Map{}}, "postgres"),
	)
}
