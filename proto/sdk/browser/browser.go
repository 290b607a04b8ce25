// Package browser is the SDK for plugins of kind browser, which work a page as a person would.
//
// A host launches a browser, opens a session for each persona, and gives it one step at a time. So the host
// alone reads mail, signs webhooks and holds a model's key. All that comes from a page is untrusted text.
package browser

import (
	"context"
	"time"
)

// Kind is this plugin kind's name in a descriptor.
const Kind = "browser"

// A Plugin is called concurrently, but one session's calls come one at a time. A step that cannot be
// done is no error: an error says that the browser could not do its part, as when it has crashed.
type Plugin interface {
	// Launch starts the machine's browser. It ends with Quit, or with the plugin's process.
	Launch(context.Context, *LaunchRequest) (*Browser, error)
	// Quit returns once none of its processes or files is left. It takes one that is absent as done.
	Quit(context.Context, *QuitRequest) (*Done, error)

	// Open makes a blank page that shares no cookie, storage or cache with any other session.
	Open(context.Context, *OpenRequest) (*Session, error)
	// Do waits until a step can be done, and does it.
	Do(context.Context, *DoRequest) (*Outcome, error)
	// Look waits a little for the page to settle, and describes it.
	Look(context.Context, *LookRequest) (*Page, error)
	// Close ends a session, and says what happened in it.
	Close(context.Context, *CloseRequest) (*Record, error)
}

// Done is the result of a call that has none.
type Done struct{}

// A LaunchRequest may name the program. Otherwise it is looked for.
type LaunchRequest struct {
	Program string
}

// A Browser is one that runs.
type Browser struct {
	ID      string
	Program string
	Version string
}

// A QuitRequest names a Browser.
type QuitRequest struct {
	Browser string
}

// An OpenRequest says all that a session can reach.
type OpenRequest struct {
	Browser string
	Sites   []Site
	// Width and Height are the window's, or 0 for a laptop's.
	Width  int
	Height int
}

// A Site is a service.
type Site struct {
	// Hosts are the names by which pages know it, each with a port. One with 443 is served over TLS.
	Hosts []string
	// Address is a loopback host and port that speaks plain HTTP.
	Address string
	// Headers are added to each request to it, and Cookies are there from the start. They may be secrets.
	Headers map[string]string
	Cookies map[string]string
}

// A Session is one person's window.
type Session struct {
	ID string
}

// A CloseRequest names a session.
type CloseRequest struct {
	Session string
	// Screenshot asks for one of the page as it was left.
	Screenshot bool
}

// A Record is the evidence of a session. Each list is cut at 100.
type Record struct {
	// Screenshot is a PNG, unless the page would not give one.
	Screenshot []byte
	// Console has the errors that pages logged or threw.
	Console []string
	// Failed has the requests to a Site that got no answer, or one of 400 or more.
	Failed []Request
	// Refused has what the pages tried to reach besides the Sites.
	Refused []Refusal
	// Dialogs has the text of each, which was accepted. Downloads has the name of each, which was not saved.
	Dialogs   []string
	Downloads []string
}

// A Request is one that a page made.
type Request struct {
	Method string
	URL    string
	// Status is 0 where there was no answer.
	Status int
	Took   time.Duration
}

// A Refusal counts the tries at one host and port.
type Refusal struct {
	Host  string
	Count int
}
