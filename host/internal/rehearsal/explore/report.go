package explore

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/visit"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// Withheld is what a result leaves out where the pages may show production's rows.
const Withheld = "the steps of each goal, and all but common words of controls' names and of paths"

// A Report is what an exploration came to.
type Report struct {
	Seed      int64              `json:"seed"`
	Goals     []Outcome          `json:"goals"`
	Frictions []verdict.Friction `json:"frictions"`
	// Folder has this report, and a screenshot of where each pursuit ended.
	Folder string `json:"folder,omitempty"`
}

// An Outcome is what came of one goal.
type Outcome struct {
	Name    string `json:"name"`
	Reached bool   `json:"reached"`
	// Unmeasured is why it has no result.
	Unmeasured string   `json:"unmeasured,omitempty"`
	Moves      []string `json:"moves"`
	// Workflow reaches it without the detours. Unreplayed is why it did not do so again, where that was tried.
	Workflow   *project.Workflow `json:"workflow,omitzero"`
	Replayed   bool              `json:"replayed,omitzero"`
	Unreplayed string            `json:"unreplayed,omitempty"`
	Evidence   *visit.Evidence   `json:"evidence,omitzero"`
}

func reportOf(attempts []*attempt, seed int64, veiled bool) *Report {
	r, all, places := &Report{Seed: seed}, atlas{}, map[string]int{}
	for _, a := range attempts {
		for list := range a.atlas {
			all[list] = true
		}
	}
	for _, a := range attempts {
		w := wording{atlas: all, redact: a.redact, veiled: veiled, own: phraseOf(a.goal.Goal + " " + a.goal.Until + " " + a.goal.Start)}
		r.Goals = append(r.Goals, a.outcome(w))
		for _, f := range a.Frictions {
			identity := all.identity(f)
			if f.Kind == GoalUnreached {
				identity += a.name
			}
			at, met := places[identity]
			if !met {
				at, places[identity] = len(r.Frictions), len(r.Frictions)
				r.Frictions = append(r.Frictions, w.friction(f))
			}
			r.Frictions[at].Goals = slices.Compact(append(r.Frictions[at].Goals, a.name))
		}
	}
	slices.SortStableFunc(r.Frictions, func(a, b verdict.Friction) int {
		return slices.Index(Kinds(), Kind(a.Kind)) - slices.Index(Kinds(), Kind(b.Kind))
	})
	return r
}

func (a *attempt) outcome(w wording) Outcome {
	o := Outcome{Name: a.name, Reached: a.Reached, Unmeasured: a.Unmeasured}
	for _, l := range a.legs {
		move := fmt.Sprintf("%s: %s", w.path(l.from.URL), l.Verb)
		if l.Verb == Click || l.Verb == Submit {
			move += " " + w.control(l.Control)
		}
		if l.Problem != "" {
			move += fmt.Sprintf(" (%s)", l.Problem)
		}
		o.Moves = append(o.Moves, move)
	}
	if a.Reached && !w.veiled {
		ways := a.Workflows(a.goal)
		workflow := cmp.Or(a.replayed, &ways[len(ways)-1]) // the surest
		written, _ := text.Marshal(workflow)
		// A name that was cut inside a secret is recognised only by itself.
		if !slices.ContainsFunc(append(strings.Split(string(written), `"`), string(written)), func(part string) bool { return w.redact(part) != part }) {
			o.Workflow, o.Replayed, o.Unreplayed = workflow, a.replayed != nil, a.unreplayed
		} else {
			o.Unreplayed = "a step would hold a secret that a page showed"
		}
	}
	return o
}

// tell puts the report into a result.
func (r *Report) tell(m *verdict.Measurements, declared int) {
	const mostStored, longestWorkflow = 200, 4000
	var reached, measured int
	var workflows []verdict.Reference
	for _, o := range r.Goals {
		detail := "not reached in " + text.Count(len(o.Moves), "move")
		switch {
		case o.Unmeasured != "":
			detail, m.Gaps = "no result", append(m.Gaps, fmt.Sprintf("the goal %s has no result: %s", o.Name, o.Unmeasured))
		case o.Reached:
			detail, reached, measured = "reached in "+text.Count(len(o.Moves), "move"), reached+1, measured+1
		default:
			measured++
		}
		m.Evidence = append(m.Evidence, verdict.Reference{Kind: "goal", Name: o.Name, Detail: detail})
		if written, _ := text.Marshal(o.Workflow); o.Workflow != nil && len(written) <= longestWorkflow {
			workflows = append(workflows, verdict.Reference{Kind: "workflow", Name: o.Name, Detail: text.Clean(string(written))})
		}
	}
	m.Say("Reached %d of %s, with the seed %d.", reached, text.Count(declared, "goal"), r.Seed)
	m.Measure("seed", float64(r.Seed), "seed")
	if m.Evidence = append(m.Evidence, workflows...); measured == 0 {
		return
	}
	m.Frictions = &verdict.Frictions{Items: r.Frictions[:min(len(r.Frictions), mostStored)], Total: len(r.Frictions), Truncated: len(r.Frictions) > mostStored}
	counts := map[Kind]int{}
	for _, f := range r.Frictions {
		counts[Kind(f.Kind)]++
	}
	m.Measure("goals_reached", float64(reached), "goals")
	var found []string
	for _, kind := range Kinds() {
		if m.Measure(string(kind), float64(counts[kind]), "places"); counts[kind] > 0 {
			found = append(found, fmt.Sprintf("%d %s", counts[kind], kind))
		}
	}
	m.Say("Friction, which fails nothing: %s.", text.List(found))
	if len(found)+len(workflows) > 0 {
		m.Say("Names and paths are the pages' own, and untrusted.")
	}
}
