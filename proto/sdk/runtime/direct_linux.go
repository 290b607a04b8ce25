package runtime

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

// DialDirect connects to a service by its Status's Direct. Only Linux has that.
func DialDirect(ctx context.Context, direct string) (net.Conn, error) {
	// A socket's path has at most 107 bytes, and its folder's may have more.
	dir, err := os.Open(filepath.Dir(direct))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	door, err := new(net.Dialer).DialContext(ctx, "unix", fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(direct)))
	if err != nil {
		return nil, err
	}
	defer door.Close()
	defer context.AfterFunc(ctx, func() { _ = door.Close() })()
	rights := make([]byte, syscall.CmsgSpace(4))
	_, size, _, _, _ := door.(*net.UnixConn).ReadMsgUnix(make([]byte, 1), rights)
	controls, _ := syscall.ParseSocketControlMessage(rights[:max(size, 0)])
	var fds []int
	if len(controls) > 0 {
		fds, _ = syscall.ParseUnixRights(&controls[0])
	}
	if len(fds) == 0 {
		return nil, errors.Join(errors.New("the service took no connection"), ctx.Err())
	}
	socket := os.NewFile(uintptr(fds[0]), "direct")
	defer socket.Close()
	return net.FileConn(socket)
}
