package tunnel

import (
	"context"
	"net"
	"net/netip"

	"github.com/greenroom-dev/greenroom/containers/divert"
)

// Own has the addresses for divert.Open.
type Own struct{ V4, V6 netip.Addr }

// An event is a call of a gateway's that brings no connection. Only a Query is answered.
type event struct {
	Query   []byte         `json:",omitempty"`
	Dropped netip.AddrPort `json:",omitzero"`
	Missed  int64          `json:",omitempty"`
}

// Divert leads all that leaves the container's network to a gateway. If that fails later, the tunnel ends.
func (t *Tunnel) Divert(ctx context.Context, own Own, g divert.Gateway) error {
	events, err := t.ask(ctx, Request{Op: OpDivert}, own, func(req Request, conn *Conn) {
		if to, _ := netip.ParseAddrPort(req.Address); req.Op == opDNS {
			g.AcceptDNS(conn)
		} else {
			g.Accept(conn, to)
		}
	})
	if err != nil {
		return err
	}
	go func() {
		defer t.Close()
		for e := (event{}); events.Receive(&e) == nil; e = (event{}) {
			switch {
			case e.Query != nil:
				_ = events.Send(g.Resolve(e.Query))
			case e.Missed > 0:
				g.Datagrams(e.Missed)
			default:
				g.Datagram(e.Dropped)
			}
		}
	}()
	return nil
}

// Gateway returns, in the helper, the one that Divert was given.
func (t *Tunnel) Gateway(events *Conn) divert.Gateway { return distant{t, events} }

type distant struct {
	*Tunnel

	events *Conn
}

func (d distant) Accept(conn net.Conn, to netip.AddrPort) {
	go d.pass(Request{For: d.events.StreamID(), Address: to.String()}, conn)
}

func (d distant) AcceptDNS(conn net.Conn) {
	go d.pass(Request{For: d.events.StreamID(), Op: opDNS}, conn)
}

func (d distant) Resolve(query []byte) (answer []byte) {
	if len(query) > 0 && d.events.Send(event{Query: query}) == nil {
		_ = d.events.Receive(&answer)
	}
	return answer
}

func (d distant) Datagram(to netip.AddrPort) { _ = d.events.Send(event{Dropped: to}) }
func (d distant) Datagrams(count int64)      { _ = d.events.Send(event{Missed: count}) }
