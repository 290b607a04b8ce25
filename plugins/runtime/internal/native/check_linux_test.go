package native

import (
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/jail"
)

func TestTheFixFitsTheCause(t *testing.T) {
	for _, c := range []struct {
		step                 jail.Step
		setting, value, want string
	}{
		{jail.Namespaces, "user/max_user_namespaces", "0", "user.max_user_namespaces="},
		{jail.Namespaces, "kernel/unprivileged_userns_clone", "0", "unprivileged_userns_clone=1"},
		{jail.Namespaces, "kernel/apparmor_restrict_unprivileged_userns", "1", "{ userns, }"},
		{jail.Namespaces, "kernel/apparmor_restrict_unprivileged_userns", "0", "seccomp=unconfined"},
		{jail.Network, "kernel/apparmor_restrict_unprivileged_userns", "1", "nf_tables"},
		{jail.Mounts, "", "", "modprobe overlay"},
		{jail.Proc, "", "", "systempaths"},
	} {
		need := lack(&jail.Failure{Step: c.step}, func(name string) string { return map[string]string{c.setting: c.value}[name] })
		if !strings.Contains(need.Fix, c.want) {
			t.Errorf("%+v: the fix is %q", c, need.Fix)
		}
	}
}
