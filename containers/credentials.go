package containers

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/moby/moby/api/types/registry"
)

// hub is the name under which Docker Hub's login is kept.
const hub = "https://index.docker.io/v1/"

// registryOf gives one name to all the ways in which a file may write a registry.
func registryOf(address string) string {
	host, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://"), "/")
	if host == "docker.io" || host == "index.docker.io" || host == "registry-1.docker.io" {
		return hub
	}
	return host
}

// logins reads the files of `docker login` and `podman login`. One that cannot be read has none.
func logins() []settings {
	paths := []string{
		os.Getenv("REGISTRY_AUTH_FILE"), filepath.Join(configDir(), "config.json"),
		filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "containers", "auth.json"), filepath.Join(os.Getenv("HOME"), ".config", "containers", "auth.json"),
	}
	all := make([]settings, len(paths))
	for i, path := range paths {
		if i == 0 || filepath.IsAbs(path) {
			_ = readJSON(path, &all[i])
		}
	}
	return all
}

// login returns the user's for a registry, if there is one.
func login(ctx context.Context, address string) (registry.AuthConfig, bool) {
	address = registryOf(address)
	for _, config := range logins() {
		if helper := cmp.Or(config.CredHelpers[address], config.CredsStore); helper != "" {
			if auth, ok := askHelper(ctx, helper, address); ok {
				return auth, true
			}
		}
		for _, key := range slices.Sorted(maps.Keys(config.Auths)) {
			saved := config.Auths[key]
			pair, _ := base64.StdEncoding.DecodeString(saved.Auth)
			if user, password, ok := strings.Cut(string(pair), ":"); registryOf(key) == address && (ok || saved.IdentityToken != "") {
				return registry.AuthConfig{ServerAddress: address, Username: user, Password: password, IdentityToken: saved.IdentityToken}, true
			}
		}
	}
	return registry.AuthConfig{}, false
}

func askHelper(ctx context.Context, helper, address string) (registry.AuthConfig, bool) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "docker-credential-"+helper, "get")
	cmd.Stdin = strings.NewReader(address)
	out, err := cmd.Output()
	var got struct{ Username, Secret string }
	if err != nil || json.Unmarshal(out, &got) != nil || got.Secret == "" {
		return registry.AuthConfig{}, false
	}
	if got.Username == "<token>" {
		return registry.AuthConfig{ServerAddress: address, IdentityToken: got.Secret}, true
	}
	return registry.AuthConfig{ServerAddress: address, Username: got.Username, Password: got.Secret}, true
}

// allLogins is for a build, whose Dockerfile may name any registry.
func allLogins(ctx context.Context) map[string]registry.AuthConfig {
	all := map[string]registry.AuthConfig{}
	for _, config := range logins() {
		for _, address := range slices.Concat(slices.Collect(maps.Keys(config.Auths)), slices.Collect(maps.Keys(config.CredHelpers))) {
			if auth, ok := login(ctx, address); ok {
				all[auth.ServerAddress] = auth
			}
		}
	}
	return all
}
