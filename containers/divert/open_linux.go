package divert

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"

	"github.com/mdlayher/netlink"
	"golang.org/x/sys/unix"
)

// port is where TCP is redirected. No protocol has it, so no service wants it.
const port = 4

// loopback is that interface's index in every namespace.
const loopback = 1

// The order of Open's files. The last is absent where the kernel has no IPv6.
const (
	droppedFile = iota
	dnsFile
	dnsStreamFile
	tcp4File
	tcp6File
)

// Open sets up the caller's network namespace, which must be new, and returns the sockets for Serve.
// It needs CAP_NET_ADMIN and CAP_NET_BIND_SERVICE there. The addresses become its own.
func Open(v4, v6 netip.Addr) (files []*os.File, err error) {
	ipv6, err := route(v4, v6)
	if err != nil {
		return nil, fmt.Errorf("routing to loopback: %w", err)
	}
	if err := filter(v4, v6); err != nil {
		return nil, fmt.Errorf("adding nftables rules, for which the kernel needs nf_tables with nat, redir and log: %w", err)
	}
	sockets := []func() (*os.File, error){
		droppedFile: openDropped,
		dnsFile: func() (*os.File, error) {
			return fileOf(new(net.ListenConfig).ListenPacket(context.Background(), "udp4", Resolver+":53"))
		},
		dnsStreamFile: func() (*os.File, error) { return listen(Resolver + ":53") },
		tcp4File:      func() (*os.File, error) { return listen(fmt.Sprint("127.0.0.1:", port)) },
		tcp6File:      func() (*os.File, error) { return listen(fmt.Sprint("[::1]:", port)) },
	}
	if !ipv6 {
		sockets = sockets[:tcp6File]
	}
	for _, open := range sockets {
		file, err := open()
		if err != nil {
			closeAll(files)
			return nil, fmt.Errorf("opening the gateway's sockets: %w", err)
		}
		files = append(files, file)
	}
	return files, nil
}

// listen avoids Multipath TCP, whose sockets do not tell the original destination.
func listen(address string) (*os.File, error) {
	var config net.ListenConfig
	config.SetMultipathTCP(false)
	return fileOf(config.Listen(context.Background(), "tcp", address))
}

func fileOf(socket io.Closer, err error) (*os.File, error) {
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	return socket.(interface{ File() (*os.File, error) }).File()
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// route brings loopback up and makes it the way to everywhere. It gets addresses that are
// not loopback's own, without which getaddrinfo takes the machine to be offline.
func route(v4, v6 netip.Addr) (ipv6 bool, err error) {
	conn, err := netlink.Dial(unix.NETLINK_ROUTE, nil)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	if links, err := net.Interfaces(); err != nil || slices.ContainsFunc(links, func(l net.Interface) bool { return l.Index != loopback && l.Flags&net.FlagUp != 0 }) {
		return false, errors.Join(err, errors.New("the network has an interface beside loopback"))
	}
	if err := ask(conn, unix.RTM_SETLINK, unix.IfInfomsg{Index: loopback, Flags: unix.IFF_UP, Change: unix.IFF_UP}); err != nil {
		return false, err
	}
	if err := routeFamily(conn, unix.AF_INET, v4, unix.RTN_UNICAST); err != nil {
		return false, err
	}
	// IPv6 turns any other kind of route through loopback into a refusal.
	err = routeFamily(conn, unix.AF_INET6, v6, unix.RTN_LOCAL)
	if errors.Is(err, unix.EOPNOTSUPP) || errors.Is(err, unix.EAFNOSUPPORT) || errors.Is(err, unix.EACCES) {
		return false, nil
	}
	return err == nil, err
}

func routeFamily(conn *netlink.Conn, family uint8, own netip.Addr, kind uint8) error {
	address := unix.IfAddrmsg{Family: family, Prefixlen: uint8(own.BitLen()), Flags: unix.IFA_F_NODAD, Index: loopback}
	if err := ask(conn, unix.RTM_NEWADDR, address, netlink.Attribute{Type: unix.IFA_LOCAL, Data: own.AsSlice()}); err != nil {
		return err
	}
	return ask(conn, unix.RTM_NEWROUTE, unix.RtMsg{Family: family, Table: unix.RT_TABLE_MAIN, Protocol: unix.RTPROT_STATIC, Type: kind},
		netlink.Attribute{Type: unix.RTA_OIF, Data: binary.NativeEndian.AppendUint32(nil, loopback)})
}

func ask[Header any](conn *netlink.Conn, kind netlink.HeaderType, header Header, attributes ...netlink.Attribute) error {
	data, err := binary.Append(nil, binary.NativeEndian, header)
	if err != nil {
		return err
	}
	more, err := netlink.MarshalAttributes(attributes)
	if err != nil {
		return err
	}
	flags := netlink.Request | netlink.Acknowledge | netlink.Create
	_, err = conn.Execute(netlink.Message{Header: netlink.Header{Type: kind, Flags: flags}, Data: append(data, more...)})
	return err
}
