// Command greenroom-plugin-runtime runs a checkout's code sealed, behind an egress gateway.
package main

import "github.com/greenroom-dev/greenroom/proto/sdk"

func main() {
	sdk.Serve(sdk.Info{Name: "runtime", Version: "0.1.0"})
}
