// Package podmantest gives a test a container engine of its own: Podman, in new network, mount and
// PID namespaces, with its own storage and socket. It can pull nothing, so images are made of local files.
package podmantest

import (
	"context"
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
}

// Start needs root, podman, runc and iproute2. Without them it skips the test or, in CI, fails it.
func Start(tb testing.TB) *Engine {
	tb.Helper()
	need(tb, "podman", "runc", "ip", "unshare")
	if os.Geteuid() != 0 {
		tb.Skip("an engine of the test's own needs root")
	}
	dir, err := os.MkdirTemp("", "podman") //nolint:usetesting // a socket's path must be short
	check(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	check(tb, os.WriteFile(dir+"/containers.conf", fmt.Appendf(nil, config, dir), 0o600))
	log, err := os.Create(dir + "/log")
	check(tb, err)
	defer log.Close()
	cmd := exec.Command("unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "sh", "-ec", script, dir) //nolint:noctx // it ends in the cleanup
	cmd.Env, cmd.Stderr = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "HOME=" + dir, "TMPDIR=" + dir, "CONTAINERS_CONF=" + dir + "/containers.conf"}, log
	lifeline, err := cmd.StdinPipe()
	check(tb, err)
	check(tb, cmd.Start())
	e := &Engine{Host: "unix://" + dir + "/sock"}
	e.Env = []string{"DOCKER_HOST=" + e.Host, containers.HelperDirVariable + "=" + dir}
	tb.Cleanup(func() {
		e.empty()
		_ = lifeline.Close()
		_ = cmd.Wait()
	})
	buildHelper(tb, dir)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if e.Engine, err = (containers.Endpoint{Host: e.Host, Source: "the test"}).Connect(tb.Context()); err == nil {
			return e
		} else if time.Now().After(deadline) {
			said, _ := os.ReadFile(log.Name())
			tb.Fatalf("%v\n%s", err, said)
		}
	}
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
