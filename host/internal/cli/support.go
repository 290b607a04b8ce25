package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/diagnose"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (c *cli) supportCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:   "support",
		Short: "Write an archive to attach to a bug report, with secrets masked. It sends nothing",
		Args:  cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			name := cmp.Or(output, filepath.Join(os.TempDir(), time.Now().UTC().Format("greenroom-support-20060102-150405.tar.gz")))
			bundle := &diagnose.Bundle{Archive: text.Path(c.app.Host.Dir, name)}
			if c.gather(ctx, bundle); ctx.Err() != nil {
				return ctx.Err()
			}
			if err := bundle.Write(c.app.Host.Redactor); err != nil {
				return err
			}
			return emit(c, bundle, func() { c.showBundle(bundle) })
		}),
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the `FILE` to write (default: one in the temporary folder)")
	return command
}

func (c *cli) gather(ctx context.Context, bundle *diagnose.Bundle) {
	c.caller = c.caller.Unattended()
	c.caller.Progress = nil
	ask := func(name, holds, toolName, args string) {
		result, err := c.call(ctx, toolName, jsontext.Value(args))
		bundle.Add(name, holds, result, err)
	}
	versions, err := text.Marshal(c.versions())
	bundle.Add("versions.json", "Greenroom's version, its plugins' and the platform", versions, err)
	ask("doctor.json", "what `greenroom doctor` finds", "check_prerequisites", "{}")
	ask("configuration.json", "the manifest with its defaults, and without its values or commands", "explain_effective_configuration", "{}")
	var runs jsontext.Value
	err = c.inProject("support", func(call *tool.Call) (err error) {
		runs, err = diagnose.RecentRuns(call.Workspace)
		return err
	})
	bundle.Add("runs.json", "the last rehearsals' results, and the last sends without their URLs or bodies", runs, err)
	if ws := c.app.Host.Current(); ws == nil || len(ws.Services) == 0 {
		return
	}
	ask("environment.json", "the state of this branch's environment", "describe_environment", "{}")
	listing, err := c.call(ctx, "read_service_logs", jsontext.Value(`{"tail":1}`))
	if err != nil {
		bundle.Add("logs", "", nil, err)
	}
	for _, log := range gjson.GetBytes(listing, "logs").Array() {
		ask("logs/"+log.Str+".json", "its last lines, which may show rows of the database", "read_service_logs", fmt.Sprintf(`{"service":%s,"tail":500}`, log.Raw))
	}
	// The archive is for others, so it gets an agent's view: a request's path may hold a token.
	c.caller.Person = false
	ask("egress.json", "the gateway's rules, counts and last decisions", "inspect_egress_firewall", "{}")
}

func (c *cli) showBundle(bundle *diagnose.Bundle) {
	c.say("Wrote %s", bundle.Archive)
	var rows [][]string
	for _, file := range bundle.Files {
		rows = append(rows, []string{"  " + file.Name, text.Bytes(int64(file.Bytes)), file.Holds})
	}
	c.table(nil, rows)
	for _, skipped := range bundle.LeftOut {
		c.say("  left out %s: %s", skipped.Name, skipped.Reason)
	}
	c.say("\nNothing was sent. The secrets that Greenroom knows are masked; read the files before you share them.")
}
