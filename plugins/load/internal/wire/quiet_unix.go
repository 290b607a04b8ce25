//go:build unix

package wire

import (
	"errors"
	"net"
	"syscall"
)

// quiet says that the server has neither closed an idle connection nor written to it.
func quiet(c net.Conn) bool {
	raw, err := c.(syscall.Conn).SyscallConn()
	if err == nil {
		_ = raw.Control(func(fd uintptr) { _, err = syscall.Read(int(fd), make([]byte, 1)) })
	}
	return errors.Is(err, syscall.EAGAIN)
}
