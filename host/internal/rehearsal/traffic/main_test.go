package traffic_test

import (
	"flag"
	"os"
	"testing"

	"github.com/greenroom-dev/greenroom/host/internal/api/jq"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == jq.WorkerCommand {
		jq.Serve(os.Stdin, os.Stdout)
		return
	}
	_ = flag.Set("rapid.seed", "1") // the command line may still choose another
	m.Run()
}
