// Package gateway decides, logs and carries all that a sealed environment sends out.
// It knows nothing of namespaces: package divert hands it connections and datagrams.
package gateway

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/capture"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Env names the variables that a gateway reads from the user's environment.
var Env = []string{
	"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy",
	"SSL_CERT_FILE", "SSL_CERT_DIR",
}

// What one gateway holds at a time.
const (
	maxConnections = 1024
	maxRequests    = 1024
	// maxUploads is for large requests to a capture or a mock, which hold a body in memory. Others wait.
	maxUploads = 4
)

// A Gateway is one environment's.
type Gateway struct {
	authority *authority
	names     names
	log       *journal
	box       *capture.Box
	network   *network
	server    *http.Server

	setting sync.Mutex
	policy  atomic.Pointer[policy]

	connections, requests, uploads slots

	ctx    context.Context
	cancel context.CancelFunc
}

// New makes a gateway that keeps its log and its captured messages in dir.
func New(dir string, egress runtime.Egress) (*Gateway, error) {
	g := &Gateway{
		network:     newNetwork(),
		connections: make(slots, maxConnections), requests: make(slots, maxRequests), uploads: make(slots, maxUploads),
	}
	g.server = g.newServer()
	err := g.SetEgress(egress)
	if err != nil {
		return nil, err
	}
	if g.authority, err = newAuthority(); err != nil {
		return nil, err
	}
	if g.log, err = openJournal(dir); err != nil {
		return nil, err
	}
	if g.box, err = capture.Open(dir); err != nil {
		return nil, errors.Join(err, g.log.close())
	}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	return g, nil
}

// SetEgress replaces the policy, and cuts what is under way and no longer allowed.
// A mock whose rule has the same host and mock keeps its memory and its keys.
func (g *Gateway) SetEgress(egress runtime.Egress) error {
	g.setting.Lock()
	defer g.setting.Unlock()
	next, old := newPolicy(egress), g.policy.Load()
	if err := next.equip(g.network, old); err != nil {
		return err
	}
	g.policy.Store(next)
	if old != nil {
		old.retire()
	}
	return nil
}

// while gives a context that ends once a new policy no longer gives the verdict v.
func (g *Gateway) while(ctx context.Context, v verdict, judge func(*policy) verdict) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for p := g.policy.Load(); judge(p).mode == v.mode; p = g.policy.Load() {
			select {
			case <-p.replaced:
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, cancel
}

// Authority returns, in PEM, the certificate that clients inside must trust.
func (g *Gateway) Authority() []byte { return g.authority.pem }

// Mint signs a token as a rule's mocked identity provider.
func (g *Gateway) Mint(req *runtime.MintRequest) (*runtime.Token, error) {
	rules := g.policy.Load().rules
	if req.Rule < 0 || req.Rule >= len(rules) || rules[req.Rule].mock == nil || rules[req.Rule].Mock.OIDC == nil {
		return nil, &sdk.Error{
			Reason: sdk.Invalid, Message: "the running environment has no such mock of an identity provider",
			Next: "Start the environment again, so that it has the manifest's egress rules.",
		}
	}
	return rules[req.Rule].mock.Mint(req.Claims)
}

// Datagram logs a UDP datagram that was dropped.
func (g *Gateway) Datagram(to netip.AddrPort) {
	t := g.names.target(to)
	_ = g.log.add(verdict{mode: runtime.Block, reason: runtime.UDP}.decision(t, "udp"), 1) // see record
}

// Datagrams counts dropped datagrams that came too fast to learn where they were going.
func (g *Gateway) Datagrams(count int64) {
	_ = g.log.add(verdict{mode: runtime.Block, reason: runtime.UDP}.decision(target{}, "udp"), count) // see record
}

// spawn serves a connection in the background, or reports that there are too many.
func (g *Gateway) spawn(conn net.Conn, serve func()) bool {
	if !g.connections.take() {
		return false
	}
	go func() {
		defer g.connections.give()
		defer conn.Close()
		defer context.AfterFunc(g.ctx, func() { conn.Close() })()
		defer survive()
		serve()
	}()
	return true
}

// survive is deferred, so that what one client provokes ends that client's connection alone.
func survive() { _ = recover() }

// Done is closed by Close.
func (g *Gateway) Done() <-chan struct{} { return g.ctx.Done() }

// Close cuts every connection.
func (g *Gateway) Close() error {
	g.cancel()
	g.policy.Load().closeIdle()
	return errors.Join(g.box.Close(), g.log.close())
}

// slots bound how many of something there are.
type slots chan struct{}

func (s slots) take() bool {
	select {
	case s <- struct{}{}:
		return true
	default:
		return false
	}
}

func (s slots) give() { <-s }
