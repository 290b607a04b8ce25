package jail

import (
	"io"
	"net"
	"os"
	"syscall"
)

// What init is asked to do.
const (
	opPrepare = "prepare"
	opDivert  = "divert"
	opListen  = "listen"
	opDial    = "dial"
	opSpawn   = "spawn"
)

type request struct {
	Op      string
	Address string
}

// pair returns the two ends of a socket: one to use, and one to give away.
func pair(kind int) (*net.UnixConn, *os.File, error) {
	fds, err := syscall.Socketpair(syscall.AF_UNIX, kind|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	theirs := os.NewFile(uintptr(fds[1]), "socket")
	ours, err := connOf(os.NewFile(uintptr(fds[0]), "socket"))
	if err != nil {
		_ = theirs.Close()
	}
	return ours, theirs, err
}

// connOf takes over a unix socket's file.
func connOf(f *os.File) (*net.UnixConn, error) {
	defer f.Close()
	conn, err := net.FileConn(f)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}

func send(conn *net.UnixConn, message []byte, files []*os.File) error {
	var fds []int
	for _, f := range files {
		// Fd would make the socket block, for its receiver too.
		raw, err := f.SyscallConn()
		if err == nil {
			err = raw.Control(func(fd uintptr) { fds = append(fds, int(fd)) })
		}
		if err != nil {
			return err
		}
	}
	_, _, err := conn.WriteMsgUnix(message, syscall.UnixRights(fds...), nil)
	return err
}

func receive(conn *net.UnixConn) ([]byte, []*os.File, error) {
	message, rights := make([]byte, 4096), make([]byte, syscall.CmsgSpace(4*32))
	n, size, _, _, err := conn.ReadMsgUnix(message, rights)
	if err != nil {
		return nil, nil, err
	}
	if n == 0 {
		return nil, nil, io.EOF
	}
	controls, err := syscall.ParseSocketControlMessage(rights[:size])
	var files []*os.File
	for _, control := range controls {
		fds, _ := syscall.ParseUnixRights(&control)
		for _, fd := range fds {
			files = append(files, os.NewFile(uintptr(fd), "passed"))
		}
	}
	return message[:n], files, err
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
