package seccomp

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Confine filters the calling thread and its children or, with everyThread, the whole process. No privileges can be gained afterwards.
func Confine(everyThread bool) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	filter, err := systemCalls()
	if err == nil {
		err = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	}
	if err != nil {
		return err
	}
	var flags uintptr
	if everyThread {
		flags = unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}

// systemCalls refuses the user's keyrings, mounts (cgroupfs would be the user's to write), sockets to a hypervisor,
// and what could get round the filter: io_uring, and the calls of another architecture.
func systemCalls() ([]unix.SockFilter, error) {
	arch, ok := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !ok {
		return nil, fmt.Errorf("there is no filter for %s", runtime.GOARCH)
	}
	const number, architecture, firstArgument, x32 = 0, 4, 16, 1 << 30
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	skip := func(test uint16, value uint32, ifSo, ifNot uint8) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: ifSo, Jf: ifNot}
	}
	refuse := func(errno unix.Errno) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(errno)}
	}
	filter := []unix.SockFilter{
		load(architecture), skip(unix.BPF_JEQ, arch, 1, 0), refuse(unix.ENOSYS),
		load(number), skip(unix.BPF_JGE, x32, 0, 1), refuse(unix.ENOSYS),
	}
	for _, call := range []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_MOUNT, unix.SYS_FSOPEN, unix.SYS_IO_URING_SETUP} {
		filter = append(filter, skip(unix.BPF_JEQ, call, 0, 1), refuse(unix.EPERM))
	}
	return append(filter,
		skip(unix.BPF_JEQ, unix.SYS_SOCKET, 0, 3), load(firstArgument), skip(unix.BPF_JEQ, unix.AF_VSOCK, 0, 1), refuse(unix.EAFNOSUPPORT),
		unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	), nil
}
