package docker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Check finds the engine, and seals a container's network there.
func Check(ctx context.Context, home string) []runtime.Need {
	const engineNeed, sealNeed = "a container engine", "a gateway container"
	engine, err := containers.Connect(ctx)
	if err != nil {
		return []runtime.Need{lacking(engineNeed, err)}
	}
	defer engine.Close()
	needs := []runtime.Need{{Name: engineNeed, Detail: fmt.Sprintf("%s, API %s, at %s (%s)",
		engine.Name, engine.ClientVersion(), engine.Endpoint.Host, engine.Endpoint.Source)}}
	if err := try(ctx, engine, containers.Owned(disk.Resolve(home))); err != nil {
		return append(needs, lacking(sealNeed, err))
	}
	return append(needs, runtime.Need{Name: sealNeed, Detail: "it starts, and seals its network"})
}

func try(ctx context.Context, engine *containers.Engine, labels containers.Labels) error {
	config, host, err := gatewayContainer(ctx, engine, labels)
	if err != nil {
		return err
	}
	host.AutoRemove = true // no teardown would find it
	helper, err := engine.Attach(ctx, "greenroom-check-"+nonce(), config, host)
	if err != nil {
		return err
	}
	defer engine.Remove(context.WithoutCancel(ctx), helper.ID) //nolint:errcheck // the engine may be there first
	defer helper.Close()
	return divertTo(ctx, helper, nowhere{})
}

func lacking(name string, err error) runtime.Need {
	need := runtime.Need{Name: name, Detail: err.Error(), Fix: "Check that the engine runs containers."}
	if known, ok := errors.AsType[*sdk.Error](err); ok && known.Next != "" {
		need.Fix = known.Next
	}
	return need
}

// nowhere is the gateway of a network in which nothing runs.
type nowhere struct{}

func (nowhere) Accept(conn net.Conn, _ netip.AddrPort) { _ = conn.Close() }
func (nowhere) AcceptDNS(conn net.Conn)                { _ = conn.Close() }
func (nowhere) Resolve([]byte) []byte                  { return nil }
func (nowhere) Datagram(netip.AddrPort)                {}
func (nowhere) Datagrams(int64)                        {}
func (nowhere) Done() <-chan struct{}                  { return nil }
