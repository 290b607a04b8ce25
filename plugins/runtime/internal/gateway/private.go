package gateway

import (
	"net"
	"net/netip"
	"slices"
)

// isPrivate reports whether an address is this machine's, its network's or its cloud's own.
func isPrivate(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	in := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	switch bytes := address.As16(); {
	case in("64:ff9b::/96"): // NAT64
		return isPrivate(netip.AddrFrom4([4]byte(bytes[12:])))
	case in("2002::/16"): // 6to4
		return isPrivate(netip.AddrFrom4([4]byte(bytes[2:6])))
	}
	special := []string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
		"168.63.129.16/32", // Azure's host agent
		"::/96", "64:ff9b:1::/48", "fec0::/10",
	}
	return !address.IsGlobalUnicast() || address.IsPrivate() || slices.ContainsFunc(special, in) || isOwn(address)
}

func isOwn(address netip.Addr) bool {
	own, _ := net.InterfaceAddrs() // without them, the ranges still hold
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		prefix, err := netip.ParsePrefix(a.String())
		return err == nil && prefix.Addr() == address
	})
}
