//go:build unix

package cli

import (
	"os"
	"os/exec"
	"runtime"
)

func consoleOf(terminal *os.File) *console { return &console{terminal, terminal} }

func takesColour(*os.File) bool { return true }

func openBrowser(address string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	_ = exec.Command(opener, address).Run() //nolint:noctx // the browser outlives the command
}
