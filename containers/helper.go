package containers

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/image"
	"github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/containers/tunnel"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

const (
	// HelperDirVariable names the folder of the helper's binaries, where that is not the plugin's.
	HelperDirVariable = "GREENROOM_GATEWAY_DIR"
	// HelperPath is where the helper is in its image.
	HelperPath = "/greenroom-gateway"
	// Repository starts the name of each image that Greenroom builds. No public registry has such a name.
	Repository = "localhost/greenroom/"
)

// Helper returns the helper's binary for the engine's architecture.
func (e *Engine) Helper() ([]byte, error) {
	dir := os.Getenv(HelperDirVariable)
	if dir == "" {
		self, _ := os.Executable()
		self, _ = filepath.EvalSymlinks(self)
		dir = filepath.Dir(self)
	}
	binary, err := os.ReadFile(filepath.Join(dir, "greenroom-gateway-linux-"+e.Arch))
	if err != nil {
		return nil, sdk.Unavailablef("Greenroom's helper for the engine's linux/%s is missing: %v", e.Arch, err).
			WithNext("Copy it from the bin folder of an archive for " + e.Arch + ", or run `make install GATEWAY_ARCHS=" + e.Arch + "`.")
	}
	return binary, nil
}

// HelperImage names an image that has only the helper, and builds it if need be.
func (e *Engine) HelperImage(ctx context.Context) (string, error) {
	binary, err := e.Helper()
	if err != nil {
		return "", err
	}
	tag := fmt.Sprintf("%sgateway:%.8x", Repository, sha256.Sum256(binary))
	if found, err := e.Present(ctx, tag); found != nil || err != nil {
		return tag, err
	}
	labels := Labels{}.With("image", "gateway")
	err = e.Build(ctx, Build{Tag: tag, Dockerfile: "Dockerfile", Labels: labels, Context: func(files *tar.Writer) error {
		return errors.Join(
			AddFile(files, "Dockerfile", 0o644, fmt.Appendf(nil, "FROM scratch\nCOPY helper %s\nENTRYPOINT [%[1]q]\n", HelperPath)),
			AddFile(files, "helper", 0o755, binary))
	}}, io.Discard)
	if err == nil {
		e.Prune(ctx, labels, 3, tag)
	}
	return tag, e.Explain("building the gateway's image", err)
}

// Prune removes the images in Repository that have the labels, but for the newest few, those in use and one to spare.
func (e *Engine) Prune(ctx context.Context, labels Labels, kept int, spare string) {
	list, _ := e.ImageList(ctx, client.ImageListOptions{Filters: labels.Filter()}) // the next build tries again
	slices.SortStableFunc(list.Items, func(a, b image.Summary) int { return cmp.Compare(b.Created, a.Created) })
	for _, found := range list.Items {
		for _, tag := range found.RepoTags {
			if !labels.On(found.Labels) || !strings.HasPrefix(tag, Repository) || tag == spare {
				continue
			}
			if kept--; kept <= 0 {
				_, _ = e.ImageRemove(ctx, tag, client.ImageRemoveOptions{PruneChildren: true})
			}
		}
	}
}

// An Attached container has the helper for its first process, and ends when its tunnel does.
type Attached struct {
	*tunnel.Tunnel

	ID string
}

// Attach makes and starts a container whose entrypoint is the helper, and waits until that answers.
// The engine keeps no log of it. The caller removes it, unless there is an error.
func (e *Engine) Attach(ctx context.Context, name string, config container.Config, host container.HostConfig) (*Attached, error) {
	return e.attach(ctx, name, config, host, nil)
}

// Visit is Attach for an image that lacks the helper. It is copied in, and runs in place of the image's entrypoint.
func (e *Engine) Visit(ctx context.Context, config container.Config, host container.HostConfig) (*Attached, error) {
	binary, err := e.Helper()
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	files := tar.NewWriter(&archive)
	if err := errors.Join(AddFile(files, HelperPath[1:], 0o755, binary), files.Close()); err != nil {
		return nil, err
	}
	config.Entrypoint, config.Cmd = []string{HelperPath}, nil
	return e.attach(ctx, "", config, host, &archive)
}

