package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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
		next = strings.Replace(next, "Ask a person to run", "Run", 1)
	}
	return strings.NewReplacer(
		"`list_endpoints`", "`greenroom endpoints`", "list_endpoints", "`greenroom endpoints`",
		"Call `describe_endpoint`", "Run `greenroom describe`", "`list_environments`", "`greenroom env`",
		"`get_history`", "`greenroom history`", "get_history", "`greenroom history`", "list_providers", "that list",
		"list_senders, with includeOrgs", "`greenroom auth --orgs`", "list_senders", "`greenroom auth`", "list_auth_providers", "that list",
		"`list_requests`", "`greenroom test --list`", "list_chains", "`greenroom test --list`", "Call `run_chain`", "Run `greenroom test`",
		"Call `prepare_golden`, to refresh or to pull one", "Run `greenroom golden refresh` or `greenroom golden pull`", "Call prepare_golden", "Run `greenroom golden refresh`",
		"`inspect_goldens`", "`greenroom golden`", "remove_old_goldens", "`greenroom golden prune`", "inspect_data_masking with verify", "`greenroom mask verify`",
		"Call `start_environment`", "Run `greenroom up`", "`start_environment`", "`greenroom up`", "Call `check_prerequisites`", "Run `greenroom doctor`",
		"Call `teardown_environment`", "Run `greenroom down`", "call `teardown_environment`", "run `greenroom down`", "Call `read_service_logs` with service", "See `greenroom logs` for", "Call `read_service_logs`", "Run `greenroom logs`",
		"`rehearse_change`", "`greenroom ci`", "`inspect_egress_firewall`", "`greenroom egress`", "Call `rehearse_migration_safety`", "Run `greenroom migrations`",
		"`list_webhook_events` shows an event's payload", "`greenroom webhook PROVIDER EVENT --show` prints its payload", "Call `list_webhook_events`", "Run `greenroom webhook`",
		"Call `read_captured_messages`", "Run `greenroom messages`",
		"the argument named in `field`", "that argument", "call again", "try again",
	).Replace(next)
}
