package launch

import (
	"context"
	"crypto/tls"
	"strconv"
	"sync"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"

	hostv1 "github.com/greenroom-dev/greenroom/proto/greenroom/host/v1"
	pluginv1 "github.com/greenroom-dev/greenroom/proto/greenroom/plugin/v1"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/host"
	"github.com/greenroom-dev/greenroom/proto/sdk/internal/link"
	"github.com/greenroom-dev/greenroom/proto/sdk/internal/mirror"
	"github.com/greenroom-dev/greenroom/proto/sdk/internal/rpc"
)

type servicesKey struct{}

// Lend returns a context whose calls to a plugin let it use these services,
// each until that call returns.
func Lend(ctx context.Context, services host.Services) context.Context {
	return context.WithValue(ctx, servicesKey{}, services)
}

// A lender serves one plugin the services of its calls in progress.
type lender struct {
	hostv1.UnimplementedHostServiceServer

	broker *plugin.GRPCBroker
	// tls is nil over a Unix socket.
	tls *tls.Config

	mu     sync.Mutex
	server *grpc.Server
	calls  map[string]host.Services
	count  int
}

func (l *lender) intercept(ctx context.Context, method string, req, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, opts ...grpc.CallOption) error {
	services, ok := ctx.Value(servicesKey{}).(host.Services)
	if !ok {
		return invoke(ctx, method, req, reply, conn, opts...)
	}
	call, err := l.open(conn, services)
	if err != nil {
		return err
	}
	defer l.close(call)
	return invoke(metadata.AppendToOutgoingContext(ctx, link.CallKey, call), method, req, reply, conn, opts...)
}

func (l *lender) open(conn *grpc.ClientConn, services host.Services) (call string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.server == nil {
		if err := l.connect(conn); err != nil {
			return "", err
		}
	}
	l.count++
	call = strconv.Itoa(l.count)
	l.calls[call] = services
	return call, nil
}

// connect has the plugin dial at once, because a broker's offer lapses after 5 s.
func (l *lender) connect(conn *grpc.ClientConn) error {
	id := l.broker.NextId()
	listener, err := l.broker.Accept(id)
	if err != nil {
		return err
	}
	options := []grpc.ServerOption{grpc.MaxRecvMsgSize(link.MaxMessage)}
	if l.tls != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(l.tls)))
	}
	server := grpc.NewServer(options...)
	hostv1.RegisterHostServiceServer(server, l)
	go func() { _ = server.Serve(listener) }() // it ends when the server is stopped
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	if _, err := pluginv1.NewPluginServiceClient(conn).Connect(ctx, &pluginv1.ConnectRequest{BrokerId: id}); err != nil {
		server.Stop()
		return err
	}
	l.server, l.calls = server, map[string]host.Services{}
	return nil
}

func (l *lender) close(call string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.calls, call)
}

func (l *lender) stop() {
	l.mu.Lock()
	server := l.server
	l.mu.Unlock()
	if server != nil {
		server.Stop()
	}
}

// serve runs fn on the services of the call that ctx names.
func serve[Reply any](ctx context.Context, l *lender, fn func(host.Services) (*Reply, error)) (*Reply, error) {
	var services host.Services
	l.mu.Lock()
	for _, call := range metadata.ValueFromIncomingContext(ctx, link.CallKey) {
		services = l.calls[call]
	}
	l.mu.Unlock()
	if services == nil {
		return nil, rpc.Encode(sdk.Invalidf("", "the plugin used the host's services after its call had ended"))
	}
	reply, err := fn(services)
	if err != nil {
		return nil, rpc.Encode(err)
	}
	return reply, nil
}

func (l *lender) Fetch(ctx context.Context, req *hostv1.FetchRequest) (*hostv1.FetchResponse, error) {
	return serve(ctx, l, func(s host.Services) (*hostv1.FetchResponse, error) {
		response, err := s.Fetch(ctx, mirror.To[host.FetchRequest](req))
		return mirror.To[hostv1.FetchResponse](response), err
	})
}

func (l *lender) Recall(ctx context.Context, _ *hostv1.RecallRequest) (*hostv1.RecallResponse, error) {
	return serve(ctx, l, func(s host.Services) (*hostv1.RecallResponse, error) {
		state, err := s.Recall(ctx)
		return &hostv1.RecallResponse{State: state}, err
	})
}

func (l *lender) Keep(ctx context.Context, req *hostv1.KeepRequest) (*hostv1.KeepResponse, error) {
	return serve(ctx, l, func(s host.Services) (*hostv1.KeepResponse, error) {
		return &hostv1.KeepResponse{}, s.Keep(ctx, req.GetState())
	})
}

func (l *lender) Mask(ctx context.Context, req *hostv1.MaskRequest) (*hostv1.MaskResponse, error) {
	return serve(ctx, l, func(s host.Services) (*hostv1.MaskResponse, error) {
		return &hostv1.MaskResponse{}, s.Mask(ctx, req.GetSecrets()...)
	})
}

func (l *lender) Log(ctx context.Context, req *hostv1.LogRequest) (*hostv1.LogResponse, error) {
	return serve(ctx, l, func(s host.Services) (*hostv1.LogResponse, error) {
		return &hostv1.LogResponse{}, s.Log(ctx, req.GetLine())
	})
}

func (l *lender) Prompt(ctx context.Context, req *hostv1.PromptRequest) (*hostv1.PromptResponse, error) {
	return serve(ctx, l, func(s host.Services) (*hostv1.PromptResponse, error) {
		answer, err := s.Prompt(ctx, mirror.To[host.Prompt](req))
		return &hostv1.PromptResponse{Answer: answer}, err
	})
}
