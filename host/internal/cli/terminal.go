package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// A tty is where a person reads and types. On Unix that is one file.
type tty struct{ keys, screen *os.File }

func (c *tty) Read(p []byte) (int, error)  { return c.keys.Read(p) }
func (c *tty) Write(p []byte) (int, error) { return c.screen.Write(p) }

// terminal returns where a person is, or nil. An answer is read from there and
// never from a pipe, which a program could write to.
func (c *cli) terminal() *tty {
	for _, file := range []*os.File{c.In, c.Err} {
		if isTerminal(file) {
			return ttyOf(file)
		}
	}
	return nil
}

func (c *cli) needTerminal(command string) (*tty, error) {
	if terminal := c.terminal(); terminal != nil {
		return terminal, nil
	}
	return nil, fault.NoTerminal.New("`greenroom %s` asks a person, and there is no terminal", command)
}

// choose asks until the answer starts with one of these letters. The end of input is "n".
func choose(ctx context.Context, terminal *tty, prompt, letters string) (byte, error) {
	answers := make(chan byte, 1)
	go func() {
		for line := make([]byte, 1024); ; {
			fmt.Fprint(terminal, prompt+" ")
			n, err := terminal.Read(line) // a terminal gives one line at a time
			if answer := bytes.ToLower(bytes.TrimSpace(line[:n])); len(answer) > 0 && strings.IndexByte(letters, answer[0]) >= 0 {
				answers <- answer[0]
				return
			} else if err != nil {
				answers <- 'n'
				return
			}
		}
	}()
	select {
	case answer := <-answers:
		return answer, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

// A style colours text, or leaves it alone.
type style bool

func styleOf(file *os.File) style {
	return style(isTerminal(file) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && takesColour(file))
}

func (s style) paint(code, content string) string {
	if !s || content == "" {
		return content
	}
	return "\x1b[" + code + "m" + content + "\x1b[0m"
}

func (s style) bold(content string) string   { return s.paint("1", content) }
func (s style) dim(content string) string    { return s.paint("2", content) }
func (s style) red(content string) string    { return s.paint("31", content) }
func (s style) green(content string) string  { return s.paint("32", content) }
func (s style) yellow(content string) string { return s.paint("33", content) }

// say prints a line of the result.
func (c *cli) say(format string, args ...any) {
	fmt.Fprintln(c.Out, text.Clean(fmt.Sprintf(format, args...)))
}

// note prints a line about the result, where it does not get into a pipe.
func (c *cli) note(format string, args ...any) {
	fmt.Fprintln(c.Err, styleOf(c.Err).dim(text.Clean(fmt.Sprintf(format, args...))))
}

// table prints rows in columns, under a heading if there is one.
func (c *cli) table(heading []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	var laid strings.Builder
	columns := tabwriter.NewWriter(&laid, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{heading}, rows...) {
		for _, cell := range row {
			_, _ = io.WriteString(columns, strings.NewReplacer("\t", " ", "\n", " ").Replace(text.Clean(cell))+"\t")
		}
		_, _ = io.WriteString(columns, "\n")
	}
	_ = columns.Flush() // it writes to memory
	for i, line := range strings.Split(strings.TrimSuffix(laid.String(), "\n"), "\n") {
		if line = strings.TrimRight(line, " "); i > 0 {
			fmt.Fprintln(c.Out, line)
		} else if line != "" {
			fmt.Fprintln(c.Out, styleOf(c.Out).dim(line))
		}
	}
}

// indented lays JSON out over lines, and returns other text as it is.
func indented(content string) string {
	value := jsontext.Value(content)
	if value.Indent(text.Lenient(), jsontext.WithIndent("  ")) != nil {
		return content
	}
	return string(value)
}
