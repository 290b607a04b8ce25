package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/term"

	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/host"
)

// prompt shows one step of a plugin's login, and reads the answer if it wants one.
func (c *cli) prompt(_ context.Context, prompt *host.Prompt) (string, error) {
	fmt.Fprintln(c.Err, text.Clean(prompt.Text))
	if prompt.URL != "" {
		fmt.Fprintf(c.Err, "\n  %s\n\n", text.Line(prompt.URL, 8000))
		c.browse(prompt.URL)
	}
	terminal := c.terminal()
	switch {
	case prompt.Input == host.NoInput:
		return "", nil
	case terminal == nil:
		return "", sdk.LoginRequiredf("the login has a question, and there is no terminal")
	}
	fmt.Fprint(terminal, "> ")
	if prompt.Input == host.SecretInput {
		defer fmt.Fprintln(terminal)
		typed, err := term.ReadPassword(int(terminal.keys.Fd()))
		return strings.TrimSpace(string(typed)), err
	}
	typed, err := bufio.NewReader(terminal).ReadString('\n')
	return strings.TrimSpace(typed), err
}

// browse tries the person's browser. The link is on the screen if that fails.
func (c *cli) browse(address string) {
	if !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") {
		return
	}
	if opener := os.Getenv("BROWSER"); opener != "" {
		go exec.Command(opener, address).Run() //nolint:errcheck,noctx // the browser outlives the command
	} else if c.caller.Person {
		go openBrowser(address)
	}
}
