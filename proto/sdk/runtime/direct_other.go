//go:build !linux

package runtime

import (
	"context"
	"errors"
	"net"
)

// DialDirect connects to a service by its Status's Direct. Only Linux has that.
func DialDirect(context.Context, string) (net.Conn, error) { return nil, errors.ErrUnsupported }
