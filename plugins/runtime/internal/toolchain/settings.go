package toolchain

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/trust"
)

// A manager's folder is shown if PATH leads into it, or has its program. One with no usual folder is shown if it is named.
var managers = []struct{ variable, folder, program string }{
	{"PYENV_ROOT", ".pyenv", ""},
	{"RBENV_ROOT", ".rbenv", ""},
	{"NODENV_ROOT", ".nodenv", ""},
	{"ASDF_DATA_DIR", ".asdf", ""},
	{"MISE_DATA_DIR", ".local/share/mise", ""},
	{"VOLTA_HOME", ".volta", ""},
	{"RUSTUP_HOME", ".rustup", "rustup"},
	{"UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", "uv"},
	{"GOROOT", "", ""},
	{"JAVA_HOME", "", ""},
	{"DOTNET_ROOT", "", ""},
}

var (
	versions = []string{"PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION", "RUSTUP_TOOLCHAIN"}
	// goSettings are for every process, since `go run` builds.
	goSettings = []string{"GOFLAGS", "GOTOOLCHAIN", "GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOSUMDB", "CGO_ENABLED"}
	registries = []string{
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "no_proxy", "all_proxy",
		"NPM_CONFIG_REGISTRY", "npm_config_registry", "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "COREPACK_NPM_REGISTRY",
		"PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_TRUSTED_HOST", "PIP_FIND_LINKS", "UV_DEFAULT_INDEX", "UV_INDEX_URL",
	}
	authorities = append([]string{"NODE_EXTRA_CA_CERTS", "SSL_CERT_DIR"}, trust.BundleVariables...)
)

// Env lists the variables that Find reads.
func Env() []string {
	names := slices.Concat([]string{"PATH", "HOME", "LANG", "XDG_CONFIG_HOME", "GOPROXY", "GOPATH", "GOMODCACHE"}, versions, goSettings, registries, authorities)
	for _, manager := range managers {
		names = append(names, manager.variable)
	}
	return names
}

func (f *finder) addSettings() {
	saved := readSettings(filepath.Join(cmp.Or(f.getenv("XDG_CONFIG_HOME"), f.home+"/.config"), "go", "env"))
	goEnv := func(name string) string { return cmp.Or(f.getenv(name), saved(name)) }
	for _, name := range goSettings {
		f.Env = pass(f.Env, name, goEnv(name))
	}
	proxy := goEnv("GOPROXY")
	if proxy == "" || hasCredential(proxy) {
		proxy = "https://proxy.golang.org,direct" // Go's own default
	}
	gopath, _, _ := strings.Cut(cmp.Or(goEnv("GOPATH"), f.home+"/go"), ":")
	named := filepath.Join(cmp.Or(goEnv("GOMODCACHE"), gopath+"/pkg/mod"), "cache", "download")
	if downloads := disk.Resolve(named); filepath.IsAbs(named) && !f.inCheckout(named) && !strings.ContainsAny(downloads, ",|") && f.show(downloads) {
		proxy = (&url.URL{Scheme: "file", Path: downloads}).String() + "|" + proxy
	}
	f.Env = append(f.Env, "GOPROXY="+proxy)

	if f.getenv("NPM_CONFIG_REGISTRY")+f.getenv("npm_config_registry") == "" {
		f.BuildEnv = pass(f.BuildEnv, "npm_config_registry", readSettings(f.home+"/.npmrc")("registry"))
	}
	for _, name := range registries {
		f.BuildEnv = pass(f.BuildEnv, name, f.getenv(name))
	}
	for _, name := range authorities {
		if path := f.getenv(name); filepath.IsAbs(path) && disk.Exists(path) && !f.inCheckout(path) && !f.tooWide(disk.Resolve(path)) {
			f.BuildEnv, f.BuildShow = pass(f.BuildEnv, name, disk.Resolve(path)), append(f.BuildShow, disk.Resolve(path))
		}
	}
}

func readSettings(path string) func(string) string {
	text, _ := os.ReadFile(path)
	return lookup(strings.Split(strings.TrimPrefix(string(text), "\uFEFF"), "\n"))
}

func pass(env []string, name, value string) []string {
	if value == "" || hasCredential(value) {
		return env
	}
	return append(env, name+"="+value)
}

// hasCredential is for a setting in which some URL has a user or a query.
func hasCredential(value string) bool { return strings.ContainsAny(value, "@?") }
