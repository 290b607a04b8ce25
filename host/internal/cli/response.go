package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/api/shape"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

func (c *cli) showResponse(out *api.Response, selected bool) {
	style := styleOf(c.Err)
	if sent := out.SentRequest; sent != nil {
		c.note("> %s %s", sent.Method, sent.URL)
		for name, value := range sent.Headers.All() {
			c.note("> %s: %s", name, value)
		}
	}
	for _, hop := range out.Redirects {
		c.note("%d to %s", hop.Status, hop.URL)
	}
	status := style.green(fmt.Sprint(out.Status))
	if out.Status == 0 {
		status = style.green("OK") // a bare 0 reads as a failure
	}
	if out.StatusText != "" {
		status = style.red(fmt.Sprintf("%d %s", out.Status, out.StatusText))
	}
	fmt.Fprintf(c.Err, "%s  %s\n", status, style.dim(text.Clean(fmt.Sprintf("%.0f ms  %s%s", out.DurationMs, out.RunID, asText(out.As)))))
	if len(out.Claims) > 0 {
		claims, _ := text.Marshal(out.Claims) // they were decoded from JSON
		c.note("claims: %s", claims)
	}
	for name, value := range append(out.Headers, out.Trailers...).All() {
		c.note("< %s: %s", name, value)
	}
	c.showBody(&out.Shaped, out.Binary, selected)
	for _, note := range out.Notes {
		c.note("%s", note)
	}
	if len(out.Withheld) > 0 {
		c.note("withheld: %s", strings.Join(out.Withheld, "; "))
	}
	c.showTests(out.Tests, out.Log)
	if poll := out.Poll; poll != nil && !poll.Satisfied {
		fmt.Fprintln(c.Err, style.red("not met"), text.Clean("after "+text.Count(poll.Attempts, "attempt")+". "+poll.Error))
	}
}

func (c *cli) showTests(tests *store.Tests, log []string) {
	for _, line := range log {
		c.note("log: %s", line)
	}
	if tests == nil {
		return
	}
	for _, test := range tests.Failed {
		fmt.Fprintln(c.Err, styleOf(c.Err).red("FAIL"), text.Clean(test.Name+": "+test.Message))
	}
	c.note("%d of %s passed", tests.Passed, text.Count(tests.Total, "test"))
}

// showBody writes to a pipe exactly what came, and to a terminal what is fit to read.
func (c *cli) showBody(shaped *shape.Shaped, binary *store.Binary, selected bool) {
	content := text.Plain(shaped.Body)
	switch {
	case binary != nil:
		c.note("%d bytes of %s, sha256 %s", binary.Size, cmp.Or(binary.MediaType, "binary data"), binary.SHA256)
	case content == "":
	case isTerminal(c.Out):
		c.say("%s", strings.TrimSuffix(indented(content), "\n"))
	case selected || shaped.Body.Kind() != '"':
		fmt.Fprintln(c.Out, content)
	default:
		fmt.Fprint(c.Out, content)
		if shaped.BodyTruncated {
			fmt.Fprintln(c.Err) // what follows must not read as more of the body
		}
	}
	for _, cut := range shaped.Truncations {
		c.note("%s: %d of %d items", cut.Path, cut.Kept, cut.Total)
	}
	style := styleOf(c.Err)
	if shaped.SelectError != "" {
		fmt.Fprintln(c.Err, style.red("--select failed:"), text.Clean(shaped.SelectError))
	}
	if expect := shaped.Expect; expect != nil {
		for _, unmet := range expect.Failed {
			fmt.Fprintln(c.Err, style.red("FAIL"), text.Clean(fmt.Sprintf("%s: expected %s, got %s", unmet.Path, unmet.Expected, cmp.Or(unmet.Error, string(unmet.Actual), store.Hidden))))
		}
		c.note("%d of %s met", expect.Passed, text.Count(expect.Total, "expectation"))
	}
}

// A body is what a send or the history gave for one run.
type body struct {
	*shape.Shaped

	runID  string
	binary *store.Binary
	// cut is why the server's answer was not read to its end.
	cut string
	// prefix says that it came from the history, which keeps only the start.
	prefix bool
}

// judge fails a command whose filters failed, or whose pipe did not get all of the body that it asked for.
func (c *cli) judge(b *body, asked shape.Options) error {
	if b.SelectError != "" {
		return exitFailed
	}
	unmet := b.Expect != nil && len(b.Expect.Failed) > 0
	wanted := asked.BodyMode != "none" && asked.BodyMode != "summary" && (b.Expect == nil || b.Body != nil)
	switch lack, next := b.lack(); {
	case c.json:
	case lack != "" && wanted && !isTerminal(c.Out):
		fmt.Fprintf(c.Err, "%s %s\n%s\n", styleOf(c.Err).red("incomplete:"), lack, next+" With --body-mode none, no body is asked for.")
		return exitFailed
	case lack != "" && wanted:
		c.note("note: %s. %s", lack, next)
	case b.cut != "" && b.cut != "events":
		c.note("The answer was not read to its end (%s).", b.cut)
	}
	if unmet {
		return exitFailed
	}
	return nil
}

// lack says why the body is not whole, if it is not. A stream that ran into the
// timeout is whole: that is how an open one ends.
func (b *body) lack() (why, next string) {
	switch {
	case b.binary != nil:
		return "a binary body is never kept, since a secret in it could not be masked",
			fmt.Sprintf("`greenroom history %s --curl` prints a command that fetches it.", b.runID)
	case b.cut == "size":
		return fmt.Sprintf("the answer was cut at %d MiB", send.MaxBody>>20), "Ask the server for less, such as one page."
	case b.cut == "broken":
		return "the server broke off before the answer's end", "Look in its log for the cause."
	case !b.BodyTruncated:
		return "", ""
	case b.prefix:
		return fmt.Sprintf("the history keeps only a body's first %d characters", send.PrefixChars), "Send the request again for the rest."
	case b.cut == "timeout":
		return "the answer did not end in time", "Raise the provider's settings.timeout."
	}
	return "the body was cut at agent.response_limit", "Pick a part with --select, or run this in a terminal, where that limit does not apply."
}

// asText says who a request went out as, to follow other words on a line.
func asText(as *store.As) string {
	if as == nil {
		return ""
	}
	if org := cmp.Or(as.TokenOrg, as.Org); org != "" {
		return "  as " + cmp.Or(as.Sender, as.Provider) + " in " + org
	}
	return "  as " + cmp.Or(as.Sender, as.Provider)
}
