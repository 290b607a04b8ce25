//go:build (!linux && !windows) || race

package jq

// capMemory leaves it to watchMemory. macOS does not limit mapped memory, and the
// race detector maps far more than it uses.
func capMemory() {}
