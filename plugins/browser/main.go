// Command greenroom-plugin-browser works pages in the machine's Chrome or Chromium.
package main

import (
	"github.com/greenroom-dev/greenroom/plugins/browser/internal/chrome"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

func main() {
	info := sdk.Info{Name: "browser", Version: "0.1.0", Env: []string{
		chrome.Variable, "PATH", "HOME", "TMPDIR", "CHROME_DEVEL_SANDBOX", "ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA",
	}}
	sdk.Serve(info, browser.Service(newPlugin(), "chromium"))
}
