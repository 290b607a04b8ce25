// Command greenroom-plugin-compose reads a Compose file for `greenroom init`. It is a
// binary of its own because the library compiles its schemas whenever a process starts.
package main

import (
	"io"

	"github.com/sirupsen/logrus"

	"github.com/greenroom-dev/greenroom/plugins/compose/internal/compose"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/stack"
)

func main() {
	logrus.SetOutput(io.Discard) // the library's warnings may quote a value
	sdk.Serve(sdk.Info{Name: "compose", Version: "0.1.0", Env: compose.Env}, stack.Serve(compose.Reader{}, "compose"))
}
