package containers

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"
)

// A Build makes an image.
type Build struct {
	Tag string
	// Context writes the files, among which is Dockerfile.
	Context    func(*tar.Writer) error
	Dockerfile string
	Target     string
	Args       map[string]string
	Labels     Labels
	// Modern asks for BuildKit, which is used if the engine is Docker and the docker CLI has buildx.
	Modern bool
}

// Build writes the builder's output to out. A fault of the Dockerfile's or of its commands' is a *Failure.
func (e *Engine) Build(ctx context.Context, b Build, out io.Writer) error {
	files, writer := io.Pipe()
	packed := make(chan error, 1)
	go func() {
		archive := tar.NewWriter(writer)
		err := b.Context(archive)
		if err == nil {
			err = archive.Close()
		}
		packed <- err
		writer.CloseWithError(err)
	}()
	build := e.buildByAPI
	if b.Modern && e.BuildKit(ctx) {
		build = e.buildByCLI
	}
	err := build(ctx, b, files, out)
	_ = files.Close()
	if unpacked := <-packed; unpacked != nil && !errors.Is(unpacked, io.ErrClosedPipe) {
		return unpacked
	}
	if ctx.Err() != nil {
		return ctx.Err()
	} else if _, failed := errors.AsType[*Failure](err); failed {
		return err
	}
	return e.Explain("building "+b.Tag, err)
}

func (e *Engine) buildByAPI(ctx context.Context, b Build, files io.Reader, out io.Writer) error {
	options := client.ImageBuildOptions{
		Tags: []string{b.Tag}, Dockerfile: b.Dockerfile, Target: b.Target, Labels: b.Labels, BuildArgs: map[string]*string{}, Remove: true, ForceRemove: true,
	}
	if b.Modern {
		options.AuthConfigs = allLogins(ctx)
	}
	for name, value := range b.Args {
		options.BuildArgs[name] = &value
	}
	answer, err := e.ImageBuild(ctx, files, options)
	if errdefs.IsInvalidArgument(err) { // Docker parses the Dockerfile before it answers
		return &Failure{Message: said(err)}
	} else if err != nil {
		return err
	}
	defer answer.Body.Close()
	return relay(answer.Body, out)
}

// BuildKit says whether a Modern build gets it. Its API needs a session that only buildx keeps, so the docker CLI does those builds.
func (e *Engine) BuildKit(ctx context.Context) bool {
	return !e.Podman && e.cli(ctx, "buildx", "version").Run() == nil
}

func (e *Engine) cli(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "docker", args...)
	cmd.Env = append(os.Environ(), "DOCKER_BUILDKIT=1", "DOCKER_HOST="+e.Endpoint.Host, "DOCKER_CONTEXT=")
	if e.Endpoint.Context != "" {
		cmd.Env = append(cmd.Env, "DOCKER_HOST=", "DOCKER_CONTEXT="+e.Endpoint.Context)
	}
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 2*time.Second
	return cmd
}

func (e *Engine) buildByCLI(ctx context.Context, b Build, files io.Reader, out io.Writer) error {
	args := []string{"build", "--progress=plain", "--load", "--tag=" + b.Tag, "--file=" + b.Dockerfile, "--target=" + b.Target}
	for _, name := range slices.Sorted(maps.Keys(b.Args)) {
		args = append(args, "--build-arg="+name+"="+b.Args[name])
	}
	for _, label := range b.Labels.pairs() {
		args = append(args, "--label="+label)
	}
	cmd := e.cli(ctx, append(args, "-")...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = files, out, out
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return &Failure{Message: "docker build failed"}
	}
	return err
}

// AddFile writes one, which is root's, to a build's context.
func AddFile(archive *tar.Writer, name string, mode int64, content []byte) error {
	err := archive.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(content)), ModTime: time.Unix(1, 0)})
	if err == nil {
		_, err = archive.Write(content)
	}
	return err
}
