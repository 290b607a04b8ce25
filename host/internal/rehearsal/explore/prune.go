package explore

import (
	"reflect"
	"slices"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// Workflows returns ways to do again what reached the goal, shortest first. Only a replay can tell which of them works:
// the first drops every loop, and the next keeps those in which something was sent.
func (r *Result) Workflows(goal project.Goal) (ways []project.Workflow) {
	for _, keepWrites := range []bool{false, true} {
		first, last := project.Step{Goto: goal.WithDefaults().Start}, project.Step{Expect: &project.Expectation{Text: literal(goal.Until)}}
		way := project.Workflow{Persona: goal.Persona, Steps: slices.Concat([]project.Step{first}, shorten(r.legs, keepWrites), []project.Step{last})}
		if len(ways) == 0 || !reflect.DeepEqual(ways[0], way) {
			ways = append(ways, way)
		}
	}
	return ways
}

// shorten skips from each page to the last move that could have been made on it.
func shorten(legs []leg, keepWrites bool) (steps []project.Step) {
	for i := 0; i < len(legs); i++ {
		here, wrote := legs[i].from, false
		for j := i + 1; j < len(legs); j++ {
			if wrote = wrote || legs[j-1].wrote; wrote && keepWrites {
				break
			}
			there, c := legs[j].from, legs[j].Control
			same := there.URL == here.URL && there.Text == here.Text
			linked := leadsAway(c) && slices.ContainsFunc(here.Controls, func(other browser.Control) bool { return other.Target == c.Target && other.Link == c.Link })
			if same || !wrote && (linked || legs[j].Verb == Back || legs[j].Verb == Restart) {
				i, wrote = j, false
			}
		}
		steps = append(steps, legs[i].steps...)
	}
	return steps
}
