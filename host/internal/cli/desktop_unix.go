//go:build unix

package cli

import (
	"os"
	"os/exec"
	"runtime"
)

func ttyOf(terminal *os.File) *tty { return &tty{terminal, terminal} }

func takesColour(*os.File) bool { return true }

func openBrowser(address string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	_ = exec.Command(opener, address).Run() //nolint:noctx // the browser outlives the command
}
