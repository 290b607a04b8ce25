package cli

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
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

// thinned passes on each new phase, and how far one has come only every so often.
func thinned(log func(string), every time.Duration) func(string) {
	var mu sync.Mutex
	var phase string
	var logged time.Time
	return func(message string) {
		mu.Lock()
		defer mu.Unlock()
		if now := partWay.ReplaceAllString(message, "$1"); now == message || now != phase || time.Since(logged) >= every {
			phase, logged = now, time.Now()
			log(message)
		}
	}
}

// showProgress keeps a run's progress on one line of a terminal until done is called.
func (c *cli) showProgress() (done func()) {
	const cells = 20
	if !isTerminal(c.Err) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	drawn := 0
	draw := func(line string) {
		line = fit(line, widthOf(c.Err)-1)
		length := len([]rune(line))
		fmt.Fprint(c.Err, "\r", styleOf(c.Err).dim(line), strings.Repeat(" ", max(drawn-length, 0)), "\r")
		drawn = length
	}
	c.caller.Progress = func(message string) {
		message = text.Line(message, 200)
		if parts := partWay.FindStringSubmatch(message); parts != nil {
			percent, _ := strconv.Atoi(parts[2]) // it is digits
			full := min(percent, 100) * cells / 100
			message = fmt.Sprintf("%s%s %3d%%  %s", strings.Repeat("█", full), strings.Repeat("·", cells-full), percent, parts[1])
		}
		draw(message)
	}
	return func() {
		if drawn > 0 {
			draw("")
		}
	}
}
