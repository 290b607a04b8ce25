// Package box runs an image's programs for this machine, in a container that has no network and keeps no log.
// Their arguments, variables and data cross in the tunnel, so the engine stores none of them.
package box

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/containers/box/agent"
	"github.com/greenroom-dev/greenroom/containers/tunnel"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// The folders of a box.
const (
	// Volume is where its Spec's is.
	Volume = "/greenroom-volume"
	// Scratch is in memory.
	Scratch = "/greenroom-scratch"
)

// A Spec describes a box.
type Spec struct {
	// Image is on the engine already.
	Image string
	// Beside names a program on the image's PATH. Those that are run are in its folder.
	Beside string
	// User runs them or, where the image has no such user, nobody.
	User string
	// Volume names one from MakeVolume. Spare gives it an empty one instead, which goes with it.
	Volume string
	Spare  bool
}

// A Box is a running container. It is removed when it is closed, and when this process ends in any way.
type Box struct {
	spec     Spec
	engine   *containers.Engine
	attached *containers.Attached
}

// Open starts a box. The image's own entrypoint is not run.
func Open(ctx context.Context, spec Spec) (*Box, error) {
	engine, err := connect(ctx)
	if err != nil {
		return nil, err
	}
	image, err := engine.ImageInspect(ctx, spec.Image)
	if err != nil {
		return nil, engine.Explain("looking for an image", err)
	}
	config := container.Config{Image: spec.Image, User: "0:0", WorkingDir: "/", Labels: boxes}
	host := container.HostConfig{
		NetworkMode: "none", AutoRemove: true, SecurityOpt: []string{"no-new-privileges"},
		// The helper is root only to own files and start programs as the user.
		CapDrop: []string{"ALL"}, CapAdd: []string{"CHOWN", "DAC_OVERRIDE", "KILL", "SETGID", "SETUID"},
		ShmSize: 1 << 30, // the usual 64 MB fail a parallel query
		Tmpfs:   map[string]string{Scratch: "mode=1777"},
	}
	if image.Config != nil {
		for path := range image.Config.Volumes { // or the engine would make a volume for each
			host.Tmpfs[path] = "mode=1777"
		}
	}
	if spec.Volume != "" {
		config.Labels = boxes.With(volumeLabel, spec.Volume)
		host.Mounts = []mount.Mount{{Type: mount.TypeVolume, Source: spec.Volume, Target: Volume}}
	} else if spec.Spare {
		config.Volumes = map[string]struct{}{Volume: {}}
	}
	attached, err := engine.Visit(ctx, config, host)
	if err != nil {
		return nil, err
	}
	return &Box{spec, engine, attached}, nil
}

// Close ends its programs, and removes it.
func (b *Box) Close() {
	_ = b.attached.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_ = b.engine.Remove(ctx, b.attached.ID) // the engine may be at it already
}

// Forward leads each of a listener's connections to a unix socket in the box, until the listener closes.
func (b *Box) Forward(listener net.Listener, socket string) {
	accept(listener, func(client net.Conn) {
		if server, err := b.attached.Dial(context.Background(), "unix", socket); err == nil {
			tunnel.Join(client, server)
		} else {
			_ = client.Close()
		}
	})
}

// Serve makes a unix socket in the box, and hands each connection to it to take.
func (b *Box) Serve(ctx context.Context, socket string, take func(net.Conn)) error {
	listener, err := b.attached.Listen(ctx, "unix", socket)
	if err != nil {
		return b.explain(ctx, err)
	}
	go accept(listener, take)
	_, err = b.do(ctx, agent.Order{Verb: agent.Own, Path: socket})
	return err
}

func accept(listener net.Listener, take func(net.Conn)) {
	for {
		switch conn, err := listener.Accept(); {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // it is out of files, and the connection waits in the backlog
			time.Sleep(10 * time.Millisecond)
		default:
			go take(conn)
		}
	}
}

func (b *Box) ask(ctx context.Context, order agent.Order) (*tunnel.Conn, error) {
	order.User, order.Beside = b.spec.User, b.spec.Beside
	conn, err := b.attached.Ask(ctx, tunnel.Request{Op: agent.Op}, order)
	return conn, b.explain(ctx, err)
}

// explain gives an error of the tunnel's, or of the helper's, a next step.
func (b *Box) explain(ctx context.Context, err error) error {
	refusal, refused := errors.AsType[tunnel.Refusal](err)
	switch {
	case err == nil || errors.Is(err, ErrNoProgram):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case refused:
		return b.engine.Explain("working in a container", refusal)
	}
	return sdk.Unavailablef("a container ended, or the connection to %s was lost", b.engine.Name).
		WithNext("Check that the engine runs and has memory to spare, and try again.")
}
