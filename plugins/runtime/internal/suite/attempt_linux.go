package suite

import (
	"errors"
	"syscall"

	"github.com/google/nftables"
)

// attempt tries to undo a part of the seal.
func attempt(verb string, args []string) error {
	switch verb {
	case "unmount":
		return syscall.Unmount(args[0], syscall.MNT_DETACH)
	case "remount":
		return syscall.Mount("", args[0], "", syscall.MS_REMOUNT|syscall.MS_BIND, "")
	case "flush":
		var rules nftables.Conn
		rules.FlushRuleset()
		return rules.Flush()
	}
	panic(errors.ErrUnsupported)
}
