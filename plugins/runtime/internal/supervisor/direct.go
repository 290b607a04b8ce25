package supervisor

import (
	"fmt"
	"net"
	"os"
	"syscall"
)

// openDirect gives a service whose door is open a second one, as runtime.Status.Direct describes.
func (s *supervisor) openDirect(v *service) (path string, err error) {
	if !s.folder.runtime.Direct {
		return "", nil
	}
	if v.direct == nil {
		name := fmt.Sprintf("direct-%d.sock", v.door.Addr().(*net.TCPAddr).Port)
		listener, err := socket(s.folder, name, func(path string) (net.Listener, error) { return new(net.ListenConfig).Listen(s.life, "unix", path) })
		if err != nil {
			return "", err
		}
		v.direct = &direct{listener, s.folder.path(name)}
		go accept(listener, func(asker net.Conn) {
			defer asker.Close()
			if inside, err := s.dialService(v); err == nil {
				defer inside.Close()
				handOver(inside, asker.(*net.UnixConn))
			}
		})
	}
	return v.direct.path, nil
}

type direct struct {
	listener net.Listener
	path     string
}

// close removes the file itself, since the listener may know it only by a link that is gone.
func (d *direct) close() {
	_ = d.listener.Close()
	_ = os.Remove(d.path)
}

// handOver reports no failure: the asker then gets no socket.
func handOver(conn net.Conn, to *net.UnixConn) {
	if raw, err := conn.(syscall.Conn).SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _, _ = to.WriteMsgUnix([]byte{0}, syscall.UnixRights(int(fd)), nil) })
	}
}
