package cli

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// widthOf is generous for a file, which has none.
func widthOf(file *os.File) int {
	const narrowest, unknown = 30, 120
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return max(width, narrowest)
	}
	return unknown
}

// fit cuts a line to a number of characters.
func fit(line string, width int) string {
	if letters := []rune(line); len(letters) > max(width, 1) {
		return string(letters[:max(width, 1)-1]) + "…"
	}
	return line
}

var partWay = regexp.MustCompile(`^(.*) (\d{1,3})%$`)

// showProgress keeps a run's progress on one line of a terminal until done is called. A log gets a line each ten seconds.
func (c *cli) showProgress() (done func()) {
	const cells, logEvery = 20, 10 * time.Second
	live, drawn, logged := isTerminal(c.Err) && os.Getenv("TERM") != "dumb", 0, time.Now()
	draw := func(line string) {
		line = fit(line, widthOf(c.Err)-1)
		length := len([]rune(line))
		fmt.Fprint(c.Err, "\r", styleOf(c.Err).dim(line), strings.Repeat(" ", max(drawn-length, 0)), "\r")
		drawn = length
	}
	c.caller.Progress = func(message string) {
		parts := partWay.FindStringSubmatch(message)
		switch {
		case live && parts != nil:
			percent, _ := strconv.Atoi(parts[2]) // it is digits
			full := min(percent, 100) * cells / 100
			draw(fmt.Sprintf("%s%s %3d%%  %s", strings.Repeat("█", full), strings.Repeat("·", cells-full), percent, text.Line(parts[1], 200)))
		case live:
			draw(text.Line(message, 200))
		case parts == nil || time.Since(logged) >= logEvery:
			logged = time.Now()
			c.note("%s", message)
		}
	}
	return func() {
		if drawn > 0 {
			draw("")
		}
	}
}
