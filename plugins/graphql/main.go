// Command greenroom-plugin-graphql is Greenroom's protocol plugin for GraphQL.
package main

import (
	"github.com/greenroom-dev/greenroom/plugins/graphql/internal/config"
	"github.com/greenroom-dev/greenroom/plugins/graphql/internal/schema"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
	"github.com/greenroom-dev/greenroom/proto/sdk/transport"
)

// sourcePattern matches SDL that declares a query root, and an introspection result.
const sourcePattern = `(?m)^\x{FEFF}?[ \t]*(?:type\s+Query\b|schema\s*[{@])|"__schema"\s*:\s*\{`

func main() {
	sdk.Serve(
		sdk.Info{
			Name:    "graphql",
			Version: "0.1.0",
			Env: []string{
				"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
				"SSL_CERT_FILE", "SSL_CERT_DIR",
			},
		},
		protocol.Service(&plugin{client: transport.New(), schemas: schema.NewStore()}, protocol.Offer{
			Name:   "graphql",
			Config: sdk.SchemaOf[config.Config](),
			Traits: protocol.Traits{
				Protocols: []string{"graphql"}, Selects: true, Checks: true, Routes: true, URL: "http://127.0.0.1:4000/graphql",
				Extensions: []string{".graphql", ".graphqls", ".gql", ".json"},
				Pattern:    sourcePattern,
			},
		}),
	)
}
