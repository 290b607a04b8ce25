// Package docker seals an environment with a container engine, which may be on another machine.
//
// A gateway container has no network but loopback, and tunnels all that is sent there to the supervisor.
// Each process has a container that joins that network, whose first process is Greenroom's helper too.
package docker

import (
	"cmp"
	"context"
	"crypto/rand"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/containers/divert"
	"github.com/greenroom-dev/greenroom/containers/tunnel"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/gateway"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/supervisor"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/trust"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// helperPath is where the gateway container leaves the helper for the others.
const helperPath = trust.Dir + "/helper"

type seal struct {
	dir    string
	engine *containers.Engine
	// id tells this seal from an earlier one of the same environment, and labels are on all that it makes.
	id     string
	labels containers.Labels
	// gateway's volume has its name.
	gateway     *containers.Attached
	gatewayName string
	authority   []byte

	life context.Context
	end  context.CancelFunc
	// making is read-locked while a container is being made, which Close must not miss.
	making sync.RWMutex

	mu     sync.Mutex
	names  []string
	images map[string]*built
}

// Open is a supervisor.Opener. What it leaves after an error is for Sweep.
func Open(dir string, _ *os.File, g *gateway.Gateway) (supervisor.Backend, error) {
	s := &seal{dir: dir, id: nonce(), authority: g.Authority()}
	s.life, s.end = context.WithCancel(context.Background())
	s.labels = labelsOf(dir).With("seal", s.id)
	var err error
	if s.engine, err = containers.Connect(s.life); err != nil {
		return nil, err
	}
	config, host, err := gatewayContainer(s.life, s.engine, s.labels)
	if err != nil {
		return nil, err
	}
	if err := writeTrace(dir, trace{Endpoint: s.engine.Endpoint, Seal: s.id}); err != nil {
		return nil, err
	}
	s.gatewayName = s.name("gateway")
	host.Mounts = []mount.Mount{{Type: mount.TypeVolume, Source: s.gatewayName, Target: trust.Dir}}
	if s.gateway, err = s.attach(s.gatewayName, config, host); err != nil {
		return nil, err
	}
	if err := s.gateway.Do(s.life, tunnel.OpShare, tunnel.Shared{Files: trust.Files(s.authority), Self: helperPath}); err != nil {
		return nil, s.engine.Explain("filling the gateway's volume", err)
	}
	return s, divertTo(s.life, s.gateway, g)
}

func nonce() string { return strings.ToLower(rand.Text()[:8]) }

func gatewayContainer(ctx context.Context, engine *containers.Engine, labels containers.Labels) (container.Config, container.HostConfig, error) {
	image, err := engine.HelperImage(ctx)
	return container.Config{Image: image, Labels: labels, Hostname: "greenroom"}, container.HostConfig{
		NetworkMode: "none", Sysctls: map[string]string{"net.ipv4.ip_unprivileged_port_start": "0"},
		CapDrop: []string{"ALL"}, CapAdd: []string{"NET_ADMIN"}, SecurityOpt: []string{"no-new-privileges"},
	}, err
}

func divertTo(ctx context.Context, helper *containers.Attached, g divert.Gateway) error {
	var own tunnel.Own
	own.V4, own.V6 = gateway.Own()
	if err := helper.Divert(ctx, own, g); err != nil {
		return sdk.Unavailablef("the gateway's container cannot seal its network: %v", err).
			WithNext("On the engine's machine, run `sudo modprobe -a nf_tables nft_chain_nat nft_redir nft_log nfnetlink_log`, or upgrade the engine.")
	}
	return nil
}

// attach makes a container and the volumes that it may write, with its labels.
func (s *seal) attach(name string, config container.Config, host container.HostConfig) (*containers.Attached, error) {
	s.making.RLock()
	defer s.making.RUnlock()
	if s.life.Err() != nil {
		return nil, supervisor.ErrEnded
	}
	made, err := announce(s.dir, name)
	if err != nil {
		return nil, err
	}
	defer made()
	for _, m := range host.Mounts {
		if m.ReadOnly {
			continue
		}
		if _, err := s.engine.VolumeCreate(context.WithoutCancel(s.life), client.VolumeCreateOptions{Name: m.Source, Labels: config.Labels}); err != nil {
			return nil, s.engine.Explain("making a volume", err)
		}
	}
	return s.engine.Attach(s.life, name, config, host)
}

// name is what `docker ps` shows.
func (s *seal) name(of string) string {
	return strings.Join([]string{"greenroom", filepath.Base(s.dir), of, nonce()}, "-")
}

func (s *seal) Listen(address string) (net.Listener, error) {
	return s.gateway.Listen(s.life, "tcp", address)
}

func (s *seal) Dial(address string) (net.Conn, error) { return s.gateway.Dial(s.life, "tcp", address) }
func (s *seal) Broken() <-chan struct{}               { return s.gateway.Done() }

func (s *seal) SetNames(names []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.names = names
}

func (s *seal) Site(service string) (supervisor.Site, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.images == nil {
		return nil, sdk.Invalidf("environment", "the environment has not been built").WithNext("Start it again.")
	}
	image := cmp.Or(s.images[service], s.images[""])
	if image == nil {
		return nil, sdk.Invalidf("image", "%s has no image to run in", cmp.Or(service, "the command")).WithNext("Give the service an image or a dockerfile, or set runtime.image.")
	}
	return site{s, image}, nil
}

func (s *seal) Close() {
	s.end()
	_ = s.gateway.Close()
	s.making.Lock()
	defer s.making.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), sweepLimit)
	defer cancel()
	if _, left := s.engine.RemoveAll(ctx, s.labels); len(left) == 0 && readTrace(s.dir).Seal == s.id {
		dropTrace(s.dir)
	}
}
