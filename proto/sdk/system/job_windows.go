package system

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A Job holds a process and all its descendants. Windows ends them when the job's
// only handle closes, and so when the process that made it ends, however that happens.
type Job struct {
	handle windows.Handle
	once   sync.Once
}

// StartJob starts a command in a job of its own, out of the reach of the console's Ctrl-C.
func StartJob(cmd *exec.Cmd) (*Job, error) {
	handle, err := newJob(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, 0)
	if err != nil {
		return nil, err
	}
	job := &Job{handle: handle}
	// Suspended, it cannot start a child before it is in the job.
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW
	if err := cmd.Start(); err != nil {
		job.Kill()
		return nil, err
	}
	if err := job.admit(cmd.Process.Pid); err != nil {
		job.Kill()
		_ = errors.Join(cmd.Process.Kill(), cmd.Wait())
		return nil, err
	}
	return job, nil
}

func (j *Job) admit(pid int) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return os.NewSyscallError("OpenProcess", err)
	}
	defer windows.CloseHandle(process) //nolint:errcheck // it is open
	if err := windows.AssignProcessToJobObject(j.handle, process); err != nil {
		return os.NewSyscallError("AssignProcessToJobObject", err)
	}
	// ResumeThread needs the thread's handle, which Go has closed.
	if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(uintptr(process)); status != 0 {
		return os.NewSyscallError("NtResumeProcess", windows.NTStatus(status))
	}
	return nil
}

// Kill ends every process of the job. It may be called again, and on nil.
func (j *Job) Kill() {
	if j != nil {
		j.once.Do(func() { _ = errors.Join(windows.TerminateJobObject(j.handle, 1), windows.CloseHandle(j.handle)) })
	}
}

// CapMemory has Windows refuse this process more than so many bytes of committed memory.
func CapMemory(limit uintptr) error {
	job, err := newJob(windows.JOB_OBJECT_LIMIT_PROCESS_MEMORY, limit)
	if err != nil {
		return err
	}
	return windows.AssignProcessToJobObject(job, windows.CurrentProcess())
}

func newJob(limits uint32, memory uintptr) (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, os.NewSyscallError("CreateJobObject", err)
	}
	// On the heap, since its address is passed as a number and a stack may move.
	info := &windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION{ProcessMemoryLimit: memory}
	info.BasicLimitInformation.LimitFlags = limits
	var pinner runtime.Pinner
	pinner.Pin(info)
	defer pinner.Unpin()
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(info)), uint32(unsafe.Sizeof(*info))); err != nil {
		return 0, errors.Join(os.NewSyscallError("SetInformationJobObject", err), windows.CloseHandle(job))
	}
	return job, nil
}
