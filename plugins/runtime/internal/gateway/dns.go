package gateway

import (
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"strings"
	"time"

	"golang.org/x/net/dns/dnsmessage"
)

// Resolve answers a DNS query without asking anyone, or returns nil for what is not one.
func (g *Gateway) Resolve(query []byte) (answer []byte) {
	defer survive()
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil || header.Response {
		return nil
	}
	reply := dnsmessage.Message{Header: dnsmessage.Header{
		ID: header.ID, OpCode: header.OpCode, Response: true, Authoritative: true,
		RecursionDesired: header.RecursionDesired, RecursionAvailable: true,
	}}
	switch q, err := parser.Question(); {
	case err != nil:
		reply.RCode = dnsmessage.RCodeFormatError
	case header.OpCode != 0 || q.Class != dnsmessage.ClassINET:
		reply.Questions, reply.RCode = []dnsmessage.Question{q}, dnsmessage.RCodeNotImplemented
	default:
		reply.Questions = []dnsmessage.Question{q}
		var record dnsmessage.ResourceBody
		if record, reply.RCode = g.lookUp(q); record != nil {
			reply.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class, TTL: 300}, Body: record}}
		}
	}
	answer, _ = reply.Pack() // nil for a name that cannot be written back
	return answer
}

func (g *Gateway) lookUp(q dnsmessage.Question) (dnsmessage.ResourceBody, dnsmessage.RCode) {
	t := newTarget(q.Name.String(), 0)
	if !t.named || strings.HasSuffix(t.host, ".arpa") && q.Type == dnsmessage.TypePTR {
		return nil, dnsmessage.RCodeNameError
	}
	switch q.Type {
	case dnsmessage.TypeA:
		v4, _ := g.addressesOf(t.host)
		return &dnsmessage.AResource{A: v4.As4()}, dnsmessage.RCodeSuccess
	case dnsmessage.TypeAAAA:
		_, v6 := g.addressesOf(t.host)
		return &dnsmessage.AAAAResource{AAAA: v6.As16()}, dnsmessage.RCodeSuccess
	case dnsmessage.TypeMX:
		// A domain takes its own mail, so a rule for the domain decides it.
		return &dnsmessage.MXResource{Pref: 10, MX: q.Name}, dnsmessage.RCodeSuccess
	}
	return nil, dnsmessage.RCodeSuccess
}

func (g *Gateway) addressesOf(name string) (v4, v6 netip.Addr) {
	if isLocalhost(name) {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()
	}
	return g.names.assign(name, g.policy.Load().spells(name))
}

func isLocalhost(name string) bool { return strings.HasSuffix("."+name, ".localhost") }

// AcceptDNS takes over a connection that carries DNS, and returns at once.
func (g *Gateway) AcceptDNS(conn net.Conn) {
	if !g.spawn(conn, func() { g.serveDNS(conn) }) {
		conn.Close()
	}
}

func (g *Gateway) serveDNS(conn net.Conn) {
	for {
		_ = conn.SetDeadline(time.Now().Add(patience))
		var size uint16
		if binary.Read(conn, binary.BigEndian, &size) != nil {
			return
		}
		query := make([]byte, size)
		if _, err := io.ReadFull(conn, query); err != nil {
			return
		}
		answer := g.Resolve(query)
		if answer == nil {
			return
		}
		if _, err := conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...)); err != nil {
			return
		}
	}
}
