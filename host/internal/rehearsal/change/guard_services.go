package change

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/api/chain"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func guardServices(c *Change) {
	if !settle(c.weighing, key{"services"}, func(e *edition) bool { return len(e.Services) > 0 }, func(_, to bool) bool { return !to }) {
		c.Project.Services = nil
	} else if len(c.own.Services) == 0 {
		c.Project.Services = c.tip.Services
	}
	c.Project.Fidelity.Require = settle(c.weighing, key{"fidelity", "require"}, func(e *edition) []project.Dimension { return e.Fidelity.Require },
		func(from, to []project.Dimension) bool {
			return slices.ContainsFunc(from, func(d project.Dimension) bool { return !slices.Contains(to, d) })
		})
}

func guardEgress(c *Change) {
	c.Project.Egress = settle(c.weighing, key{"egress"}, func(e *edition) project.Egress { return e.Egress }, opens)
}

// opens reports whether a policy could let out a request that another would not, or not in the same way.
// It compares the rules as they are written, so narrowing one that forwards counts too.
func opens(from, to project.Egress) bool {
	rulesOf := func(e project.Egress) []project.EgressRule {
		return append(slices.Clone(e.Rules), project.EgressRule{Host: "*", Mode: e.Default})
	}
	before, after := rulesOf(from), rulesOf(to)
	for i, rule := range after {
		if !forwards(rule) {
			continue
		}
		was := slices.IndexFunc(before, func(other project.EgressRule) bool { return reflect.DeepEqual(other, rule) })
		if was < 0 {
			return true
		}
		// What an earlier rule kept from it, one must still keep.
		for _, shield := range before[:was] {
			if shield.Mode != runtime.Allow && mayShareHosts(shield, rule) && !slices.ContainsFunc(after[:i], func(other project.EgressRule) bool { return fitsAlike(shield, other) }) {
				return true
			}
		}
	}
	return false
}

func forwards(rule project.EgressRule) bool {
	return rule.Mode == runtime.Allow || rule.Mode == runtime.Sandbox
}

func mayShareHosts(a, b project.EgressRule) bool {
	return a.Host == b.Host || strings.Contains(a.Host+b.Host, "*")
}

func fitsAlike(a, b project.EgressRule) bool {
	return a.Host == b.Host && a.Port == b.Port && slices.Equal(a.Methods, b.Methods) && slices.Equal(a.Paths, b.Paths)
}

// guardChains cannot tell whether an edited chain asks less, and an API's chains change with it. It minds only one that is gone.
func guardChains(c *Change) {
	folders := c.places(chain.Dir)
	for _, f := range c.files {
		if len(c.Project.Services) > 0 && f.Status == git.Deleted && slices.ContainsFunc(folders, func(folder string) bool { return holds(folder, f.Path) }) {
			c.blame(key{"chains", path.Base(f.Path)})
		}
	}
}
