package project

import (
	"cmp"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/yamlfile"
)

// A Goal is something to reach with no script.
type Goal struct {
	Persona string                 `json:"persona,omitempty" doc:"Who tries. Default: someone who has not signed in."`
	Goal    string                 `json:"goal" min:"1" max:"500" doc:"What they want, in a few words."`
	Until   string                 `json:"until" min:"1" max:"500" doc:"The text that shows that they have it."`
	Start   string                 `json:"start,omitempty" max:"2000" doc:"The first page's path or URL. Default: /."`
	Steps   int                    `json:"steps,omitzero" min:"1" max:"200" doc:"The most moves. Filling and sending a form is one. Default: 30."`
	Timeout Duration               `json:"timeout,omitzero" doc:"The most time, up to 30m. Default: 3m."`
	Values  schema.Ordered[string] `json:"values,omitzero" doc:"By a field's label, what to type or choose. Default: invented values."`
	Avoid   []string               `json:"avoid,omitempty" max:"100" doc:"Words in the names of controls to leave alone, and paths not to follow links to."`
	Slow    Duration               `json:"slow,omitzero" doc:"A request that takes longer is a slow_response. Default: 2s."`
}

// WithDefaults returns the goal with nothing left to assume.
func (g Goal) WithDefaults() Goal {
	g.Start, g.Steps = cmp.Or(g.Start, "/"), cmp.Or(g.Steps, 30)
	g.Timeout, g.Slow = cmp.Or(g.Timeout, Duration(3*time.Minute)), cmp.Or(g.Slow, Duration(2*time.Second))
	return g
}

func (p *Project) checkGoals() error {
	const longest = 30 * time.Minute
	for name, goal := range p.Explore.All() {
		at := []string{"explore", name}
		switch {
		case p.FirstWeb() == "":
			return p.Errorf(at, "needs a web service under services: a browser goes only to a rehearsal")
		case !isPlainName(name):
			return p.Errorf(at, "has a name that %s", nameRule)
		case strings.TrimSpace(goal.Goal) == "" || strings.TrimSpace(goal.Until) == "":
			return p.Errorf(at, "must have a goal and an until that are not blank")
		case time.Duration(goal.Timeout) > longest:
			return p.Errorf(below(at, "timeout"), "must be at most 30m")
		}
		err := cmp.Or(p.checkPersonaName(below(at, "persona"), goal.Persona), p.checkAction(below(at, "start"), &Step{Goto: goal.WithDefaults().Start}))
		for label, value := range goal.Values.All() {
			err = cmp.Or(err, p.checkStepVariables(below(at, "values", label), &Step{Fill: &Fill{With: value}}))
		}
		for i, avoided := range goal.Avoid {
			if _, bad := path.Match(avoided, ""); !strings.ContainsFunc(avoided, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) || avoided[0] == '/' && bad != nil {
				return p.Errorf(below(at, "avoid", strconv.Itoa(i)), "must be words of a control's name, or a path such as /admin or /users/*/edit")
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// CheckNewWorkflow says why a workflow cannot be added under a name.
func (p *Project) CheckNewWorkflow(name string) error {
	if !isPlainName(name) {
		return fault.Usage.New("a workflow's name %s", nameRule)
	}
	if _, taken := p.Workflows.Get(name); taken {
		return fault.Usage.New("there is a workflow named %s already", name).Then("Choose another name, or remove that one.")
	}
	return nil
}

// WithWorkflow returns the project with one more, and every other line of the manifest as it was.
func (p *Project) WithWorkflow(name string, workflow *Workflow) (*Project, error) {
	entry, err := text.Marshal(workflow)
	if err = cmp.Or(err, p.CheckNewWorkflow(name)); err != nil {
		return nil, err
	}
	written, err := Format.Update(filepath.Base(p.File), p.Text, yamlfile.With(p.doc.JSON(), entry, "workflows", name))
	if err != nil {
		return nil, err
	}
	return Parse(p.File, written)
}
