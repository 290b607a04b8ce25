package divert

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Serve hands the gateway what comes on Open's files, which it takes over and closes.
// It returns nil once the gateway is closed, and an error if any socket fails.
func Serve(files []*os.File, g Gateway) error {
	if len(files) != tcp6File && len(files) != tcp6File+1 {
		closeAll(files)
		return fmt.Errorf("the gateway was given %d sockets, which are not those of divert.Open", len(files))
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	failed := make(chan error, len(files))
	for i, file := range files {
		go func() { failed <- serveFile(ctx, i, file, g) }()
	}
	select {
	case err := <-failed:
		return fmt.Errorf("a socket of the gateway failed: %w", err)
	case <-g.Done():
		return nil
	}
}

func serveFile(ctx context.Context, role int, file *os.File, g Gateway) error {
	defer file.Close()
	switch role {
	case droppedFile:
		raw, err := file.SyscallConn()
		if err != nil {
			return err
		}
		socket, err := duplicate(raw)
		if err != nil {
			return err
		}
		context.AfterFunc(ctx, func() { socket.Close() })
		return serveDropped(socket, g)
	case dnsFile:
		socket, err := net.FilePacketConn(file)
		if err != nil {
			return err
		}
		context.AfterFunc(ctx, func() { socket.Close() })
		return serveDNS(socket, g)
	}
	listener, err := net.FileListener(file)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	if role == dnsStreamFile {
		return accept(listener, g.AcceptDNS)
	}
	return accept(listener, func(conn net.Conn) { g.Accept(conn, originalDestination(conn.(*net.TCPConn))) })
}

func serveDNS(socket net.PacketConn, g Gateway) error {
	for query := make([]byte, 4096); ; {
		n, from, err := socket.ReadFrom(query)
		if err != nil {
			return err
		}
		if answer := g.Resolve(query[:n]); answer != nil {
			_, _ = socket.WriteTo(answer, from) // the client asks again
		}
	}
}

func accept(listener net.Listener, take func(net.Conn)) error {
	for {
		switch conn, err := listener.Accept(); {
		case err == nil:
			take(conn)
		case errors.Is(err, unix.EMFILE), errors.Is(err, unix.ENFILE), errors.Is(err, unix.ENOBUFS), errors.Is(err, unix.ENOMEM):
			time.Sleep(50 * time.Millisecond) // the connection waits in the backlog
		default:
			return err
		}
	}
}

// originalDestination asks where a connection was bound before it was redirected. If the kernel
// does not say, it is taken to be bound for the listener itself, which is a raw address.
func originalDestination(conn *net.TCPConn) netip.AddrPort {
	to := conn.LocalAddr().(*net.TCPAddr).AddrPort()
	raw, err := conn.SyscallConn()
	if err != nil {
		return to
	}
	// x/sys has no call for this option, so these are two whose results are large enough for a socket address.
	_ = raw.Control(func(fd uintptr) {
		if to.Addr().Unmap().Is4() {
			if got, err := unix.GetsockoptIPv6Mreq(int(fd), unix.SOL_IP, unix.SO_ORIGINAL_DST); err == nil {
				to = netip.AddrPortFrom(netip.AddrFrom4([4]byte(got.Multiaddr[4:])), binary.BigEndian.Uint16(got.Multiaddr[2:]))
			}
		} else if got, err := unix.GetsockoptIPv6MTUInfo(int(fd), unix.SOL_IPV6, unix.SO_ORIGINAL_DST); err == nil {
			to = netip.AddrPortFrom(netip.AddrFrom16(got.Addr.Addr), binary.BigEndian.Uint16(binary.NativeEndian.AppendUint16(nil, got.Addr.Port)))
		}
	})
	return to
}
