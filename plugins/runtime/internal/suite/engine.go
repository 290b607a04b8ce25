package suite

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/moby/moby/api/types/container"
	moby "github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/containers/tunnel"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// baseImage has sh and the client, and runs as a user.
const baseImage = "suite:1"

// Engine has the cases for the docker runtime.
var Engine = []Case{
	{"with no engine, the error has the fix and nothing is left", noEngine},
	{"an engine is reached over TCP alone, and may go away", overTCP},
	{"teardown removes its own and no other's", teardowns},
	{"a kill at any moment leaves nothing on the engine after Remove", engineKills},
	{"a missing image and bad paths give the cause and the fix", badImages},
	{"a Dockerfile is built from what the tree shows", dockerfiles},
	{"a failed build has its output in the log", failedBuilds},
	{"old images are pruned", pruning},
	{"an image needs no sh", shellless},
	{"an image's entrypoint sets up as root and becomes a user", officialImages},
	{"root in a container cannot undo the seal", rootInside},
}

func (w *world) labels() containers.Labels {
	return containers.Owned(w.ref.Home).With("environment", w.ref.ID)
}

func (w *world) containers() []container.Summary {
	if w.engine == nil {
		return nil
	}
	return must(w.engine.Containers(w.Context(), w.labels()))
}

// onEngine counts the environment's containers and volumes.
func (w *world) onEngine() int {
	count := len(w.containers())
	if w.engine != nil {
		for _, volume := range must(w.engine.VolumeList(w.Context(), moby.VolumeListOptions{})).Items {
			if w.labels().On(volume.Labels) {
				count++
			}
		}
	}
	return count
}

func (w *world) useHost(host string) {
	w.env = append(w.env, "DOCKER_HOST="+host)
	w.restartPlugin()
}

// explains checks that an error has a cause and a fix.
func (w *world) explains(cause, fix string) func(any, error) {
	return func(_ any, err error) {
		w.Helper()
		if known, ok := errors.AsType[*sdk.Error](err); !ok || !strings.Contains(known.Message, cause) || !strings.Contains(known.Next, fix) {
			w.Errorf("got %#v, want %q and %q", err, cause, fix)
		}
	}
}

func noEngine(w *world) {
	w.useHost("unix://" + w.top + "/absent.sock")
	unsealable(w)
	w.explains("absent.sock (DOCKER_HOST) does not answer: there is no such socket", "colima start")(w.plugin.Seal(w.Context(), &w.request))
	equal(w, "the number of environments", len(w.list()), 0)
	equal(w, "the removal", fmt.Sprint(*w.remove()), "{false []}")
}

func overTCP(w *world) {
	door := must(listen("tcp", "127.0.0.1:0"))
	defer door.Close()
	var up atomic.Pointer[context.Context]
	first, fall := context.WithCancel(w.Context())
	up.Store(&first)
	go func() {
		for conn, err := door.Accept(); err == nil; conn, err = door.Accept() {
			ctx := *up.Load()
			context.AfterFunc(ctx, func() { _ = conn.Close() })
			if engine, err := new(net.Dialer).DialContext(ctx, "unix", strings.TrimPrefix(w.engine.Host, "unix://")); err == nil {
				go tunnel.Join(conn, engine)
			}
		}
	}()
	w.useHost("tcp://" + door.Addr().String())
	w.request.Links = []runtime.Link{{Port: 5432, Network: "unix", Address: w.outside("unix", w.top+"/db", new(atomic.Int32))}}
	w.up()
	w.web()
	for _, c := range w.containers() {
		told := must(w.engine.ContainerInspect(w.Context(), c.ID, moby.ContainerInspectOptions{}))
		equal(w, "the engine's knowing a path of the user's", strings.Contains(string(told.Raw), w.top), false)
		equal(w, "the engine's log", told.Container.HostConfig.LogConfig.Type, "none")
	}
	w.prints("client send tcp localhost:5432; client get http://web:3000/app/readme", "5original")

	fall()
	w.eventually("it dies with its engine", func() bool { return w.inspect().State == runtime.Dead })
	if left := w.remove().Left; len(left) != 1 || !strings.Contains(left[0], door.Addr().String()) {
		w.Errorf("with no engine, Remove left %q", left)
	}
	up.Store(new(w.Context()))
	w.useHost("unix://" + w.top + "/another.sock")
	equal(w, "the removal", fmt.Sprint(*w.remove(), w.onEngine()), "{true []} 0")
}

