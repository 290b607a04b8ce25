package main

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/moby/moby/api/types/container"
	moby "github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/containers/podmantest"
)

const (
	puppetImage    = "localhost/bench-puppet:1"
	puppetManifest = `name: bench
services:
  cache: {kind: tcp, image: "%[1]s", port: 6379}
  web: {image: "%[1]s", port: 8080, depends_on: [cache]}
`
)

func (b *bench) measureContainers(ctx context.Context) ([]row, error) {
	if _, err := exec.LookPath("podman"); err != nil || os.Geteuid() != 0 {
		fmt.Fprintln(os.Stderr, "Skipped containers: an engine of the bench's own needs podman, runc, iproute2 and root.")
		return nil, nil
	}
	engine, err := podmantest.Launch(ctx)
	if err != nil {
		return nil, err
	}
	defer engine.Stop()
	home := filepath.Join(b.dir, "containers")
	project := &server{dir: home, checkout: filepath.Join(home, "checkout"), command: []string{filepath.Join(b.bin, "greenroom")}, env: engine.Env}
	err = errors.Join(
		os.MkdirAll(project.checkout, 0o755),
		exec.CommandContext(ctx, "git", "init", "-q", project.checkout).Run(),
		os.WriteFile(filepath.Join(project.checkout, "greenroom.yaml"), fmt.Appendf(nil, puppetManifest, puppetImage), 0o644),
		makePuppetImage(ctx, engine.Engine, filepath.Join(home, "puppet")),
	)
	took := samples{}
	for turn := 0; turn <= b.starts && err == nil; turn++ {
		if turn == 1 { // the first builds the gateway's image
			clear(took)
		}
		err = errors.Join(
			took.time("direct", func() error { return errors.Join(startDirectly(ctx, engine.Engine), startDirectly(ctx, engine.Engine)) }),
			removeDirect(ctx, engine.Engine),
			took.time("up", func() error { _, err := project.passes(ctx, project.checkout, "up"); return err }),
			took.time("down", func() error { _, err := project.passes(ctx, project.checkout, "down"); return err }),
		)
	}
	if err != nil {
		return nil, err
	}
	return []row{{
		name: "up, in two containers", unit: "ms", ours: took.median("up"), peer: took.median("direct"), mode: "started directly",
		target: "the peer's, and 2 s", limit: took.median("direct") + 2000, note: fmt.Sprintf("On %s. down takes %.0f ms.", engine.Name, took.median("down")),
	}}, nil
}

func makePuppetImage(ctx context.Context, engine *containers.Engine, binary string) error {
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/greenroom-dev/greenroom/host/e2e/rig/puppet")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	program, err := os.ReadFile(binary)
	if err != nil {
		return err
	}
	return engine.Build(ctx, containers.Build{Tag: puppetImage, Dockerfile: "Dockerfile", Context: func(files *tar.Writer) error {
		return errors.Join(
			containers.AddFile(files, "Dockerfile", 0o644, []byte("FROM scratch\nCOPY puppet /\nCMD [\"/puppet\"]\n")),
			containers.AddFile(files, "puppet", 0o755, program),
		)
	}}, io.Discard)
}

var directLabels = containers.Labels{"bench": "direct"}

// startDirectly returns once a new container says that it is listening. It has no network, which costs the engine least.
func startDirectly(ctx context.Context, engine *containers.Engine) error {
	made, err := engine.ContainerCreate(ctx, moby.ContainerCreateOptions{
		Config:     &container.Config{Image: puppetImage, Env: []string{"PORT=8080"}, Labels: directLabels},
		HostConfig: &container.HostConfig{NetworkMode: "none"},
	})
	if err != nil {
		return err
	}
	output, err := engine.ContainerAttach(ctx, made.ID, moby.ContainerAttachOptions{Stream: true, Stderr: true})
	if err != nil {
		return err
	}
	defer output.Close()
	if _, err := engine.ContainerStart(ctx, made.ID, moby.ContainerStartOptions{}); err != nil {
		return err
	}
	if line, err := bufio.NewReader(output.Reader).ReadString('g'); !strings.HasSuffix(line, "listening") {
		return errors.Join(err, fmt.Errorf("a container said %q", line))
	}
	return nil
}

func removeDirect(ctx context.Context, engine *containers.Engine) error {
	if _, left := engine.RemoveAll(ctx, directLabels); len(left) > 0 {
		return fmt.Errorf("not removed: %s", strings.Join(left, ", "))
	}
	return nil
}
