package project

import (
	"cmp"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/schema"
)

// A Browser says how pages are reached.
type Browser struct {
	Service string                 `json:"service,omitempty" doc:"The service that a bare path goes to. Default: the first web service."`
	Hosts   schema.Ordered[string] `json:"hosts,omitzero" doc:"By a host that links use, such as shop.example, the service that answers it."`
	Timeout Duration               `json:"timeout,omitzero" doc:"How long a step waits. Default: 10s."`
	Width   int                    `json:"width,omitzero" min:"200" max:"4000" doc:"The window's. Default: 1280."`
	Height  int                    `json:"height,omitzero" min:"200" max:"4000" doc:"The window's. Default: 800."`
}

// A Persona is someone who uses the pages. They sign in one way, or not at all.
type Persona struct {
	Sender string `json:"sender,omitempty" doc:"The sender whose credential goes with each request."`
}

// A Workflow is what a person does, and what they must see.
type Workflow struct {
	Persona string `json:"persona,omitempty" doc:"Who does it. Default: someone who has not signed in."`
	Steps   []Step `json:"steps" min:"1" max:"200"`
}

// A Step has one action.
type Step struct {
	Goto   string `json:"goto,omitempty" doc:"A path, or a URL of the application."`
	Expect string `json:"expect,omitempty" doc:"Text that the page must show."`
}

func (b *Browser) fillDefaults() {
	b.Timeout, b.Width, b.Height = cmp.Or(b.Timeout, Duration(10*time.Second)), cmp.Or(b.Width, 1280), cmp.Or(b.Height, 800)
}
