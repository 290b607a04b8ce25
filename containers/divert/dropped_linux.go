package divert

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"syscall"

	"github.com/mdlayher/netlink"
	"golang.org/x/sys/unix"
)

const logGroup = 1

// From the kernel's linux/netfilter/nfnetlink_log.h.
const (
	logPacket = unix.NFNL_SUBSYS_ULOG << 8
	logConfig = unix.NFNL_SUBSYS_ULOG<<8 | 1

	configCommand, commandBind = 1, 1
	configMode, copyPacket     = 2, 2
	configFlags, flagSequence  = 6, 1

	packetPayload  = 9
	packetSequence = 12
)

// openDropped opens the socket on which the kernel reports the start of each dropped datagram, and numbers it.
func openDropped() (*os.File, error) {
	conn, err := netlink.Dial(unix.NETLINK_NETFILTER, nil)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	err = ask(conn, logConfig, [4]byte{3: logGroup},
		netlink.Attribute{Type: configCommand, Data: []byte{commandBind}},
		netlink.Attribute{Type: configMode, Data: []byte{0, 0, 0, 128, copyPacket, 0}},
		netlink.Attribute{Type: configFlags, Data: []byte{0, flagSequence}})
	if err != nil {
		return nil, fmt.Errorf("the kernel needs nfnetlink_log: %w", err)
	}
	_ = conn.SetReadBuffer(4 << 20) // with less, more of a flood is only counted
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	return duplicate(raw)
}

// duplicate gives a file whose Close ends a Read, whatever mode the socket was left in on its way here.
func duplicate(raw syscall.RawConn) (file *os.File, err error) {
	failure := raw.Control(func(fd uintptr) {
		var copied int
		if copied, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0); err == nil {
			err = unix.SetNonblock(copied, true)
			file = os.NewFile(uintptr(copied), "dropped")
		}
	})
	return file, errors.Join(failure, err)
}

// serveDropped logs dropped datagrams. Those that the socket had no room for leave a gap in the numbers, and are counted.
func serveDropped(socket *os.File, g Gateway) error {
	var next uint32
	for buffer := make([]byte, 64<<10); ; {
		n, err := socket.Read(buffer)
		if errors.Is(err, unix.ENOBUFS) {
			continue
		} else if err != nil {
			return err
		}
		messages, _ := syscall.ParseNetlinkMessage(buffer[:n]) // what is lost here leaves a gap too
		for _, message := range messages {
			to, sequence, ok := parseDropped(message)
			if !ok {
				continue
			}
			if missed := int32(sequence - next); missed > 0 {
				g.Datagrams(int64(missed))
			}
			next = sequence + 1
			g.Datagram(to)
		}
	}
}

func parseDropped(message syscall.NetlinkMessage) (to netip.AddrPort, sequence uint32, ok bool) {
	if message.Header.Type != logPacket || len(message.Data) < 4 {
		return to, 0, false
	}
	attributes, _ := netlink.UnmarshalAttributes(message.Data[4:])
	for _, attribute := range attributes {
		switch {
		case attribute.Type == packetPayload:
			to = destination(attribute.Data)
		case attribute.Type == packetSequence && len(attribute.Data) == 4:
			sequence = binary.BigEndian.Uint32(attribute.Data)
		}
	}
	return to, sequence, to.IsValid()
}

// destination reads a UDP packet's. The port is 0 where IPv6's extension headers hide it.
func destination(packet []byte) netip.AddrPort {
	var address netip.Addr
	var udp []byte
	switch {
	case len(packet) >= 20 && packet[0]>>4 == 4:
		address, udp = netip.AddrFrom4([4]byte(packet[16:])), packet[min(int(packet[0]&15)*4, len(packet)):]
	case len(packet) >= 40 && packet[0]>>4 == 6:
		if address = netip.AddrFrom16([16]byte(packet[24:])); packet[6] == unix.IPPROTO_UDP {
			udp = packet[40:]
		}
	}
	if len(udp) < 4 {
		return netip.AddrPortFrom(address, 0)
	}
	return netip.AddrPortFrom(address, binary.BigEndian.Uint16(udp[2:]))
}
