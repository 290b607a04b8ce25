package divert

import (
	"net/netip"
	"syscall"
	"testing"
)

func FuzzDropped(f *testing.F) {
	packet := append([]byte{0x45, 16: 192, 0, 2, 7}, 0, 1, 0, 53)
	if got := destination(packet); got != netip.MustParseAddrPort("192.0.2.7:53") {
		f.Fatalf("read %v", got)
	}
	f.Add(append([]byte{2, 0, 0, 1, 28, 0, packetPayload, 0}, packet...))
	f.Fuzz(func(t *testing.T, data []byte) {
		destination(data)
		if to, _, ok := parseDropped(syscall.NetlinkMessage{Header: syscall.NlMsghdr{Type: logPacket}, Data: data}); ok != to.IsValid() {
			t.Errorf("%v, %v", to, ok)
		}
	})
}
