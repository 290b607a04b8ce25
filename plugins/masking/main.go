// Command greenroom-plugin-masking copies a Postgres database with its personal data replaced, and verifies the copy.
package main

import (
	"slices"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/masking"
)

func main() {
	// HOME has .pgpass and the certificates in .postgresql.
	env := append([]string{"HOME", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR"}, containers.Env...)
	sdk.Serve(
		sdk.Info{Name: "masking", Version: "0.1.0", Env: slices.Compact(slices.Sorted(slices.Values(env)))},
		masking.Service(plugin{}, "postgres"),
	)
}