// attach unpacks files, a tar that may be nil, in the container before it starts.
func (e *Engine) attach(ctx context.Context, name string, config container.Config, host container.HostConfig, files io.Reader) (*Attached, error) {
	config.OpenStdin, config.StdinOnce, config.AttachStdin, config.AttachStdout, config.AttachStderr = true, true, true, true, true
	config.Healthcheck, host.LogConfig = &container.HealthConfig{Test: []string{"NONE"}}, container.LogConfig{Type: "none"}
	if host.NetworkMode.IsContainer() {
		config.Labels = Labels(config.Labels).With("joins", host.NetworkMode.ConnectedContainer())
	}
	// An engine goes on making a container when its client hangs up, and only the answer has the id.
	lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
	defer cancel()
	made, err := e.ContainerCreate(lasting, client.ContainerCreateOptions{Name: name, Config: &config, HostConfig: &host})
	if err != nil {
		return nil, e.Explain("making a container", err)
	}
	if files != nil {
		_, err = e.CopyToContainer(lasting, made.ID, client.CopyToContainerOptions{DestinationPath: "/", Content: files})
	}
	var t *tunnel.Tunnel
	if err == nil {
		t, err = e.start(lasting, made.ID)
	}
	if err != nil {
		_ = e.Remove(context.WithoutCancel(ctx), made.ID)
		return nil, e.Explain("starting a container", err)
	}
	return &Attached{Tunnel: t, ID: made.ID}, nil
}

type attachment struct {
	net.Conn

	stdout *io.PipeReader
}

func (a attachment) Read(p []byte) (int, error) { return a.stdout.Read(p) }
func (a attachment) Close() error               { return errors.Join(a.stdout.Close(), a.Conn.Close()) }

func (e *Engine) start(ctx context.Context, id string) (*tunnel.Tunnel, error) {
	// ContainerAttach cannot send an empty detachKeys, without which Podman looks for ctrl-p in what is not a terminal.
	conn, err := e.DialHijack(ctx, fmt.Sprintf("http://%s/v%s/containers/%s/attach?stream=1&stdin=1&stdout=1&stderr=1&detachKeys=", client.DummyHost, e.ClientVersion(), id), "tcp", nil)
	if err != nil {
		return nil, err
	}
	stdout, writer := io.Pipe()
	var complaint firstBytes
	copied := make(chan struct{})
	go func() {
		_, err := stdcopy.StdCopy(writer, &complaint, conn)
		writer.CloseWithError(err)
		close(copied)
	}()
	t := tunnel.Outside(attachment{conn, stdout})
	if _, err = e.ContainerStart(ctx, id, client.ContainerStartOptions{}); err != nil {
		_ = t.Close()
		return nil, err
	}
	if err := t.Do(ctx, tunnel.OpPing, nil); err != nil {
		_ = t.Close()
		<-copied
		return nil, fmt.Errorf("the helper did not answer (%w): %s", err, bytes.TrimSpace(complaint))
	}
	return t, nil
}

type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), 1000-len(*b))]...)
	return len(p), nil
}

// Sidecar runs the helper alone, with no capabilities, in the network of a running container.
func (e *Engine) Sidecar(ctx context.Context, beside string, labels Labels) (*Attached, error) {
	tag, err := e.HelperImage(ctx)
	if err != nil {
		return nil, err
	}
	return e.Attach(ctx, "", container.Config{Image: tag, Labels: labels}, container.HostConfig{
		NetworkMode: container.NetworkMode("container:" + beside), CapDrop: []string{"ALL"}, SecurityOpt: []string{"no-new-privileges"},
	})
}
