package cli

import (
	"context"

	"github.com/greenroom-dev/greenroom/host/internal/api/catalog"
	"github.com/greenroom-dev/greenroom/host/internal/api/publish"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

type publishedTool struct {
	Name       string   `json:"name"`
	EndpointID string   `json:"endpointId"`
	Writes     bool     `json:"writes"`
	As         store.As `json:"as,omitzero"`
}

func (c *cli) showPublished(ctx context.Context, call *tool.Call) error {
	set, err := c.app.API.Published(ctx, call, catalog.ForReading)
	if err != nil {
		return err
	}
	out := struct {
		Tools    []publishedTool   `json:"tools"`
		Total    int               `json:"total"`
		Refusals []publish.Refusal `json:"refusals"`
	}{Total: len(set.Tools), Refusals: set.Refusals}
	var tools, refusals [][]string
	for _, t := range set.Tools {
		out.Tools, tools = append(out.Tools, publishedTool{t.Name, t.EndpointID, t.Writes, t.As}), append(tools, []string{t.Name, t.EndpointID, t.As.Label()})
	}
	for _, refusal := range set.Refusals {
		refusals = append(refusals, []string{refusal.ID, refusal.Reason})
	}
	return emit(c, out, func() {
		if !call.Publishes() {
			c.say("Nothing is published. Give a provider `publish: true`, or a scope such as `publish: {tag: orders}`.")
		}
		c.table([]string{"TOOL", "ENDPOINT", "IDENTITY"}, tools)
		if len(tools) > 0 && len(refusals) > 0 {
			c.say("")
		}
		c.table([]string{"NOT PUBLISHED", "BECAUSE"}, refusals)
	})
}