func teardowns(w *world) {
	ctx := w.Context()
	var others []string
	for _, labels := range []containers.Labels{nil, w.labels().With("environment", "main-10"), containers.Owned(w.top).With("environment", w.ref.ID)} {
		others = append(others, must(w.engine.ContainerCreate(ctx, moby.ContainerCreateOptions{
			Config: &container.Config{Image: baseImage, Cmd: []string{"true"}, Labels: labels}, HostConfig: &container.HostConfig{NetworkMode: "none"},
		})).ID)
	}
	volume := must(w.engine.VolumeCreate(ctx, moby.VolumeCreateOptions{Labels: containers.Owned(w.ref.Home)})).Volume.Name
	w.fromDockerfile("FROM " + baseImage + "\nVOLUME /data\n")
	w.up()
	w.web()
	equal(w, "the number of containers and volumes", w.onEngine(), 4)

	w.signal("--supervise", os.Kill)
	w.eventually("its containers end by themselves", func() bool {
		return !strings.Contains(fmt.Sprint(w.containers()), string(container.StateRunning))
	})
	check(disk.Remove(w.ref.Home))
	equal(w, "the removal", fmt.Sprint(*w.remove(), w.onEngine()), "{true []} 0")
	for _, id := range others {
		must(w.engine.ContainerInspect(ctx, id, moby.ContainerInspectOptions{}))
	}
	must(w.engine.VolumeInspect(ctx, volume, moby.VolumeInspectOptions{}))
}

func engineKills(w *world) {
	w.images = []runtime.Image{{Name: baseImage}}
	w.up()
	w.web()
	w.signal("--supervise", os.Kill)
	w.eventually("a look at it clears the engine", func() bool { return w.inspect().State == runtime.Dead && w.gone() })
	w.up()
	w.web()
	must(w.engine.ContainerKill(w.Context(), w.gateway(), moby.ContainerKillOptions{}))
	w.eventually("it ends with its gateway", func() bool { return w.inspect().State == runtime.Dead && w.gone() })
	w.up()
	w.signal("--supervise", syscall.SIGSTOP)
	equal(w, "what a stalled supervisor leaves", fmt.Sprint(w.remove().Left, w.gone()), "[] true")

	random := rand.New(rand.NewPCG(9, 9))
	for round := range 6 {
		plugin, ctx := w.plugin, w.Context()
		call := func() { _, _ = plugin.Seal(ctx, &w.request) }
		if round%3 > 0 {
			w.up()
			call = func() {
				_, _ = plugin.Exec(ctx, &runtime.ExecRequest{Environment: w.ref, Process: runtime.Process{Name: "x", Command: "true"}})
			}
		}
		if round%3 == 2 {
			call = func() { _, _ = plugin.Remove(ctx, &runtime.RemoveRequest{Environment: w.ref}) }
		}
		go call()
		time.Sleep(time.Duration(random.Int64N(int64(300 * time.Millisecond))))
		w.restartPlugin()
		w.signal("--supervise", os.Kill)
		equal(w, fmt.Sprint("what is left in round ", round), fmt.Sprint(w.remove().Left, w.onEngine(), disk.Exists(w.folder())), "[] 0 false")
	}
}

func (w *world) gateway() string {
	for _, c := range w.containers() {
		if strings.Contains(c.Names[0], "-gateway-") {
			return c.ID
		}
	}
	panic("there is no gateway container")
}

func rootInside(w *world) {
	w.images = []runtime.Image{{Name: baseImage, User: "root"}}
	w.up()
	w.prints("id -u; grep NoNewPrivs /proc/self/status | cut -f2; ip -o link show up | cut -d' ' -f2", "0\n1\nlo:")
	for _, command := range []string{"client flush", "ip link set lo down", "touch /etc/greenroom/helper", "client unmount /etc/greenroom"} {
		w.fails(command)
	}
	w.fails("client send udp 192.0.2.7:9")
	w.eventually("the datagram is logged", func() bool {
		recent := must(w.plugin.Traffic(w.Context(), &runtime.TrafficRequest{Environment: w.ref, Tail: 1})).Recent
		return len(recent) == 1 && recent[0].Reason == runtime.UDP && recent[0].Host == "192.0.2.7"
	})
}
