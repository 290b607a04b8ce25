package divert

import (
	"encoding/binary"
	"net/netip"

	"github.com/google/nftables"
	"github.com/google/nftables/expr"
	"golang.org/x/sys/unix"
)

// filter leaves local traffic alone, redirects all other TCP to port, and drops the rest, which makes the
// sender's call fail at once. Dropped UDP is reported to logGroup.
func filter(v4, v6 netip.Addr) error {
	// Closing a netfilter socket waits for the kernel to finish with the rules, which nothing here needs.
	conn, err := nftables.New(nftables.AsLasting())
	if err != nil {
		return err
	}
	defer func() { go conn.CloseLasting() }() //nolint:errcheck // Flush has said whether the rules hold
	table := conn.AddTable(&nftables.Table{Family: nftables.TableFamilyINet, Name: "greenroom"})
	chain := func(name string, kind nftables.ChainType, priority *nftables.ChainPriority, policy nftables.ChainPolicy, last ...expr.Any) {
		c := conn.AddChain(&nftables.Chain{Table: table, Name: name, Type: kind, Hooknum: nftables.ChainHookOutput, Priority: priority, Policy: &policy})
		for _, local := range [][]byte{{127}, v4.AsSlice(), netip.IPv6Loopback().AsSlice(), v6.AsSlice()} {
			conn.AddRule(&nftables.Rule{Table: table, Chain: c, Exprs: acceptTo(local)})
		}
		conn.AddRule(&nftables.Rule{Table: table, Chain: c, Exprs: last})
	}
	protocol := &expr.Meta{Key: expr.MetaKeyL4PROTO, Register: 1}
	chain("divert", nftables.ChainTypeNAT, nftables.ChainPriorityNATDest, nftables.ChainPolicyAccept,
		protocol, equals(unix.IPPROTO_TCP),
		&expr.Immediate{Register: 1, Data: binary.BigEndian.AppendUint16(nil, port)}, &expr.Redir{RegisterProtoMin: 1})
	chain("refuse", nftables.ChainTypeFilter, nftables.ChainPriorityFilter, nftables.ChainPolicyDrop,
		protocol, equals(unix.IPPROTO_UDP),
		&expr.Log{Key: 1<<unix.NFTA_LOG_GROUP | 1<<unix.NFTA_LOG_QTHRESHOLD, Group: logGroup, QThreshold: 1})
	return conn.Flush()
}

// acceptTo accepts what is bound for an IPv6 address, or for an IPv4 address that starts so.
func acceptTo(address []byte) []expr.Any {
	family, offset := byte(unix.NFPROTO_IPV4), uint32(16)
	if len(address) == 16 {
		family, offset = unix.NFPROTO_IPV6, 24
	}
	return []expr.Any{
		&expr.Meta{Key: expr.MetaKeyNFPROTO, Register: 1}, equals(family),
		&expr.Payload{DestRegister: 1, Base: expr.PayloadBaseNetworkHeader, Offset: offset, Len: uint32(len(address))}, equals(address...),
		&expr.Verdict{Kind: expr.VerdictAccept},
	}
}

func equals(data ...byte) expr.Any { return &expr.Cmp{Op: expr.CmpOpEq, Register: 1, Data: data} }
