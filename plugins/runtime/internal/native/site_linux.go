package native

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/greenroom-dev/greenroom/containers/divert"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/jail"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/supervisor"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/toolchain"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/trust"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Where the two homes are inside. A build's is its HOME, and later processes find their packages there.
const (
	home      = "/run/greenroom/home"
	buildHome = "/run/greenroom/build"
)

// etc has patterns for what programs need of the machine's /etc, none of which holds a credential.
var etc = strings.Fields(`alternatives ld.so.cache ld.so.conf ld.so.conf.d localtime timezone os-release debian_version *-release
	services protocols mime.types magic terminfo fonts locale.alias gai.conf java* .java python3* perl php ImageMagick*
	ssl/certs ssl/cert.pem ssl/ca-bundle.pem ssl/openssl.cnf pki/ca-trust pki/java pki/tls/certs pki/tls/cert.pem pki/tls/openssl.cnf
	ca-certificates crypto-policies`)

// packages has the variables that keep package managers in the build's home, with their folders there.
var packages = [][2]string{
	{"GOPATH", "go"},
	{"GOCACHE", ".cache/go-build"},
	{"CARGO_HOME", ".cargo"},
	{"PYTHONUSERBASE", ".local"},
	{"npm_config_cache", ".npm"},
	{"XDG_CACHE_HOME", ".cache"},
	{"XDG_DATA_HOME", ".local/share"},
	{"GRADLE_USER_HOME", ".gradle"},
	{"GEM_HOME", ".gem"},
}

// A site runs processes among a tree's files: in the seal or, for a build, in its builder.
type site struct {
	*seal
	*tree

	builder *jail.Jail
}

func (*site) Health(runtime.Process) string { return "" }

func (s *site) Close() { s.layer.Close() }

type process struct {
	*jail.Process

	sweep func()
}

func (p process) Wait() int {
	code := p.Process.Wait()
	p.sweep()
	return code
}

func (s *site) Run(p runtime.Process, stdout, stderr *os.File) (supervisor.Process, error) {
	scratch, err := os.MkdirTemp(s.seal.dir, "process-")
	if err != nil {
		return nil, err
	}
	sweep := sync.OnceFunc(func() { go disk.Remove(scratch) }) //nolint:errcheck // what stays goes with the environment
	spec, j := s.spec(p, scratch), s.jail
	if s.builder != nil {
		j, err = s.builder, s.forBuild(&spec)
	} else {
		s.forSeal(&spec)
	}
	spec.Env = trust.WithVariables(spec.Env, p.Env)
	var started *jail.Process
	if err == nil {
		started, err = j.Run(spec, stdout, stderr)
	}
	if err != nil {
		sweep()
		return nil, explain(err)
	}
	return process{started, sweep}, nil
}

func (s *site) spec(p runtime.Process, scratch string) jail.Spec {
	path := slices.Concat(s.tools.Path, []string{buildHome + "/go/bin", buildHome + "/.local/bin", buildHome + "/.cargo/bin", buildHome + "/.gem/bin"})
	spec := jail.Spec{
		Command: p.Command, Dir: filepath.Join(s.at, p.Dir), Scratch: scratch,
		Env:  append([]string{"PATH=" + strings.Join(path, ":"), "USER=greenroom", "LOGNAME=greenroom", "PYTHONUNBUFFERED=1", "npm_config_update_notifier=false"}, s.tools.Env...),
		Show: slices.Concat(toolchain.System, s.tools.Show), Homes: s.tools.Homes, Hide: s.hide,
		Files: map[string][]byte{
			"/etc/group":         fmt.Appendf(nil, "root:x:0:\ngreenroom:x:%d:\nnogroup:x:65534:\n", jail.UID),
			"/etc/nsswitch.conf": []byte("passwd: files\ngroup: files\nhosts: files dns\n"),
			"/etc/hostname":      []byte(jail.Hostname + "\n"),
		},
		Links: map[string]string{"/var/tmp": "/tmp", "/var/run": "/run", "/etc/mtab": "/proc/self/mounts"},
	}
	maps.Copy(spec.Links, s.tools.Links)
	for _, variable := range packages {
		spec.Env = append(spec.Env, variable[0]+"="+buildHome+"/"+variable[1])
	}
	for _, pattern := range etc {
		paths, _ := filepath.Glob("/etc/" + pattern)
		spec.Show = append(spec.Show, paths...)
	}
	return spec
}

func setHome(spec *jail.Spec, dir string) {
	spec.Env = append(spec.Env, "HOME="+dir)
	spec.Files["/etc/passwd"] = fmt.Appendf(nil, "root:x:0:0::/root:/bin/sh\ngreenroom:x:%d:%[1]d::%s:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n", jail.UID, dir)
}

func (s *site) forBuild(spec *jail.Spec) error {
	setHome(spec, buildHome)
	spec.Env = append(spec.Env, s.tools.BuildEnv...)
	spec.Show = append(spec.Show, s.tools.BuildShow...)
	spec.Files["/etc/resolv.conf"], _ = os.ReadFile("/etc/resolv.conf")
	hosts, _ := os.ReadFile("/etc/hosts")
	spec.Files["/etc/hosts"] = append(hosts, "\n127.0.0.1 "+jail.Hostname+"\n"...)
	checkout := jail.Volume{At: s.at, Base: s.tree.dir, Upper: s.layer.Files()}
	if s.copied {
		checkout.Base = ""
	}
	tmp := filepath.Join(spec.Scratch, "tmp")
	spec.Volumes = []jail.Volume{{At: "/tmp", Upper: tmp}, {At: buildHome, Upper: s.buildHome()}, checkout}
	return os.Mkdir(tmp, 0o700)
}

func (s *site) forSeal(spec *jail.Spec) {
	setHome(spec, home)
	s.mu.Lock()
	names := strings.Join(s.names, " ")
	s.mu.Unlock()
	resolver, _, _ := strings.Cut(divert.Resolver, ":")
	spec.Files["/etc/resolv.conf"] = []byte("nameserver " + resolver + "\n")
	spec.Files["/etc/hosts"] = fmt.Appendf(nil, "127.0.0.1 localhost %s %s\n::1 ip6-localhost\n", jail.Hostname, names)
	maps.Copy(spec.Files, s.trust())
	spec.Env = append(append(spec.Env, trust.Variables()...), "JAVA_TOOL_OPTIONS="+trust.JavaOptions)

	bundles := slices.Clone(trust.SystemBundles)
	prefixes := append([]string{"/usr", "/usr/local", buildHome + "/.local", buildHome + "/.gem"}, s.tools.Show...)
	for _, name := range []string{".venv", "venv", "vendor", "vendor/bundle"} {
		prefixes = append(prefixes, filepath.Join(spec.Dir, name))
	}
	for _, prefix := range prefixes {
		for _, pattern := range trust.OwnBundles {
			bundles = append(bundles, filepath.Join(prefix, pattern), filepath.Join(prefix, "versions/*", pattern))
		}
	}
	spec.Covers = map[string][]string{trust.Bundle: bundles}

	checkout := jail.Volume{At: s.at}
	if !s.copied {
		checkout.Base = s.tree.dir
	}
	if s.layer != nil {
		checkout.Layer = s.layer.Files()
	}
	spec.Volumes = []jail.Volume{{At: "/tmp", Upper: s.path("tmp")}, {At: home, Upper: s.path("home")}, {At: buildHome, Layer: s.buildHome()}, checkout}
}
