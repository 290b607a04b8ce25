package supervisor

import (
	"os"

	"golang.org/x/sys/unix"
)

const openFiles = "/dev/fd"

func self() string {
	path, _ := os.Executable()
	return path
}

// argumentsOf has a NUL after each, among other things.
func argumentsOf(pid int) string {
	args, _ := unix.SysctlRaw("kern.procargs2", pid)
	return string(args)
}
