package chrome

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// Variable names the browser's program.
const Variable = "GREENROOM_BROWSER"

const install = "Install Chrome or Chromium (on Debian, `apt-get install chromium`), or set " + Variable + " to its program."

// Find returns the program that is named, or else the first that the machine has.
func Find(named string) (string, error) {
	if named = cmp.Or(named, os.Getenv(Variable)); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", sdk.Unavailablef("the browser %q is not a program that can be run", named).WithNext(install)
		}
		return path, nil
	}
	for _, name := range usual() {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", sdk.Unavailablef("no Chrome or Chromium was found on this machine").WithNext(install)
}

// usual has Chrome first, since Ubuntu's Chromium is a snap, which sees few of the machine's files.
func usual() []string {
	names := []string{"google-chrome-stable", "google-chrome", "chromium", "chromium-browser", "chrome"}
	switch runtime.GOOS {
	case "darwin":
		for _, folder := range []string{"/Applications", filepath.Join(os.Getenv("HOME"), "Applications")} {
			names = append(names, folder+"/Google Chrome.app/Contents/MacOS/Google Chrome", folder+"/Chromium.app/Contents/MacOS/Chromium")
		}
	case "windows":
		for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"} {
			if folder := os.Getenv(variable); folder != "" {
				names = append(names, folder+`\Google\Chrome\Application\chrome.exe`, folder+`\Chromium\Application\chrome.exe`)
			}
		}
	default:
		names = append(names, "/opt/google/chrome/chrome", "/usr/bin/chromium", "/usr/bin/chromium-browser", "/snap/bin/chromium")
	}
	return names
}
