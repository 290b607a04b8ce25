// Package launch starts a plugin's process. The host and plugintest share it,
// so a plugin is tested exactly as it is run.
package launch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"

	pluginv1 "github.com/greenroom-dev/greenroom/proto/greenroom/plugin/v1"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/internal/link"
)

const startTimeout = 10 * time.Second

// Options say how to run a plugin.
type Options struct {
	// Path is the binary.
	Path string
	// Env is the plugin's whole environment, as NAME=value, but for system.Essentials.
	Env []string
	// Output receives what the plugin prints. Nil discards it.
	Output io.Writer
}

// A Process is a running plugin.
type Process struct {
	// Conn reaches every service that the plugin serves.
	Conn *grpc.ClientConn
	// Descriptor is what the plugin said of itself at the handshake.
	Descriptor sdk.Descriptor

	client *plugin.Client
	child  *child
	lender lender
}

// Start runs a plugin and completes the handshake. The process ends when Stop
// is called or when the caller's process ends, however that happens.
func Start(ctx context.Context, opts Options) (*Process, error) {
	// On Windows go-plugin listens on loopback TCP, which every user of the machine can dial.
	return start(ctx, opts, runtime.GOOS == "windows")
}

func start(ctx context.Context, opts Options, mutualTLS bool) (*Process, error) {
	p := &Process{}
	if opts.Output == nil {
		opts.Output = io.Discard
	}
	config := &plugin.ClientConfig{
		HandshakeConfig: plugin.HandshakeConfig{
			ProtocolVersion:  sdk.ProtocolVersion,
			MagicCookieKey:   link.CookieKey,
			MagicCookieValue: link.CookieValue,
		},
		Plugins:          link.Plugins(nil),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		RunnerFunc: func(_ hclog.Logger, spec *exec.Cmd, socketDir string) (runner.Runner, error) {
			var err error
			p.child, err = newChild(opts, spec.Env, socketDir)
			return p.child, err
		},
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketParent()},
		AutoMTLS:         mutualTLS,
		SkipHostEnv:      true,
		StartTimeout:     startTimeout,
		Logger:           hclog.NewNullLogger(),
		Stderr:           opts.Output,
		SyncStdout:       opts.Output,
		SyncStderr:       opts.Output,
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(link.MaxMessage)),
			grpc.WithStaticStreamWindowSize(link.Window),
			grpc.WithStaticConnWindowSize(link.Window),
			grpc.WithDisableRetry(),
			grpc.WithIdleTimeout(0),
			grpc.WithChainUnaryInterceptor(p.lender.intercept),
		},
	}
	p.client = plugin.NewClient(config)
	if err := p.handshake(ctx); err != nil {
		p.Stop()
		return nil, err
	}
	p.lender.tls = config.TLSConfig // the handshake put both ends' certificates there
	return p, nil
}

func (p *Process) handshake(ctx context.Context) error {
	protocol, err := p.client.Client()
	if err != nil {
		return err
	}
	client, ok := protocol.(*plugin.GRPCClient)
	if !ok {
		return errors.New("the plugin does not speak gRPC")
	}
	p.Conn = client.Conn
	if p.lender.broker, err = link.Broker(client); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	reply, err := pluginv1.NewPluginServiceClient(p.Conn).Describe(ctx, &pluginv1.DescribeRequest{})
	if err != nil {
		return fmt.Errorf("asking for its descriptor: %w", err)
	}
	return json.Unmarshal(reply.GetDescriptorJson(), &p.Descriptor)
}

// PID returns the plugin's process id.
func (p *Process) PID() int { return p.child.cmd.Process.Pid }

// Exited reports whether the plugin has ended.
func (p *Process) Exited() bool { return p.client.Exited() }

// Stop ends the plugin and its children at once, and waits for that. A plugin
// keeps nothing that a kill could lose.
func (p *Process) Stop() {
	if p.child != nil {
		_ = p.child.Kill(context.Background())
	}
	p.lender.stop()
	p.client.Kill()
	if p.child != nil {
		p.child.release()
	}
}

// Describe asks a binary for its descriptor without serving it.
func Describe(ctx context.Context, path string) (sdk.Descriptor, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, link.DescribeFlag)
	cmd.Env, cmd.WaitDelay = systemEnv(), time.Second
	var descriptor sdk.Descriptor
	out, err := cmd.Output()
	if err == nil {
		// What the plugin printed as it started comes first.
		out = bytes.TrimSpace(out)
		err = json.Unmarshal(out[bytes.LastIndexByte(out, '\n')+1:], &descriptor)
	}
	if err != nil {
		return descriptor, fmt.Errorf("%s %s gave no descriptor: %w", path, link.DescribeFlag, err)
	}
	return descriptor, nil
}
