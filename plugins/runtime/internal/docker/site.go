package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"golang.org/x/sys/unix"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/containers/divert"
	"github.com/greenroom-dev/greenroom/containers/tunnel"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/supervisor"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/trust"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// capabilities are enough for an entrypoint that sets up files as root and becomes another user. None touches the network's rules.
var capabilities = strings.Fields("CHOWN DAC_OVERRIDE FOWNER FSETID KILL SETGID SETUID SETPCAP NET_BIND_SERVICE SYS_CHROOT")

// prefixes are where images keep their packages. Those that are relative start at the process's folder.
var prefixes = strings.Fields("/usr /usr/local /usr/local/bundle /opt/* /venv /root/.local /home/*/.local .venv venv vendor vendor/bundle")

// A site runs each process in a new container of an image.
type site struct {
	*seal

	image *built
}

func (site) Close() {}

// Health is the image's HEALTHCHECK, which is about the image's own command.
func (s site) Health(p runtime.Process) string {
	if p.Command != "" || len(p.Entrypoint)+len(p.Args) > 0 {
		return ""
	}
	test := s.engine.Healthcheck(s.life, s.image.found)
	if len(test) < 2 {
		return ""
	}
	if test[0] == "CMD-SHELL" {
		return strings.Join(test[1:], " ")
	}
	var words []string
	for _, word := range test[1:] {
		words = append(words, quote(word))
	}
	return strings.Join(words, " ")
}

func (s site) Run(p runtime.Process, stdout, stderr *os.File) (supervisor.Process, error) {
	spec := s.spec(p)
	if spec.Line == "" && len(spec.Args) == 0 {
		return nil, sdk.Invalidf("command", "%s has no command, and nor has its image", p.Name).WithNext("Give it one, or its Dockerfile a CMD.")
	}
	name := s.name(p.Name)
	labels := s.labels.With("container", name)
	host := container.HostConfig{
		NetworkMode: container.NetworkMode("container:" + s.gateway.ID), Init: new(false),
		CapDrop: []string{"ALL"}, CapAdd: capabilities, SecurityOpt: []string{"no-new-privileges"},
		Mounts: []mount.Mount{{Type: mount.TypeVolume, Source: s.gatewayName, Target: trust.Dir, ReadOnly: true}},
	}
	// The engine would make these itself, but without labels.
	for i, target := range slices.Sorted(maps.Keys(s.image.config.Volumes)) {
		host.Mounts = append(host.Mounts, mount.Mount{Type: mount.TypeVolume, Source: fmt.Sprint(name, "-", i), Target: path.Join("/", target)})
	}
	remove := func() { s.engine.RemoveAll(s.life, labels) } // Close removes what this leaves
	helper, err := s.attach(name, container.Config{Image: s.image.id, Labels: labels, User: "0:0", WorkingDir: "/", Entrypoint: []string{helperPath}}, host)
	if err != nil {
		remove()
		return nil, s.unstarted(p.Name, err)
	}
	r := &process{helper: helper, remove: remove}
	if r.Running, err = helper.Run(s.life, spec, duplicate(stdout), duplicate(stderr)); err != nil {
		_ = helper.Close()
		remove()
		return nil, s.unstarted(p.Name, err)
	}
	return r, nil
}

func (s site) unstarted(name string, err error) error {
	if refusal, ok := errors.AsType[tunnel.Refusal](err); ok {
		return sdk.Invalidf("", "%s cannot start: %s", name, refusal).WithNext("Check its dir, user and workdir.")
	}
	if image, failed := s.engine.Present(s.life, s.image.id); image == nil && failed == nil {
		return sdk.Unavailablef("the image of %s has been removed from the engine", name).WithNext("Start the environment again.")
	}
	return s.engine.Explain("starting "+name, err)
}

// duplicate gives a file that outlasts the original or, if there are none to spare, nil, whose writes fail.
func duplicate(f *os.File) *os.File {
	fd, _ := unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 3)
	return os.NewFile(uintptr(fd), f.Name())
}

func (s site) spec(p runtime.Process) tunnel.Process {
	image := s.image
	s.mu.Lock()
	defer s.mu.Unlock()
	spec := tunnel.Process{
		Line: p.Command, User: cmp.Or(image.User, image.config.User), Workdir: image.workdir(), Env: environ(image.config.Env, p.Env),
		Names: s.names, Resolver: divert.Resolver, Authority: s.authority, Bundles: slices.Clone(trust.SystemBundles),
	}
	if image.Checkout {
		spec.Dir = p.Dir
	}
	switch {
	case len(p.Entrypoint) > 0: // the image's arguments were for its own entrypoint
		spec.Args = slices.Concat(p.Entrypoint, p.Args)
	case len(p.Args) > 0:
		spec.Args = slices.Concat(image.config.Entrypoint, p.Args)
	default:
		spec.Args = slices.Concat(image.config.Entrypoint, image.config.Cmd)
	}
	if len(spec.Args) > 0 && spec.Args[0] == "" { // which is how an entrypoint is taken away
		spec.Args = spec.Args[1:]
	}
	for _, prefix := range prefixes {
		for _, pattern := range trust.OwnBundles {
			spec.Bundles = append(spec.Bundles, path.Join(prefix, pattern))
		}
	}
	return spec
}

// environ lays the runtime's variables over an image's, and a process's own over both.
func environ(image []string, own []runtime.Variable) []string {
	var all []runtime.Variable
	for _, pair := range slices.Concat(image, trust.Variables()) {
		name, value, _ := strings.Cut(pair, "=")
		all = append(all, runtime.Variable{Name: name, Value: value})
	}
	return trust.WithVariables([]string{"PYTHONUNBUFFERED=1", "npm_config_update_notifier=false", "JAVA_TOOL_OPTIONS=" + trust.JavaOptions}, append(all, own...))
}

type process struct {
	*tunnel.Running

	helper *containers.Attached
	remove func()
}

func (p *process) Wait() int {
	code, err := p.Running.Wait()
	if _ = p.helper.Close(); err != nil {
		p.remove() // only the engine can tell that nothing is left
		return 128 + int(unix.SIGKILL)
	}
	go p.remove()
	return code
}

func (p *process) Probe(ctx context.Context, command string) bool {
	return p.Running.Probe(ctx, command) == nil
}

// Stop does not depend on the helper, which what it runs could have stalled.
func (p *process) Stop(grace time.Duration) {
	time.AfterFunc(grace+5*time.Second, func() { _ = p.helper.Close() })
	p.Running.Stop(grace)
}
