// Package explore pursues a goal in a browser with no script, and reports where the application cost effort.
//
// The explorer works out what can be done on a page, does it and watches for friction. A Planner only chooses.
package explore

import (
	"context"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// A Planner chooses the next move of one pursuit. An error ends the pursuit with no result.
type Planner interface {
	Choose(context.Context, *Situation) (Choice, error)
}

// A Situation is all that a planner knows. The goal and the until are the manifest's or a person's, and all other text is untrusted.
type Situation struct {
	Goal, Until string
	// SignedIn says that the pursuit began as a persona.
	SignedIn bool
	Page     *browser.Page
	// Offers are all that may be done now. What must be avoided, or leads out of the application, is not among them.
	Offers []Offer
	// Behind are the offers of the pages on the way here, to which Back returns one by one.
	Behind []Offer
	// Trail is what has been done, oldest first.
	Trail []Turn
	// Left is how many more moves there may be.
	Left int
}

// A Verb is a kind of move.
type Verb string

// The verbs.
const (
	// Click follows a link, or presses a button that sends no form.
	Click Verb = "click"
	// Submit fills a form and sends it: by its button, or by Enter where Control is a field.
	Submit Verb = "submit"
	// OpenMail follows the link in a message that the pursuit made the application send.
	OpenMail Verb = "open_mail"
	// Back returns to the page before, and Restart to the first.
	Back    Verb = "back"
	Restart Verb = "restart"
)

// An Offer is a move that can be made.
type Offer struct {
	Verb Verb
	// Control is that of Click and Submit, and Fields are the controls that Submit can fill.
	Control browser.Control
	Fields  []browser.Control
	// Tries counts the times that it, or one like it, was made since the pursuit last sent a form or opened a message.
	// Ever counts them since the start.
	Tries, Ever int
	// Known says that it is a link to a kind of page that has been seen since then.
	Known bool
}

// A Choice picks one of the Offers, or gives up.
type Choice struct {
	Offer  int
	GiveUp bool
	// Values, by a field's index in the offer's Fields, is text to type, an option's label, or true or false for a box.
	// The manifest's values come before these, and a field with neither gets an invented one.
	Values map[int]string
}

// A Turn is a move that was made.
type Turn struct {
	Offer
	// From and To are the path templates of the pages before and after it, such as /orders/{id}.
	From, To string
	// Problem is why it could not be done, if it could not. Changed says that a person would have noticed something.
	Problem browser.Problem
	Changed bool
}
