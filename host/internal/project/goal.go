package project

import (
	"cmp"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/schema"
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
