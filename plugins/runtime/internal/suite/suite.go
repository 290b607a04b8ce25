// Package suite holds the tests that a runtime must pass. They drive the test binary as the plugin,
// and a copy of it, named client, is the application inside.
package suite

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/containers/podmantest"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// A Case is one test.
type Case struct {
	name string
	test func(*world)
}

// Common has the cases for every runtime.
var Common = []Case{
	{"check finds nothing lacking", checkPasses},
	{"a process gets its variables and no others", processes},
	{"a process ends with its call, descendants and all", timeouts},
	{"bad requests are invalid", badRequests},
	{"each kind of service gets ready", kinds},
	{"a crash and a silence are told apart", failures},
	{"a restart keeps the address and resets the files", restarts},
	{"a service is reached with no relay, where the runtime can", directly},
	{"a stop gives a grace and then kills", stops},
	{"five environments share a port", sideBySide},
	{"links lead out and keep half-close", links},
	{"the gateway is trusted, and decides", egress},
	{"mail is captured", mail},
	{"servers outside see nothing", containment},
	{"hidden files stay hidden", hiding},
	{"the seal cannot be undone", undoing},
	{"secrets stay off the disk and out of argv", secrets},
	{"logs are bounded", floods},
	{"builds are cached and leave services alone", builds},
	{"a revision is laid over the checkout", revisions},
	{"it outlives the plugin and expires", lifetimes},
	{"a throwaway ends with the plugin", throwaways},
	{"it ends with its folder", folderDeleted},
}

// Local has those for a runtime that uses the machine's own toolchains and processes.
var Local = []Case{
	{"toolchains are shown, and the home folder is not", toolchains},
	{"root's files are not for the application", rootsFiles},
	{"a checkout may hold the state folder", stateInCheckout},
	{"processes share /tmp and a home", sharing},
	{"builds have the network and a home, and their layers are pruned", layers},
	{"a kill at any moment leaves nothing after Remove", kills},
}

// Refusing has the case for a machine that lacks what the runtime needs.
var Refusing = []Case{{"nothing starts, and the error has the fix", unsealable}}

// OnOverlay has that for one whose temporary folder is on overlayfs, as in a container.
var OnOverlay = []Case{{"the checkout and the state folder may be on overlayfs", onOverlay}}

// Run runs each case in a world of its own.
func Run(t *testing.T, lists ...[]Case) {
	t.Helper()
	bin := filepath.Join(OpenFolder(t), "bin")
	check(os.Mkdir(bin, 0o755))
	CopySelf(t, filepath.Join(bin, clientName))
	runAll(t, bin, nil, lists)
}

// RunOn is Run for the docker runtime.
func RunOn(t *testing.T, engine *podmantest.Engine, lists ...[]Case) {
	t.Helper()
	engine.Make(t, baseImage, podmantest.Image{
		Shell: true, Copy: map[string]string{"/usr/local/bin/" + clientName: must(os.Executable())},
		Instructions: "RUN mkdir -p /home/app && chown app /home/app\nUSER app",
	})
	runAll(t, "/nowhere", engine, lists)
}

func runAll(t *testing.T, bin string, engine *podmantest.Engine, lists [][]Case) {
	t.Helper()
	for _, cases := range lists {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				c.test(newWorld(t, bin, engine))
			})
		}
	}
}

// OpenFolder makes a temporary folder that any user may read.
func OpenFolder(t *testing.T) string {
	t.Helper()
	dir := must(os.MkdirTemp("", "seal")) //nolint:usetesting // t.TempDir is private, and cannot remove an overlay's folders
	check(os.Chmod(dir, 0o755))
	t.Cleanup(func() { _ = disk.Remove(dir) })
	return disk.Resolve(dir)
}

// CopySelf puts the test binary at a path.
func CopySelf(t *testing.T, to string) {
	t.Helper()
	self := must(os.Executable())
	if os.Link(self, to) == nil {
		return
	}
	from, copied := must(os.Open(self)), must(os.OpenFile(to, os.O_CREATE|os.O_WRONLY, 0o755))
	must(io.Copy(copied, from))
	check(errors.Join(from.Close(), copied.Close()))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// A world is a user with a checkout, a plugin and one environment. Its paths are awkward on purpose.
type world struct {
	*testing.T

	plugin  runtime.Plugin
	process *plugintest.Plugin
	top     string
	home    string
	env     []string
	request runtime.SealRequest
	ref     runtime.Ref
	tree    runtime.Tree
	cache   string

	// engine is nil, and there are no images, for the native runtime.
	engine *podmantest.Engine
	images []runtime.Image
}

func newWorld(t *testing.T, bin string, engine *podmantest.Engine) *world {
	t.Helper()
	top := OpenFolder(t)
	w := &world{T: t, top: top, home: top + "/user"}
	state := w.home + "/state, of: " + strings.Repeat("long ", 25)
	w.ref, w.cache = runtime.Ref{Home: state + "/environments", ID: "main-1"}, state+"/cache"
	w.tree = runtime.Tree{Dir: w.home + `/my shop,v:2\x`, Hide: []string{state}}
	w.request = runtime.SealRequest{Expires: time.Now().Add(5 * time.Minute), Names: []string{"web", "jobs"}, Egress: runtime.Egress{Default: runtime.Block}}
	w.env = []string{"PATH=" + bin + ":/usr/bin:/bin", "HOME=" + w.home}
	if w.engine = engine; engine != nil {
		w.ref.Runtime, w.env = "docker", append(w.env, engine.Env...)
		w.images = []runtime.Image{{Name: baseImage, Checkout: true}, {Service: "web", Name: baseImage, Checkout: true}}
	}
	w.write(w.tree.Dir+"/app/readme", "original")
	w.restartPlugin()
	return w
}

func (w *world) restartPlugin() {
	if w.process != nil {
		w.process.Stop()
	}
	w.process = plugintest.Start(w.T, w.env...)
	w.plugin = w.process.Runtime()
}

func (w *world) write(path, content string) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(content), 0o755))
}

