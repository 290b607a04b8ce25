package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// ttyOf opens both halves of the console, since a standard handle only reads or only writes.
func ttyOf(*os.File) *tty {
	keys, errKeys := os.OpenFile("CONIN$", os.O_RDWR, 0)
	screen, errScreen := os.OpenFile("CONOUT$", os.O_RDWR, 0)
	if errKeys != nil || errScreen != nil {
		return nil
	}
	return &tty{keys, screen}
}

// takesColour has the console read escape codes, which it would otherwise print.
func takesColour(screen *os.File) bool {
	var mode uint32
	handle := windows.Handle(screen.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil && windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

// openBrowser avoids `cmd /c start`, which would read the & in an address.
func openBrowser(address string) {
	if wide, err := windows.UTF16PtrFromString(address); err == nil {
		_ = windows.ShellExecute(0, nil, wide, nil, nil, windows.SW_SHOWNORMAL)
	}
}
