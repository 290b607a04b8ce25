// Package divert leads all that leaves a Linux network namespace to a gateway.
//
// Open makes the sockets inside the namespace, and Serve reads them outside it. The namespace has no
// interface but loopback, so whatever becomes of the rules or of the gateway, nothing has a way out.
package divert

// Resolver is the address of the DNS responder inside.
const Resolver = "127.0.0.53"
