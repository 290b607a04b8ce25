package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

// invoke calls a tool with typed arguments, and returns its result raw and decoded.
func invoke[Out, In any](ctx context.Context, c *cli, name string, in In) (*Out, jsontext.Value, error) {
	args, err := text.Marshal(in)
	if err != nil {
		return nil, nil, err
	}
	raw, err := c.call(ctx, name, args)
	if err != nil {
		return nil, nil, err
	}
	out := new(Out)
	return out, raw, json.Unmarshal(raw, out, text.Lenient())
}

// present is invoke for a whole command: it prints JSON under --json, and otherwise calls show.
func present[Out, In any](ctx context.Context, c *cli, name string, in In, show func(*Out)) (*Out, error) {
	out, raw, err := invoke[Out](ctx, c, name, in)
	switch {
	case err != nil:
	case c.json:
		fmt.Fprintf(c.Out, "%s\n", raw)
	default:
		show(out)
	}
	return out, err
}

// emit is present for a result that no tool gives.
func emit[Out any](c *cli, out Out, show func()) error {
	if !c.json {
		show()
		return nil
	}
	raw, err := text.Marshal(out)
	if err == nil {
		fmt.Fprintf(c.Out, "%s\n", raw)
	}
	return err
}

// call supplies project_id: on the command line, the folder says which project is meant.
func (c *cli) call(ctx context.Context, name string, args jsontext.Value) (jsontext.Value, error) {
	slow, caller := time.AfterFunc(2*time.Second, func() { c.note("working…") }), *c.caller
	defer slow.Stop()
	if caller.Progress != nil {
		caller.Progress = func(message string) {
			slow.Stop()
			c.caller.Progress(message)
		}
	}
	return c.app.Call(ctx, &caller, name, c.app.WithProject(name, args))
}

// inProject runs a command that only the CLI has, inside the registry's frame.
func (c *cli) inProject(name string, fn func(*tool.Call) error) error {
	return c.app.Do(c.caller, name, func(call *tool.Call) error {
		if call.ProjectErr != nil {
			return call.ProjectErr
		}
		return fn(call)
	})
}

// forTheShell rewords a next step that names a tool, for someone who has commands instead.
func (c *cli) forTheShell(next string) string {
	if c.caller == nil || c.caller.Person {
		return fault.ForAPerson(next)
	}
	return fault.ForTheShell(next)
}
