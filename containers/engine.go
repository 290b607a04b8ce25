// Package containers is what plugins share to use a container engine through the Docker Engine API:
// finding it, images, labels, and containers that run Greenroom's helper.
package containers

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/docker/go-connections/tlsconfig"
	"github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/proto/sdk"
)

const (
	// patience allows for an engine that a connection has to wake.
	patience    = 15 * time.Second
	startEngine = "Start Docker Desktop, OrbStack, Colima (`colima start`), Podman (`podman machine start`, or `systemctl --user start podman.socket`) or Docker (`sudo systemctl start docker`)"
)

// An Engine is one that has answered. Its errors for the user are *sdk.Error.
type Engine struct {
	*client.Client

	Endpoint Endpoint
	// Name has its product and version.
	Name   string
	Podman bool

	arch atomic.Pointer[string]
}

// widenPath is for a program that was started from the Dock, and so lacks the PATH on which the docker CLI and its helpers are.
var widenPath = sync.OnceFunc(func() {
	if home := os.Getenv("HOME"); runtime.GOOS == "darwin" {
		_ = os.Setenv("PATH", os.Getenv("PATH")+":/usr/local/bin:/opt/homebrew/bin:"+home+"/.docker/bin:"+home+"/.orbstack/bin:/Applications/Docker.app/Contents/Resources/bin")
	}
})

// Connect finds the engine as the docker CLI does, and then at the usual sockets of others.
func Connect(ctx context.Context) (*Engine, error) {
	all, first := endpoints()
	if first != nil {
		return nil, first
	}
	for _, endpoint := range all {
		engine, err := endpoint.Connect(ctx)
		if err == nil {
			return engine, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, cmp.Or[error](first, sdk.Unavailablef("no container engine was found: DOCKER_HOST is not set, no Docker context is chosen, and none of the usual sockets exists").
		WithNext(startEngine+", installing one if need be, or set DOCKER_HOST."))
}

// Connect agrees on a version of the API with the engine there.
func (e Endpoint) Connect(ctx context.Context) (*Engine, error) {
	widenPath()
	var podman atomic.Pointer[string]
	c, err := e.client(client.WithHTTPResponseHook(func(res *http.Response) { podman.CompareAndSwap(nil, new(res.Header.Get("Libpod-Api-Version"))) }))
	if err != nil {
		return nil, sdk.Unavailablef("the container engine at %s (%s) cannot be used: %v", e.Host, e.Source, err).
			WithNext("Correct " + e.Source + ". An address starts with unix://, tcp:// or ssh://, and TLS takes ca.pem, cert.pem and key.pem.")
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err = c.Ping(ctx, client.PingOptions{NegotiateAPIVersion: true})
	if version := podman.Load(); err == nil && version != nil && *version != "" {
		return &Engine{Client: c, Endpoint: e, Name: "Podman " + *version, Podman: true}, nil
	}
	var version client.ServerVersionResult
	if err == nil {
		version, err = c.ServerVersion(ctx, client.ServerVersionOptions{})
	}
	if err != nil {
		_ = c.Close()
		return nil, e.silent(err)
	}
	if version.Os != "linux" {
		_ = c.Close()
		return nil, sdk.Unavailablef("the container engine at %s runs %s containers", e.Host, version.Os).WithNext("Switch it to Linux containers.")
	}
	engine := &Engine{Client: c, Endpoint: e, Name: "Docker " + version.Version}
	engine.arch.Store(&version.Arch)
	return engine, nil
}

func (e Endpoint) client(hook client.Opt) (*client.Client, error) {
	options := []client.Opt{client.WithHost(e.Host), client.WithAPIVersionFromEnv(), hook}
	switch scheme, _, _ := strings.Cut(e.Host, "://"); {
	case scheme == "ssh":
		dial, err := overSSH(e.Host)
		if err != nil {
			return nil, err
		}
		options[0] = client.WithHTTPClient(&http.Client{Transport: &http.Transport{DialContext: dial, IdleConnTimeout: 30 * time.Second}})
	case scheme != "unix" && scheme != "tcp" && scheme != "npipe":
		return nil, errors.New("that kind of address is not known")
	case e.Certificates != "":
		present := func(name string) string {
			if _, err := os.Stat(filepath.Join(e.Certificates, name)); err != nil {
				return ""
			}
			return filepath.Join(e.Certificates, name)
		}
		config, err := tlsconfig.Client(tlsconfig.Options{
			CAFile: present("ca.pem"), CertFile: present("cert.pem"), KeyFile: present("key.pem"), InsecureSkipVerify: e.Unverified, ExclusiveRootPools: true,
		})
		if err != nil {
			return nil, err
		}
		options = append([]client.Opt{client.WithHTTPClient(&http.Client{Transport: &http.Transport{TLSClientConfig: config}})}, options...)
	}
	return client.New(options...)
}

// silent explains an engine that gave no answer.
func (e Endpoint) silent(err error) error {
	cause, fix := err.Error(), startEngine+", or correct "+e.Source+"."
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case errors.Is(err, fs.ErrPermission) || strings.Contains(cause, "permission denied"):
		cause, fix = "you may not open its socket", "Join the socket's group (`sudo usermod -aG docker $USER`) and log in again, or use a rootless engine."
	case errors.Is(err, fs.ErrNotExist):
		cause = "there is no such socket"
	case errors.Is(err, context.DeadlineExceeded):
		cause = "it was silent for " + patience.String()
	case untrusted || strings.Contains(cause, "tls:") || strings.Contains(cause, "HTTPS"):
		fix = "Set DOCKER_TLS_VERIFY=1, and DOCKER_CERT_PATH to the folder of that engine's ca.pem, cert.pem and key.pem."
	case strings.HasPrefix(e.Host, "ssh://"):
		fix = "Check that `ssh` logs in there without a prompt, and that `docker version` works there."
	case strings.Contains(cause, "API version") || strings.Contains(cause, "client version"):
		fix = "Unset DOCKER_API_VERSION, or upgrade the engine: API " + client.MinAPIVersion + " is the oldest that serves."
	case client.IsErrConnectionFailed(err) && strings.Contains(cause, "daemon running"):
		cause = "nothing listens there"
	}
	return sdk.Unavailablef("the container engine at %s (%s) does not answer: %s", e.Host, e.Source, cause).WithNext(fix)
}

// Explain gives an error of the engine's, met while doing something, a next step.
func (e *Engine) Explain(doing string, err error) error {
	if _, known := errors.AsType[*sdk.Error](err); known || err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if client.IsErrConnectionFailed(err) {
		return e.Endpoint.silent(err)
	}
	return sdk.Unavailablef("%s failed while %s: %s", e.Name, doing, said(err)).WithNext("Check that the engine runs containers and that its disk has room, and run `greenroom doctor`.")
}

func said(err error) string {
	return strings.TrimPrefix(strings.TrimSpace(err.Error()), "Error response from daemon: ")
}
