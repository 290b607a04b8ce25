package load

import "time"

// A Script is a list of actions, which each arrival goes through once, in order, with variables of its own.
// An arrival has failed if any action did.
type Script struct {
	// Variables are referred to by their places here.
	Variables []Variable
	Actions   []Action
}

// A Variable has no value at first, and is given one, as JSON, by at most one action.
type Variable struct {
	// Name is for a Failure's Where.
	Name string
	// Dynamic is what an action's Makes makes of it, as in "$uuid". Without that it is a flag, and becomes true.
	Dynamic string
	// Otherwise stand in until it has a value: the first whose own variables, which are all earlier ones, have theirs.
	Otherwise []Template
}

// An Action sends a request, asserts, pauses, or only makes variables. Its fields take effect in this order.
type Action struct {
	// Name is the start of a Failure's Where.
	Name string
	// It is skipped unless all of Needs have a value, none of Unless has, and When holds.
	Needs  []int
	Unless []int
	When   *Filter
	Makes  []int
	Send   *Send
	Assert *Filter
	Pause  time.Duration
	// Spoils are the flags that its failure sets.
	Spoils []int
}

// A Send fills in a step's request, and checks its answer.
type Send struct {
	// Step is a place among the journey's.
	Step int
	// Path, Headers and Body are the holes in the request. Headers has an entry for each of its headers.
	Path    []Hole
	Headers []HeaderHoles
	Body    []Hole
	// Neighbours are the templates of other routes, as in "/orders/{id}/all", that Path's values must not lead to.
	Neighbours []string
	// Jar names the arrival's cookies that it sends and adds to. With none, it has none.
	Jar string
	// AnyStatus leaves the status to Expects.
	AnyStatus bool
	// Extracts are made only from a status below 400, or one that the step lists. Null, or no output, is a failure.
	Extracts []Extract
	Expects  []Expect
}

// HeaderHoles are those in one header's value.
type HeaderHoles struct {
	Holes []Hole
}

// An Extract sets a variable from an answer.
type Extract struct {
	Filter   Filter
	Variable int
}

// An Expect holds an answer to a JSON value.
type Expect struct {
	Filter Filter
	Value  Template
}

// A Filter is jq. A condition runs on the object of its Scope, and holds if it has an output, and none that is false or null.
// Any other runs on an answer's body, with $status, $headers and that object as $vars, and several outputs are one list.
type Filter struct {
	Source string
	Scope  []Binding
}

// A Binding is a member of a Scope. One that lacks a variable's value is left out.
type Binding struct {
	Name  string
	Value Template
}

// A Template is JSON with holes.
type Template struct {
	Text  []byte
	Holes []Hole
}

// A Hole is where a variable goes.
type Hole struct {
	// At is an offset in the text, and no less than that of the hole before.
	At       int
	Variable int
	// Escapes are applied in turn to a string's content, or to any other value's JSON.
	Escapes []Escape
}
