package gateway

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func query(name string, kind dnsmessage.Type) []byte {
	return must((&dnsmessage.Message{Questions: []dnsmessage.Question{{Name: dnsmessage.MustNewName(name), Type: kind, Class: dnsmessage.ClassINET}}}).Pack())
}

func TestResolve(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		name string
		kind dnsmessage.Type
		want string
	}{
		{"a.test.", dnsmessage.TypeA, "{[198 51 100 252]}"},
		{"b.test.", dnsmessage.TypeA, "{[198 51 100 251]}"},
		{"A.Test.", dnsmessage.TypeA, "{[198 51 100 252]}"},
		{"a.test.", dnsmessage.TypeAAAA, "{[32 1 13 184 "},
		{"a.test.", dnsmessage.TypeMX, "{10 a.test.}"},
		{"a.test.", dnsmessage.TypeTXT, "RCodeSuccess"},
		{"app.localhost.", dnsmessage.TypeA, "{[127 0 0 1]}"},
		{"7.2.0.192.in-addr.arpa.", dnsmessage.TypePTR, "RCodeNameError"},
		{"a b.test.", dnsmessage.TypeA, "RCodeNameError"},
	} {
		var m dnsmessage.Message
		err := m.Unpack(r.Resolve(query(c.name, c.kind)))
		got := m.RCode.String()
		for _, answer := range m.Answers {
			got = fmt.Sprint(answer.Body)
		}
		if err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%s %s: %s, %v", c.name, c.kind, got, err)
		}
	}
}

func TestAFloodOfNamesTakesNoOnesAddress(t *testing.T) {
	r := newRig(t, outside(t, "*.wild.test", runtime.Allow, tell), runtime.Rule{Host: "mail.test", Mode: runtime.Capture})
	early, _ := r.addressesOf("early.test")
	for i := range 5 * places {
		v4, _ := r.addressesOf(fmt.Sprintf("n%d.test", i))
		if own, _ := Own(); v4 == early || v4 == own {
			t.Fatalf("name %d got %s", i, v4)
		}
	}
	if got := r.names.target(netip.AddrPortFrom(early, 1)).host; got != "early.test" || len(r.names.places) > places {
		t.Errorf("%s is now %s, among %d", early, got, len(r.names.places))
	}
	r.get("https://late.wild.test/")
	r.logged("https late.wild.test:443 GET / allow #1 200")
	line(r.dial("mail.test:25"))
	r.logged("smtp mail.test:25 capture #2 0")
	line(r.dial("late.wild.test:25"))
	r.logged("smtp 198.51.100.253:25 block #0 raw_address 0")
}

func FuzzResolve(f *testing.F) {
	f.Add(query("a.test.", dnsmessage.TypeMX))
	g := must(New(f.TempDir(), runtime.Egress{}))
	defer g.Close()
	f.Fuzz(func(t *testing.T, query []byte) {
		answer := g.Resolve(query)
		if err := new(dnsmessage.Message).Unpack(answer); answer != nil && (err != nil || len(answer) > 512) {
			t.Errorf("answered %x: %v", answer, err)
		}
	})
}
