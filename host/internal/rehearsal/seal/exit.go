package seal

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Failed reports whether a command did.
func Failed(exit *runtime.Exit) bool { return exit.Code != 0 || exit.TimedOut }

// Ending completes a sentence about a command that failed.
func Ending(exit *runtime.Exit) string {
	const notExecutable, notFound, signalled = 126, 127, 128
	switch {
	case exit.TimedOut:
		return "was still running at its time limit, and was ended"
	case exit.Code == notExecutable || exit.Code == notFound:
		return fmt.Sprintf("exited with %d, as a shell does when it cannot find or run a program", exit.Code)
	case exit.Code > signalled:
		return fmt.Sprintf("exited with %d, as after the signal %d", exit.Code, exit.Code-signalled)
	}
	return fmt.Sprintf("exited with %d", exit.Code)
}

var colour = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")

// LineText returns what a process wrote, fit to show. Colours go first, since one could lie within a secret.
func LineText(ws *workspace.Workspace, line runtime.Line) string {
	const longest = 2000
	mask := ws.Host.Redactor.Bytes
	if line.Cut {
		mask = ws.Host.Redactor.Cut
	}
	plain := strings.NewReplacer("\r", "", "\n", " ").Replace(text.Clean(colour.ReplaceAllString(line.Text, "")))
	return text.Clip(string(mask([]byte(plain))), longest)
}
