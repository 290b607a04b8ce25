// Package divert leads all that leaves a Linux network namespace to a gateway.
//
// Open makes the sockets inside the namespace, and Serve reads them, there or outside. The namespace has no
// interface but loopback, so whatever becomes of the rules or of the gateway, nothing has a way out.
package divert

import (
	"net"
	"net/netip"
)

// A Gateway takes what is diverted. None of its methods waits for a client.
type Gateway interface {
	// Accept takes a connection that was bound for an address, and AcceptDNS one to the Resolver.
	Accept(conn net.Conn, to netip.AddrPort)
	AcceptDNS(conn net.Conn)
	// Resolve answers one query at a time, or returns nil.
	Resolve(query []byte) []byte
	// Datagram is told of one that was dropped, and Datagrams of some that were only counted.
	Datagram(to netip.AddrPort)
	Datagrams(count int64)
	Done() <-chan struct{}
}

// Resolver is the address of the DNS responder inside.
const Resolver = "127.0.0.53"
