package jail

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/greenroom-dev/greenroom/containers/seccomp"
)

// confine closes, for this thread and its children, the ways out that namespaces leave open.
func confine() error {
	if err := seccomp.Confine(false); err != nil {
		return err
	}
	scopeAbstractSockets()
	return nil
}

// scopeAbstractSockets matters to builds, which share the machine's network. Linux has it from 6.12.
func scopeAbstractSockets() {
	attr := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
	if fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0); errno == 0 {
		_, _, _ = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0)
		_ = unix.Close(int(fd))
	}
}
