package browser

import "time"

// An Action is what a step does.
type Action string

// The actions. Value is the URL of Goto, the text of Fill, the option's label of Select, and a key such as Enter or Control+A for Press.
const (
	Goto    Action = "goto"
	Back    Action = "back"
	Click   Action = "click"
	Fill    Action = "fill"
	Select  Action = "select"
	Check   Action = "check"
	Uncheck Action = "uncheck"
	Upload  Action = "upload"
	// Press goes to the Target or, with none, to what has the focus.
	Press Action = "press"

	// ExpectText holds where Value is in the text that a person sees, whole words and letter case alike, or where the Target is there.
	ExpectText Action = "expect_text"
	// ExpectAbsent is its opposite, on a page that has settled.
	ExpectAbsent Action = "expect_absent"
	// ExpectURL holds where the page's path is Value, in which * is a part of one segment. A query or an origin counts only where Value has one.
	ExpectURL Action = "expect_url"
)

// A DoRequest is one step.
type DoRequest struct {
	Session string
	Action  Action
	Target  Target
	Value   string
	// Files are those of Upload, by their absolute paths.
	Files   []string
	Timeout time.Duration
}

// A Target is a control as a person would point it out, in any frame or shadow root. Each part that is set must fit.
type Target struct {
	// Role is ARIA's, such as button.
	Role string
	// Name is its label or its text.
	Name string
	// Near is text in the row, the form or the section that it is in.
	Near string
	// Nth picks among several that fit, from 1. Without it, several are Ambiguous.
	Nth int
}

// A Problem is why a step was not done in time.
type Problem string

// The problems.
const (
	NotFound  Problem = "not_found"
	Ambiguous Problem = "ambiguous"
	// Unusable is for a control that is disabled or covered, or that has no such option.
	Unusable Problem = "unusable"
	Unmet    Problem = "unmet"
	// Outside is for a page that is at none of the Sites.
	Outside Problem = "outside"
	// NoAnswer is for a Site that gave none.
	NoAnswer Problem = "no_answer"
	// Frozen is for a page whose script does not yield.
	Frozen Problem = "frozen"
)

// An Outcome is what came of a step.
type Outcome struct {
	// Problem is "" where it was done.
	Problem Problem
	// Detail is a clause in the plugin's own words, which quotes nothing of the page.
	Detail string
	// Seen has the names of the controls that came nearest to the Target, or the URL that the page had instead.
	Seen []string
	// Status is that of the page's document.
	Status int
	Took   time.Duration
}
