//go:build unix

package sdk

import (
	"os"
	"syscall"
)

// killChildren ends the process group that the plugin leads, the plugin included.
func killChildren() {
	if pid := os.Getpid(); syscall.Getpgrp() == pid {
		_ = syscall.Kill(-pid, syscall.SIGKILL)
	}
}
