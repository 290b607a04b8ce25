package containers

import (
	"archive/tar"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/moby/moby/api/types/image"
	"github.com/moby/moby/client"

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

// Arch is the engine's architecture, as Go names it.
func (e *Engine) Arch(ctx context.Context) (string, error) {
	if arch := e.arch.Load(); arch != nil {
		return *arch, nil
	}
	// To answer, Podman runs several programs, its package manager among them. A helper's image that it has says the same.
	if binary, err := readHelper(runtime.GOARCH); err == nil {
		if found, _ := e.Present(ctx, helperTag(binary)); found != nil {
			e.arch.Store(new(runtime.GOARCH))
			return runtime.GOARCH, nil
		}
	}
	version, err := e.ServerVersion(ctx, client.ServerVersionOptions{})
	if err == nil {
		e.arch.Store(&version.Arch)
	}
	return version.Arch, e.Explain("telling its version", err)
}

func helperTag(binary []byte) string {
	return fmt.Sprintf("%sgateway:%.8x", Repository, sha256.Sum256(binary))
}

func readHelper(arch string) ([]byte, error) {
	dir := os.Getenv(HelperDirVariable)
	if dir == "" {
		self, _ := os.Executable()
		self, _ = filepath.EvalSymlinks(self)
		dir = filepath.Dir(self)
	}
	return os.ReadFile(filepath.Join(dir, "greenroom-gateway-linux-"+arch))
}

// helper returns the binary for the engine's architecture.
func (e *Engine) helper(ctx context.Context) ([]byte, error) {
	arch, err := e.Arch(ctx)
	if err != nil {
		return nil, err
	}
	binary, err := readHelper(arch)
	if err != nil {
		return nil, sdk.Unavailablef("Greenroom's helper for the engine's linux/%s is missing: %v", arch, err).
			WithNext("Copy it from the bin folder of an archive for " + arch + ", or run `make install GATEWAY_ARCHS=" + arch + "`.")
	}
	return binary, nil
}

// HelperImage names an image that has only the helper, and builds it if need be.
func (e *Engine) HelperImage(ctx context.Context) (string, error) {
	binary, err := e.helper(ctx)
	if err != nil {
		return "", err
	}
	tag := helperTag(binary)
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
