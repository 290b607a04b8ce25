// Package supervisor keeps one environment: its gateway, links, services, logs and expiry.
// It is a process of its own, outside the seal, and knows nothing of how the seal is made.
package supervisor

import (
	"context"
	"io"
	"net"
	"os"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/gateway"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// A Runtime is one way to make seals.
type Runtime struct {
	Name string
	Open Opener
	// Direct says that its Backend dials real sockets inside the seal, which can be handed on.
	Direct bool
	// Sweep, if set, removes what a seal that has ended may have left outside its folder, which may be gone.
	// It says whether there was anything, and what is left. No supervisor has the folder meanwhile.
	Sweep func(ctx context.Context, dir string) (found bool, left []string)
}

// An Opener makes a seal for the environment in dir. Whatever may outlive the supervisor keeps held open.
type Opener func(dir string, held *os.File, g *gateway.Gateway) (Backend, error)

// A Backend is a seal, in which nothing runs once the supervisor has died.
type Backend interface {
	// SetNames gives later processes the names of the services.
	SetNames(names []string)
	// Listen and Dial take a loopback address inside.
	Listen(address string) (net.Listener, error)
	Dial(address string) (net.Conn, error)
	Build(ctx context.Context, job Job) (*runtime.Exit, error)
	// Site holds a service's files as of the last build, whatever is built later.
	Site(service string) (Site, error)
	// Broken is closed if the seal or its way to the gateway ends.
	Broken() <-chan struct{}
	// Close ends every process, and waits for that.
	Close()
}

// A Job is a build, with the means to do it.
type Job struct {
	*BuildRequest

	Run RunStep
	// Log leads to the build's log, for what is not done by Run.
	Log io.Writer
}

// RunStep runs one step of a build to its end.
type RunStep func(ctx context.Context, site Site, step runtime.Step) (*runtime.Exit, error)

// A Site is where processes run.
type Site interface {
	// Run does not keep the files, which are closed when it returns.
	Run(p runtime.Process, stdout, stderr *os.File) (Process, error)
	// Health is the site's own health command for a process, or "".
	Health(p runtime.Process) string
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
