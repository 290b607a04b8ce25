package gateway

import (
	"bytes"

	"golang.org/x/net/http/httpguts"
)

// traffic is what a connection's first bytes show it to carry.
type traffic int

const (
	unclear traffic = iota
	silent
	hungUp
	webTraffic
	tlsTraffic
	otherTraffic
)

// classify takes for HTTP or TLS whatever a lenient server might, since the rest may be spliced unread.
func classify(start []byte) traffic {
	if len(start) > 0 && start[0] >= 20 && start[0] <= 24 { // the types of TLS records
		switch {
		case len(start) == 1:
			return unclear
		case start[1] == 3:
			return tlsTraffic
		}
	}
	const blank = " \t\v\f\r"
	line, _, whole := bytes.Cut(bytes.TrimLeft(start, blank+"\n"), []byte("\n"))
	method, rest := line, []byte(nil)
	if i := bytes.IndexAny(line, blank); i >= 0 {
		method, rest = line[:i], line[i:]
	}
	switch {
	case bytes.ContainsFunc(method, func(r rune) bool { return !httpguts.IsTokenRune(r) }):
		return otherTraffic
	case bytes.Contains(bytes.ToUpper(rest), []byte("HTTP/")), bytes.HasPrefix(bytes.TrimLeft(rest, blank), []byte("/")):
		return webTraffic
	case whole, bytes.IndexByte(rest, 0) >= 0:
		return otherTraffic
	}
	return unclear
}
