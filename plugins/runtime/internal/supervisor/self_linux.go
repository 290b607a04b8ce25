package supervisor

import (
	"fmt"
	"os"
)

const openFiles = "/proc/self/fd"

// self is the running binary, even if an upgrade has replaced it.
func self() string { return "/proc/self/exe" }

// argumentsOf has a NUL after each.
func argumentsOf(pid int) string {
	args, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return string(args)
}
