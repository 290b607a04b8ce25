// Package native seals an environment with Linux's namespaces, and needs neither root nor a container engine.
package native

import (
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func unavailable(need runtime.Need) error {
	return sdk.Unavailablef("the seal needs %s: %s", need.Name, need.Detail).WithNext(need.Fix)
}
