// Package podmantest gives a test a container engine of its own: Podman, in new network, mount and
// PID namespaces, with its own storage and socket. It can pull nothing, so images are made of local files.
package podmantest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/containers"
)

const config = `[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
netns = "host"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
lock_type = "file"
image_copy_tmp_dir = %q
[network]
network_config_dir = %[1]q
`

// script makes a shell the first process, which reaps the others and ends them all when its stdin closes.
const script = `ip link set lo up; mount -t tmpfs tmpfs /run; mkdir -p /var/lib/containers; mount -t tmpfs tmpfs /var/lib/containers
podman --root "$0/root" --runroot /run/storage --tmpdir /run/libpod system service --time 0 "unix://$0/sock" &
cat >/dev/null`

// An Engine ends with its test.
type Engine struct {
	*containers.Engine

	// Host is its DOCKER_HOST.
	Host string
	// Env has that and the helper's folder, as NAME=value, for a process that is to use it.
	Env []string

	dir string
	end func()
}

// Start needs root, podman, runc and iproute2. Without them it skips the test or, in CI, fails it.
func Start(tb testing.TB) *Engine {
	tb.Helper()
	need(tb, "podman", "runc", "ip", "unshare")
	if os.Geteuid() != 0 {
		tb.Skip("an engine of the test's own needs root")
	}
	e, err := Launch(tb.Context())
	check(tb, err)
	tb.Cleanup(e.Stop)
	buildHelper(tb, e.dir)
	e.Env = append(e.Env, containers.HelperDirVariable+"="+e.dir)
	return e
}

// Launch is Start for a program that is no test, and has a helper of its own. It must Stop the engine.
func Launch(ctx context.Context) (_ *Engine, err error) {
	e := &Engine{end: func() {}}
	if e.dir, err = os.MkdirTemp("", "podman"); err != nil { // a socket's path must be short
		return nil, err
	}
	if err := e.launch(ctx); err != nil {
		e.Stop()
		return nil, err
	}
	return e, nil
}

func (e *Engine) launch(ctx context.Context) error {
	e.Host = "unix://" + e.dir + "/sock"
	e.Env = []string{"DOCKER_HOST=" + e.Host}
	log, err := os.Create(e.dir + "/log")
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command("unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "sh", "-ec", script, e.dir) //nolint:noctx // it ends in Stop
	cmd.Env, cmd.Stderr = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "HOME=" + e.dir, "TMPDIR=" + e.dir, "CONTAINERS_CONF=" + e.dir + "/containers.conf"}, log
	lifeline, err := cmd.StdinPipe()
	if err = errors.Join(err, os.WriteFile(e.dir+"/containers.conf", fmt.Appendf(nil, config, e.dir), 0o600)); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	e.end = func() { _, _ = lifeline.Close(), cmd.Wait() }
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if e.Engine, err = (containers.Endpoint{Host: e.Host, Source: "the test"}).Connect(ctx); err == nil {
			return nil
		} else if time.Now().After(deadline) {
			said, _ := os.ReadFile(log.Name())
			return fmt.Errorf("%w\n%s", err, said)
		}
	}
}

// Stop ends it, with its containers and its storage.
func (e *Engine) Stop() {
	e.empty()
	e.end()
	_ = os.RemoveAll(e.dir)
}

// Use sets Env in the test's own process.
func (e *Engine) Use(tb testing.TB) {
	tb.Helper()
	for _, pair := range e.Env {
		name, value, _ := strings.Cut(pair, "=")
		tb.Setenv(name, value)
	}
}

// empty removes the containers, whose cgroups are the one thing that would outlast the namespaces.
func (e *Engine) empty() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for try := 0; try < 2 && e.Engine != nil; try++ {
		list, _ := e.ContainerList(ctx, client.ContainerListOptions{All: true})
		for _, c := range list.Items {
			_ = e.Remove(ctx, c.ID)
		}
	}
}

func buildHelper(tb testing.TB, dir string) {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), "go", "build", "-ldflags=-s -w", "-o", filepath.Join(dir, "greenroom-gateway-linux-"+runtime.GOARCH),
		"github.com/greenroom-dev/greenroom/containers/cmd/greenroom-gateway")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("building the helper: %v\n%s", err, out)
	}
}

func need(tb testing.TB, programs ...string) {
	tb.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") != "" {
			tb.Fatal(err)
		} else if err != nil {
			tb.Skip(err)
		}
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
