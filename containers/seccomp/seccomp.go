// Package seccomp refuses sealed code the system calls that lead round a network namespace, under either runtime.
package seccomp
