//go:build !unix

package wire

import "net"

// quiet cannot look without waiting here, so each write gets a new connection.
func quiet(net.Conn) bool { return false }
