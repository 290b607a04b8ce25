package chrome

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// A keeper has little to do on Windows, where the host's job object ends a plugin's children.
type keeper struct{}

func (*keeper) start(browser *exec.Cmd, in, out *os.File, _ string) error {
	handles := []syscall.Handle{syscall.Handle(in.Fd()), syscall.Handle(out.Fd())}
	for _, handle := range handles {
		if err := syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT); err != nil {
			return err
		}
	}
	browser.Args = append(browser.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", handles[0], handles[1]))
	browser.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: handles}
	return browser.Start()
}

func (*keeper) kill(browser *exec.Cmd) { _ = browser.Process.Kill() }

func (*keeper) dismiss() {}
