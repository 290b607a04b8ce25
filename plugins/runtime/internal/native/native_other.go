//go:build !linux

package native

import (
	"os"
	goruntime "runtime"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/gateway"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/supervisor"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Role is for the processes inside a seal, of which there are none here.
func Role([]string) func() int { return nil }

// Open fails.
func Open(string, *os.File, *gateway.Gateway) (supervisor.Backend, error) { return nil, Supported() }

// Supported says why not.
func Supported() error { return unavailable(Check("")[0]) }

// Check has the one need that matters.
func Check(string) []runtime.Need {
	return []runtime.Need{{Name: "Linux", Detail: "the native runtime needs Linux's namespaces, and this is " + goruntime.GOOS, Fix: "Set runtime.kind to docker, or leave it out."}}
}
