package traffic

import (
	"regexp"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/api/chain"
	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

var (
	// inAuthority finds a trial value before a URL's path.
	inAuthority = regexp.MustCompile(`^\s*([\w+]+://)?[^/?]*zqxj\d+a`)
	// A server may route by such a header, or take the request for another method.
	steeringHeader = regexp.MustCompile(`(?i)^(host|forwarded|x[-_](forwarded[-_](host|prefix)|(original|rewrite)[-_]ur[il]|(http[-_])?method([-_]override)?))$`)
	// steeringPair finds a hole, as a zero byte, in the name of a parameter or in the value of _method.
	steeringPair = regexp.MustCompile(`(?i)(^|&)([^=&]*|_method=[^&]*)\x00`)
)

// steers reports whether a variable is in the server's part of an ad-hoc URL, or in a header's name. No trial value could be sent there.
func steers(trip *send.Trip, d *chain.Draft) bool {
	request := d.With(asText)
	shown := func(s string) string { return request.Variables.Display(trip.Env, s) }
	return request.AdHoc != nil && inAuthority.MatchString(shown(request.AdHoc.URL)) ||
		slices.ContainsFunc(request.Values().Headers.Names(), func(name string) bool { return trialText.MatchString(shown(name)) })
}

// steered reports whether a hole is where its value could make the request another route's.
func (m *mould) steered() bool {
	zero := func(*load.Hole) string { return "\x00" }
	_, query, _ := strings.Cut(fill(m.request.Path, m.send.Path, zero), "?")
	for i, header := range m.request.Headers {
		isForm := strings.EqualFold(header.Name, "Content-Type") && strings.Contains(strings.ToLower(header.Value), "x-www-form-urlencoded")
		if len(m.send.Headers[i].Holes) > 0 && steeringHeader.MatchString(header.Name) ||
			isForm && steeringPair.MatchString(fill(string(m.request.Body), m.send.Body, zero)) {
			return true
		}
	}
	return steeringPair.MatchString(query)
}
