// Package approval decides whether a person must be asked, asks them, and
// remembers which manifests they have accepted.
package approval

import (
	"fmt"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// Allow is how much the person who started Greenroom allowed in advance.
type Allow string

// The values of --allow.
const (
	AllowNothing Allow = ""
	AllowReads   Allow = "reads"
	AllowAll     Allow = "all"
)

// A Caller is who makes a call, and how they can be reached.
type Caller struct {
	// Front is "mcp", "cli" or "console".
	Front string
	// Client is the calling program's name, and Connection one run of it.
	Client     string
	Connection string
	// Person is true at a terminal, and in the console. Anyone else is an agent.
	Person bool
	Allow  Allow
	// Elicits says that the front can put a Question to the person.
	Elicits bool
	// Answer is the person's reply, when the front repeats a call after a Question.
	Answer *Answer
	// Wait is how long to wait for `greenroom approve` where the front cannot ask.
	Wait time.Duration
	// Progress, if set, shows that a long call is alive.
	Progress func(message string)
}

// Report passes a message to Progress.
func (c *Caller) Report(format string, args ...any) {
	if c.Progress != nil {
		c.Progress(fmt.Sprintf(format, args...))
	}
}

// A Decision is a person's answer.
type Decision string

// The decisions.
const (
	Denied         Decision = "denied"
	Allowed        Decision = "allowed"
	AllowedSession Decision = "allowed for the session"
)

// A Card is what a person is shown. It holds no secret.
type Card struct {
	// ID stands for the exact call. An answer counts for that ID alone.
	ID string `json:"id"`
	// Filing tells a card in an Inbox from an earlier one for the same call.
	Filing string `json:"filing,omitempty"`
	Title  string `json:"title"`
	Facts  []Fact `json:"facts,omitempty"`
	// Detail is a body or a diff.
	Detail string `json:"detail,omitempty"`
	// Session says that the person may allow the whole session.
	Session bool `json:"session,omitzero"`
	// Manifest marks the question of whether to accept a manifest.
	Manifest bool `json:"manifest,omitzero"`
	// Edition stands for that manifest's text, so that the question can be dropped once it is edited.
	Edition string `json:"edition,omitempty"`
}

// A Fact is one labelled line of a card.
type Fact struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// String lays the card out. It indents what others wrote and drops control
// characters, so that nothing in a request can pass for one of the card's own lines.
func (c *Card) String() string {
	var out strings.Builder
	out.WriteString(c.Title + "\n")
	for _, fact := range c.Facts {
		fmt.Fprintf(&out, "\n%-12s %s", fact.Label+":", strings.ReplaceAll(fact.Value, "\n", "\n"+strings.Repeat(" ", 13)))
	}
	if c.Detail != "" {
		out.WriteString("\n\n    " + strings.ReplaceAll(strings.TrimRight(c.Detail, "\n"), "\n", "\n    "))
	}
	return text.Clean(out.String())
}

// A Send is what the policy needs to know about a request.
type Send struct {
	Rule   project.Approval
	Writes bool
	// Own says that it goes to one of the project's providers.
	Own bool
	// Loopback says that it stays on this machine, proxies included.
	Loopback bool
	// SessionAllowed says that a person allowed the whole session.
	SessionAllowed bool
}

// A Waiver is the reason that nobody is asked.
type Waiver string

// The waivers. The audit trail records them.
const (
	NotWaived     Waiver = ""
	ByPerson      Waiver = "own command"
	ByAllowAll    Waiver = "--allow all"
	ByEnvironment Waiver = "approval: never"
	BySession     Waiver = "session allowed"
	ByAllowReads  Waiver = "--allow reads"
)

// Waive says why a send needs no question, if it needs none.
func (c *Caller) Waive(send Send) Waiver {
	switch {
	case c.Person:
		return ByPerson
	case send.Rule == project.ApprovalAlways:
		return NotWaived
	case c.Allow == AllowAll:
		return ByAllowAll
	case send.Rule == project.ApprovalNever && send.Own && send.Loopback:
		return ByEnvironment
	case send.SessionAllowed:
		return BySession
	case c.Allow == AllowReads && send.Own && !send.Writes:
		return ByAllowReads
	}
	return NotWaived
}
