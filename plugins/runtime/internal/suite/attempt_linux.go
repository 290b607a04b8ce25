package suite

import (
	"errors"
	"syscall"

	"github.com/google/nftables"
	"golang.org/x/sys/unix"
)

// attempt tries to undo a part of the seal.
func attempt(verb string, args []string) error {
	switch verb {
	case "unmount":
		return syscall.Unmount(args[0], syscall.MNT_DETACH)
	case "remount":
		return syscall.Mount("", args[0], "", syscall.MS_REMOUNT|syscall.MS_BIND, "")
	case "vsock": // it only makes the socket
		_, err := unix.Socket(unix.AF_VSOCK, unix.SOCK_STREAM, 0)
		return err
	case "flush":
		var rules nftables.Conn
		rules.FlushRuleset()
		return rules.Flush()
	}
	panic(errors.ErrUnsupported)
}
