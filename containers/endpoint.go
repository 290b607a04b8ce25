package containers

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// Env names the variables that this package reads, and those that ssh and credential helpers need.
var Env = []string{
	"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS", "DOCKER_TLS_VERIFY", "DOCKER_API_VERSION",
	"REGISTRY_AUTH_FILE", "HOME", "PATH", "TMPDIR", "XDG_RUNTIME_DIR", "SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS", HelperDirVariable,
}

// An Endpoint is where an engine answers. It holds no secret, so it may be saved.
type Endpoint struct {
	Host string
	// Source says what named it.
	Source string
	// Certificates is the folder of ca.pem, cert.pem and key.pem, any of which may be absent. It is "" for no TLS.
	Certificates string `json:",omitempty"`
	Unverified   bool   `json:",omitempty"`
	// Context is the docker CLI's name for it, if it has one.
	Context string `json:",omitempty"`
}

// settings are those of the docker CLI's config.json.
type settings struct {
	CurrentContext string
	CredsStore     string
	CredHelpers    map[string]string
	Auths          map[string]struct{ Auth, IdentityToken string }
}

func configDir() string {
	return cmp.Or(os.Getenv("DOCKER_CONFIG"), filepath.Join(os.Getenv("HOME"), ".docker"))
}

// readJSON takes a file that is absent or empty as saying nothing.
func readJSON(path string, into any) error {
	raw, err := os.ReadFile(path)
	text := strings.TrimSpace(strings.TrimPrefix(string(raw), "\uFEFF"))
	if errors.Is(err, fs.ErrNotExist) || err == nil && text == "" {
		return nil
	} else if err == nil {
		err = json.Unmarshal([]byte(text), into)
	}
	if err != nil {
		return sdk.Unavailablef("%s cannot be read: %v", path, err).WithNext("Mend that file, or set DOCKER_HOST to the engine's address.")
	}
	return nil
}

// endpoints returns the one that the user has chosen or, with no choice, each usual socket that exists.
func endpoints() ([]Endpoint, error) {
	if host := os.Getenv("DOCKER_HOST"); host != "" {
		e := Endpoint{Host: host, Source: "DOCKER_HOST"}
		if !strings.Contains(host, "://") {
			e.Host = "tcp://" + host
		}
		if verify := os.Getenv("DOCKER_TLS_VERIFY") != ""; strings.HasPrefix(e.Host, "tcp://") && (verify || os.Getenv("DOCKER_TLS") != "") {
			e.Certificates, e.Unverified = cmp.Or(os.Getenv("DOCKER_CERT_PATH"), configDir()), !verify
		}
		return []Endpoint{e}, nil
	}
	config := settings{CurrentContext: os.Getenv("DOCKER_CONTEXT")}
	if config.CurrentContext == "" {
		if err := readJSON(filepath.Join(configDir(), "config.json"), &config); err != nil {
			return nil, err
		}
	}
	if name := config.CurrentContext; name != "" && name != "default" {
		e, err := fromContext(name)
		return []Endpoint{e}, err
	}
	return slices.DeleteFunc(usualSockets(), func(e Endpoint) bool {
		path, unix := strings.CutPrefix(e.Host, "unix://")
		_, err := os.Stat(path)
		return unix && err != nil
	}), nil
}

func fromContext(name string) (Endpoint, error) {
	id := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	var meta struct {
		Endpoints map[string]struct {
			Host          string
			SkipTLSVerify bool
		}
	}
	if err := readJSON(filepath.Join(configDir(), "contexts", "meta", id, "meta.json"), &meta); err != nil {
		return Endpoint{}, err
	}
	docker := meta.Endpoints["docker"]
	if docker.Host == "" {
		return Endpoint{}, sdk.Unavailablef("there is no Docker context named %q", name).WithNext("Choose one of `docker context ls` with `docker context use`, or unset DOCKER_CONTEXT.")
	}
	e := Endpoint{Host: docker.Host, Source: "the Docker context " + name, Context: name}
	dir := filepath.Join(configDir(), "contexts", "tls", id, "docker")
	if _, err := os.Stat(dir); strings.HasPrefix(e.Host, "tcp://") && (err == nil || docker.SkipTLSVerify) {
		e.Certificates, e.Unverified = dir, docker.SkipTLSVerify
	}
	return e, nil
}

func usualSockets() []Endpoint {
	all := []Endpoint{{Host: client.DefaultDockerHost, Source: "the default socket"}}
	home, run := os.Getenv("HOME"), os.Getenv("XDG_RUNTIME_DIR")
	for _, s := range []struct{ owner, dir, path string }{
		{"Docker Desktop", home, ".docker/run/docker.sock"},
		{"Docker Desktop", home, ".docker/desktop/docker.sock"},
		{"OrbStack", home, ".orbstack/run/docker.sock"},
		{"Colima", home, ".colima/default/docker.sock"},
		{"Colima", home, ".config/colima/default/docker.sock"},
		{"Rancher Desktop", home, ".rd/docker.sock"},
		{"rootless Docker", run, "docker.sock"},
		{"Podman", run, "podman/podman.sock"},
		{"Podman", os.Getenv("TMPDIR"), "podman/podman-machine-default-api.sock"},
		{"Podman", home, ".local/share/containers/podman/machine/podman.sock"},
		{"Podman", "/run", "podman/podman.sock"},
	} {
		if s.dir != "" {
			all = append(all, Endpoint{Host: "unix://" + filepath.Join(s.dir, s.path), Source: "the usual socket of " + s.owner})
		}
	}
	return all
}
