// Package supervisor keeps one environment: its gateway, links, services, logs and expiry.
// It is a process of its own, outside the seal, and knows nothing of how the seal is made.
package supervisor

import (
	"context"
	"net"
	"os"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/gateway"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// An Opener makes a seal for the environment in dir. Whatever may outlive the supervisor keeps held open.
type Opener func(dir string, held *os.File, g *gateway.Gateway) (Backend, error)

// A Backend is a seal, in which nothing runs once the supervisor has died.
type Backend interface {
	// SetNames gives later processes the names of the services.
	SetNames(names []string)
	// Listen and Dial take a loopback address inside.
	Listen(address string) (net.Listener, error)
	Dial(address string) (net.Conn, error)
	// Build has run see each step through. environ is the user's.
	Build(ctx context.Context, req *runtime.BuildRequest, environ []string, run RunStep) (*runtime.Exit, error)
	// Site holds the files of the last build, whatever is built later.
	Site() (Site, error)
	// Broken is closed if the seal or its way to the gateway ends.
	Broken() <-chan struct{}
	// Close ends every process, and waits for that.
	Close()
}

// RunStep runs one step of a build to its end.
type RunStep func(ctx context.Context, site Site, step runtime.Step) (*runtime.Exit, error)

// A Site is where processes run.
type Site interface {
	Run(p runtime.Process, stdout, stderr *os.File) (Process, error)
	Close()
}

// A Process is a command and all its descendants.
type Process interface {
	// Wait returns its exit code once none of them is left.
	Wait() int
	// Probe says whether a command that runs beside it exits with 0.
	Probe(ctx context.Context, command string) bool
	// Stop kills them, after SIGTERM and a grace if there is one.
	Stop(grace time.Duration)
}
