// Command greenroom-plugin-mcpcatalog is Greenroom's protocol plugin for the
// tools of another MCP server, over stdio or Streamable HTTP.
package main

import (
	"encoding/json"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/mcpcatalog/internal/session"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
	"github.com/greenroom-dev/greenroom/proto/sdk/transport"
)

// idle is how long an unused session, and its process, is kept.
const idle = 5 * time.Minute

func main() {
	sdk.Serve(
		sdk.Info{
			Name:    "mcpcatalog",
			Version: "0.1.0",
			Env: append(inherited(),
				"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
				"SSL_CERT_FILE", "SSL_CERT_DIR",
			),
		},
		protocol.Service(&plugin{sessions: session.NewPool(transport.New(), idle)}, protocol.Offer{
			Name:   "mcp",
			Config: json.RawMessage(configSchema),
			Traits: protocol.Traits{Protocols: []string{"mcp"}, Runs: []string{"command"}, Routes: true},
		}),
	)
}
