package native

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/jail"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/toolchain"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Supported is nil on Linux.
func Supported() error { return nil }

// Check seals and runs a command. Needs that come after one that is lacking, and could not be tried, are left out.
func Check(home string) []runtime.Need {
	needs := []runtime.Need{{Name: "Linux", Detail: setting("kernel/osrelease")}}
	try := func(step jail.Step, detail string, err error) bool {
		need := runtime.Need{Name: string(step), Detail: detail}
		if refused, ok := errors.AsType[*jail.Failure](err); ok {
			need = lack(refused, setting)
		} else if err != nil {
			need = runtime.Need{Name: "a state folder", Detail: err.Error(), Fix: "Check that the state folder is yours to write, and that its disk has room."}
		}
		needs = append(needs, need)
		return err == nil
	}
	j, err := jail.Open(true, nil)
	if !try(jail.Namespaces, "processes, files and the network can be kept apart", err) {
		return needs
	}
	defer j.Close()
	sockets, err := j.Divert()
	for _, socket := range sockets {
		_ = socket.Close()
	}
	try(jail.Network, "all traffic can be led to the gateway", err)
	detail := "writes can be kept from the checkout"
	if err = os.MkdirAll(home, 0o700); err == nil {
		err = tryFiles(j, home)
	}
	if !jail.TakesUpper(home) {
		detail += ", but the state folder's filesystem cannot hold them: builds copy the checkout, and services write to memory"
	}
	try(jail.Mounts, detail, err)
	return needs
}

// tryFiles runs a command that writes to an overlay.
func tryFiles(j *jail.Jail, parent string) error {
	dir, err := os.MkdirTemp(parent, ".check-")
	if err != nil {
		return err
	}
	defer disk.Remove(dir) //nolint:errcheck // it holds nothing
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	if err := os.Mkdir(dir+"/base", 0o700); err != nil {
		return err
	}
	p, err := j.Run(jail.Spec{
		Command: ": > written", Dir: "/checkout", Scratch: dir, Show: toolchain.System,
		Volumes: []jail.Volume{{At: "/checkout", Base: dir + "/base"}},
	}, null, null)
	if err == nil && p.Wait() != 0 {
		err = &jail.Failure{Step: jail.Mounts, Detail: "an overlay could not be written to"}
	}
	return err
}

func setting(name string) string {
	value, _ := os.ReadFile("/proc/sys/" + name)
	return strings.TrimSpace(string(value))
}

// lack gives the fix for a step that the machine refused, going by its sysctls.
func lack(refused *jail.Failure, setting func(string) string) runtime.Need {
	need := runtime.Need{Name: string(refused.Step), Detail: refused.Detail}
	switch {
	case refused.Step == jail.Network:
		need.Fix = "Run `sudo modprobe -a nf_tables nft_chain_nat nft_redir`, or use a kernel that has nftables with NAT."
	case refused.Step == jail.Mounts:
		need.Fix = "Use Linux 5.12 or later, run `sudo modprobe overlay`, and keep the checkout and the state folder on a local disk."
	case refused.Step == jail.Proc:
		need.Fix = "In a container, leave /proc unmasked: Docker's option is `--security-opt systempaths=unconfined`."
	case setting("user/max_user_namespaces") == "0":
		need.Fix = "Run `sudo sysctl -w user.max_user_namespaces=15000`."
	case setting("kernel/unprivileged_userns_clone") == "0":
		need.Fix = "Run `sudo sysctl -w kernel.unprivileged_userns_clone=1`."
	case setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
		self, _ := os.Executable()
		need.Detail += "; AppArmor restricts them"
		need.Fix = fmt.Sprintf("Put `abi <abi/4.0>, profile greenroom %q flags=(unconfined) { userns, }` in /etc/apparmor.d/greenroom and run `sudo apparmor_parser -r /etc/apparmor.d/greenroom`. "+
			"Or, for every program, run `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`.", self)
	default:
		need.Fix = "In a container, allow them: Docker's options are `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`. " +
			"Elsewhere, check the limits in /proc/sys/user."
	}
	return need
}

// explain turns a jail's failure into the SDK's.
func explain(err error) error {
	refused, ok := errors.AsType[*jail.Failure](err)
	switch {
	case !ok:
		return err
	case refused.Step == jail.Command:
		return sdk.Invalidf("", "%s", refused.Detail).WithNext("Check the service's dir, command and variables in the manifest.")
	}
	return unavailable(lack(refused, setting))
}
