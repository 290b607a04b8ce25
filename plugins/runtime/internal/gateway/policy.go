package gateway

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/pattern"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// A policy is an Egress, ready to decide. It never changes.
type policy struct {
	rules    []*rule
	fallback *rule
	replaced chan struct{}
}

type rule struct {
	runtime.Rule
	// number counts from 1, and is 0 for the default.
	number   int
	upstream *upstream
	mock     *mock.Mock
}

func newPolicy(egress runtime.Egress) *policy {
	p := &policy{fallback: &rule{Rule: runtime.Rule{Host: "*", Mode: runtime.Block}}, replaced: make(chan struct{})}
	if egress.Default == runtime.Allow {
		p.fallback.Mode = runtime.Allow
	}
	for i, r := range egress.Rules {
		r.Credential = strings.TrimSpace(r.Credential)
		p.rules = append(p.rules, &rule{Rule: r, number: i + 1})
	}
	return p
}

// equip gives the rules what they need to act, taking over the old policy's mocks.
func (p *policy) equip(n *network, old *policy) error {
	var spare []*rule
	if old != nil {
		spare = slices.Clone(old.rules)
	}
	for _, r := range p.all() {
		same := func(o *rule) bool { return o.mock != nil && o.Host == r.Host && reflect.DeepEqual(o.Mock, r.Mock) }
		if i := slices.IndexFunc(spare, same); i >= 0 && r.Mode == runtime.Mocked {
			r.mock = spare[i].mock
			spare = slices.Delete(spare, i, i+1)
		} else if err := r.equip(n); err != nil {
			return sdk.Invalidf("egress", "egress rule %d, for %s: %v", r.number, r.Host, err)
		}
	}
	return nil
}

func (r *rule) equip(n *network) (err error) {
	switch {
	case r.Header != "" && !httpguts.ValidHeaderFieldName(r.Header):
		err = fmt.Errorf("%q is not the name of a header", r.Header)
	case !httpguts.ValidHeaderFieldValue(r.Credential):
		err = fmt.Errorf("its credential has a line break or a control character, so no %s can carry it", cmp.Or(r.Header, "header"))
	case r.Mode == runtime.Allow, r.Mode == runtime.Sandbox:
		r.upstream, err = newUpstream(n, r.Rule)
	case r.Mode == runtime.Mocked:
		r.mock, err = mock.New(r.Host, r.Mock)
	case r.Mode != runtime.Block && r.Mode != runtime.Capture:
		err = fmt.Errorf("%q is not a mode", r.Mode)
	}
	return err
}

func (p *policy) all() []*rule { return append(slices.Clip(p.rules), p.fallback) }

func (p *policy) retire() {
	close(p.replaced)
	p.closeIdle()
}

func (p *policy) closeIdle() {
	for _, r := range p.all() {
		if r.upstream != nil {
			r.upstream.closeIdle()
		}
	}
}

// spells reports whether a rule has this very name as its host.
func (p *policy) spells(name string) bool {
	return slices.ContainsFunc(p.rules, func(r *rule) bool { return r.Host == name })
}

func (r *rule) covers(t target) bool {
	return (r.Port == 0 || r.Port == t.port) && pattern.Host(r.Host, t.host)
}

// narrow reports whether the rule has to read a request to know if it fits.
func (r *rule) narrow() bool { return len(r.Methods)+len(r.Paths) > 0 }

// open reports whether the rule lets a request go just as it is, so that slipping past it gains nothing.
func (r *rule) open() bool { return r.Mode == runtime.Allow && r.Upstream == "" }

// A verdict is what is to be done, and by which rule, if any.
type verdict struct {
	rule   *rule
	mode   runtime.Mode
	reason runtime.Reason
}

func (r *rule) verdict() verdict {
	if r.number == 0 {
		return verdict{r, r.Mode, runtime.ByDefault}
	}
	return verdict{r, r.Mode, ""}
}

func (v verdict) blocked(reason runtime.Reason) verdict {
	return verdict{v.rule, runtime.Block, reason}
}

func (v verdict) decision(t target, protocol string) runtime.Decision {
	d := runtime.Decision{At: time.Now().UTC(), Host: t.host, Port: t.port, Protocol: protocol, Mode: v.mode, Reason: v.reason}
	if v.rule != nil {
		d.Rule = v.rule.number
	}
	return d
}
