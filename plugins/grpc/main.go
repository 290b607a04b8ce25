// Command greenroom-plugin-grpc is Greenroom's protocol plugin for gRPC services,
// read from .proto files, descriptor sets or reflection.
package main

import (
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

type config struct {
	ImportPaths []string `json:"import_paths,omitempty" jsonschema:"Folders to look in first for the imports of .proto files."`
}

func main() {
	sdk.Serve(
		sdk.Info{
			Name:    "grpc",
			Version: "0.1.0",
			Env: []string{
				"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
				"SSL_CERT_FILE", "SSL_CERT_DIR",
			},
		},
		protocol.Service(newPlugin(), protocol.Offer{
			Name:   "grpc",
			Config: sdk.SchemaOf[config](),
			Traits: protocol.Traits{
				Protocols:     []string{"grpc"},
				Schemes:       map[string]protocol.Scheme{"grpc": {Protocol: "grpc", As: "http"}, "grpcs": {Protocol: "grpc", As: "https"}},
				Checks:        true,
				Routes:        true,
				OmitsDefaults: true,
				URL:           "grpc://127.0.0.1:50051",
				Extensions:    []string{".proto"},
				Pattern:       `(?m)^\s*service\s+\w+\s*\{`,
			},
		}),
	)
}
