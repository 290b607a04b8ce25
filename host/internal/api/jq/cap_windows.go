//go:build !race

package jq

import "github.com/greenroom-dev/greenroom/proto/sdk/system"

// capMemory has Windows refuse one huge allocation, which the garbage
// collector can keep watchMemory from seeing until its pages are filled.
func capMemory() { _ = system.CapMemory(memoryLimit * 3 / 2) } // watchMemory still holds without it
