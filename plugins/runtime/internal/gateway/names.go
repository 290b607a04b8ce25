package gateway

import (
	"net"
	"net/netip"
	"strconv"
	"strings"
	"sync"
)

// A target is where something is bound.
type target struct {
	host string
	port int
	// named is false where host is an address, or no name at all.
	named bool
	// shared is for the address that names share once the others have run out.
	shared bool
}

func newTarget(host string, port int) target {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	return target{host: host, port: port, named: isName(host)}
}

func (t target) String() string { return net.JoinHostPort(t.host, strconv.Itoa(t.port)) }

// isName is false also for 2130706433 and 0x7f.1, which resolvers and proxies take for addresses.
func isName(host string) bool {
	last := ""
	for last = range strings.SplitSeq(host, ".") {
		if last == "" || len(last) > 63 || strings.Trim(last, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return false
		}
	}
	hex, isHex := strings.CutPrefix(last, "0x")
	number := strings.Trim(last, "0123456789") == "" || isHex && strings.Trim(hex, "0123456789abcdef") == ""
	return len(host) <= 253 && !number
}

// The three IPv4 documentation ranges have 254 addresses each. The first place is the environment's own.
const (
	ownPlace    = 0
	sharedPlace = 1
	firstPlace  = 2
	places      = 3 * 254
	// reserved places are kept for names that a rule spells out, so that a flood of others cannot take them.
	reserved = 160
)

// Own returns the addresses that no name gets, for the environment to have as its own.
func Own() (v4, v6 netip.Addr) { return addresses(ownPlace) }

// addresses counts down, since the low ones are those that examples and tests write as raw addresses.
func addresses(place int) (v4, v6 netip.Addr) {
	block := [...][3]byte{{198, 51, 100}, {203, 0, 113}, {192, 0, 2}}[place/254]
	return netip.AddrFrom4([4]byte{block[0], block[1], block[2], byte(254 - place%254)}),
		netip.AddrFrom16([16]byte{0x20, 0x01, 0x0d, 0xb8, 0x67, 0x72, 14: byte((place + 1) >> 8), 15: byte(place + 1)})
}

// names gives each name a made-up address. None is ever reused: a client that
// had kept it would send one host's bytes to another.
type names struct {
	mu      sync.Mutex
	places  map[string]int
	holders map[netip.Addr]string
}

func (n *names) assign(name string, spelled bool) (v4, v6 netip.Addr) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if place, ok := n.places[name]; ok {
		return addresses(place)
	}
	if n.places == nil {
		n.places, n.holders = map[string]int{}, map[netip.Addr]string{}
	}
	place := firstPlace + len(n.places)
	if place >= places || place >= places-reserved && !spelled {
		place, name = sharedPlace, ""
	} else {
		n.places[name] = place
	}
	v4, v6 = addresses(place)
	n.holders[v4], n.holders[v6] = name, name
	return v4, v6
}

func (n *names) target(to netip.AddrPort) target {
	address := to.Addr().Unmap().WithZone("")
	n.mu.Lock()
	defer n.mu.Unlock()
	name, given := n.holders[address]
	if name == "" {
		return target{host: address.String(), port: int(to.Port()), shared: given}
	}
	return newTarget(name, int(to.Port()))
}

// claimed gives the target of a connection to t on which SNI, Host or CONNECT names a host. That name
// is judged, and it alone is dialled, so one name cannot front for another. A raw address stays one.
func (n *names) claimed(t target, host string, port int) target {
	if host == "" || !t.named && !t.shared {
		return t
	}
	if address, err := netip.ParseAddr(host); err == nil {
		return n.target(netip.AddrPortFrom(address, uint16(port)))
	}
	return newTarget(host, port)
}
