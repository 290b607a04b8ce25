package change

import (
	"testing"

	"github.com/greenroom-dev/greenroom/host/internal/project"
)

func TestEgressIsLoosenedOnlyByLettingMoreOut(t *testing.T) {
	const (
		allow   = `{host: a.example, mode: allow}`
		shield  = `{host: a.example, path: /admin, mode: block}`
		mock    = `{host: b.example, mode: mock, mock: oidc}`
		sandbox = `{host: a.example, mode: sandbox}`
	)
	egress := func(block string) project.Egress {
		p, err := project.Parse("/project/greenroom.yaml", []byte("name: n\negress: {"+block+"}"))
		if err != nil {
			t.Fatal(err)
		}
		return p.Egress
	}
	for _, c := range []struct {
		from, to string
		want     bool
	}{
		{"", "rules: [" + mock + "]", false},
		{"rules: [" + allow + "]", "", false},
		{"rules: [" + allow + "]", "rules: [" + shield + "," + allow + "]", false},
		{"rules: [" + mock + "," + allow + "]", "rules: [" + allow + "]", false},
		{"default: allow", "", false},
		{"", "default: allow", true},
		{"", "rules: [" + allow + "]", true},
		{"rules: [" + sandbox + "]", "rules: [" + allow + "]", true},
		{"rules: [" + shield + "," + allow + "]", "rules: [" + allow + "]", true},
		{"default: allow, rules: [" + mock + "]", "default: allow", true},
		{"default: allow, rules: [" + sandbox + "]", "default: allow", true},
		{"rules: [" + allow + "]", `rules: [{host: a.example, mode: allow, upstream: "c.example:443"}]`, true},
	} {
		if got := opens(egress(c.from), egress(c.to)); got != c.want {
			t.Errorf("from {%s} to {%s}: loosens is %v", c.from, c.to, got)
		}
	}
}
