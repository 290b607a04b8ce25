// Find fails where the machine has no browser, for `make chromium`.
package main

import (
	"fmt"
	"os"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/chrome"
)

func main() {
	if _, err := chrome.Find(""); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