func (w *world) ok(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// seal makes the environment, which ends with the test's folder if nothing removes it.
func (w *world) seal() *world {
	w.Helper()
	w.request.Environment = w.ref
	_, err := w.plugin.Seal(w.Context(), &w.request)
	w.ok(err)
	return w
}

func (w *world) up() {
	w.Helper()
	w.seal().build("plain")
}

func (w *world) buildRequest(stamp string, commands ...string) *runtime.BuildRequest {
	req := &runtime.BuildRequest{Environment: w.ref, Tree: w.tree, Cache: w.cache, Stamp: stamp, Images: w.images, Timeout: 5 * time.Minute}
	for _, command := range commands {
		req.Steps = append(req.Steps, runtime.Step{Service: "web", Command: command})
	}
	return req
}

func (w *world) build(stamp string, commands ...string) *runtime.Exit {
	w.Helper()
	exit, err := w.plugin.Build(w.Context(), w.buildRequest(stamp, commands...))
	w.ok(err)
	return exit
}

func (w *world) log(name string) string {
	var lines []string
	for _, line := range must(w.plugin.Logs(w.Context(), &runtime.LogsRequest{Environment: w.ref, Name: name, Tail: 1000})).Lines {
		if line.Stream != "runtime" {
			lines = append(lines, line.Text)
		}
	}
	return strings.Join(lines, "\n")
}

// run returns a command's output and its exit code.
func (w *world) run(command string, env ...runtime.Variable) (string, int) {
	w.Helper()
	p := runtime.Process{Name: rand.Text(), Command: command, Env: env}
	exit, err := w.plugin.Exec(w.Context(), &runtime.ExecRequest{Environment: w.ref, Process: p, Timeout: 5 * time.Minute})
	w.ok(err)
	return w.log(p.Name), exit.Code
}

func (w *world) prints(command, want string, env ...runtime.Variable) {
	w.Helper()
	if got, code := w.run(command, env...); got != want || code != 0 {
		w.Errorf("%s\nexited with %d and printed %q, want %q", command, code, got, want)
	}
}

func (w *world) fails(command string) {
	w.Helper()
	if got, code := w.run(command); code == 0 || code == 127 {
		w.Errorf("%s\nexited with %d and printed %q, want a refusal", command, code, got)
	}
}

func (w *world) start(name, command string, req runtime.StartRequest) *runtime.Status {
	w.Helper()
	req.Environment, req.Process.Name, req.Process.Command = w.ref, name, command
	status, err := w.plugin.Start(w.Context(), &req)
	w.ok(err)
	return status
}

func (w *world) web() *runtime.Status {
	w.Helper()
	status := w.start("web", "client serve 127.0.0.1:3000", runtime.StartRequest{Kind: runtime.Web, Port: 3000})
	if status.Phase != runtime.Ready {
		w.Fatalf("web is %+v: %s", status, w.log("web"))
	}
	return status
}

func (w *world) inspect() *runtime.Environment {
	return must(w.plugin.Inspect(w.Context(), &runtime.InspectRequest{Environment: w.ref}))
}

func (w *world) list() []runtime.Environment {
	return must(w.plugin.List(w.Context(), &runtime.ListRequest{Home: w.ref.Home, Runtime: w.ref.Runtime})).Environments
}

func (w *world) needs() []runtime.Need {
	return must(w.plugin.Check(w.Context(), &runtime.CheckRequest{Home: w.ref.Home, Runtime: w.ref.Runtime})).Needs
}

func (w *world) remove() *runtime.Removal {
	return must(w.plugin.Remove(w.Context(), &runtime.RemoveRequest{Environment: w.ref}))
}

func (w *world) eventually(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("it never happened that %s", what)
		}
	}
}

func (w *world) refused(what string, reason sdk.Reason) func(any, error) {
	return func(_ any, err error) {
		w.Helper()
		if known, ok := errors.AsType[*sdk.Error](err); !ok || known.Reason != reason {
			w.Errorf("%s gave %v, want an error that is %s", what, err, reason)
		}
	}
}

func equal[T comparable](w *world, what string, got, want T) {
	w.Helper()
	if got != want {
		w.Errorf("%s is %+v, want %+v", what, got, want)
	}
}
