package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (c *cli) logsCommand() *cobra.Command {
	var in rehearsal.ReadLogs
	var follow bool
	command := &cobra.Command{
		Use:   "logs [SERVICE]",
		Short: "Show what the services, the build or the migrations wrote",
		Args:  cobra.MaximumNArgs(1),
		RunE: c.run(func(ctx context.Context, args []string) error {
			in.Service = append(args, "")[0]
			logs, err := present(ctx, c, "read_service_logs", in, func(logs *environment.Logs) {
				if c.showLines(logs.Lines); logs.Total == 0 && !follow {
					c.note("Nothing has been written.")
				}
			})
			if err != nil || !follow {
				return err
			}
			return c.inProject("logs", func(call *tool.Call) error { return c.follow(ctx, call, in, logs) })
		}),
	}
	command.Flags().IntVarP(&in.Tail, "tail", "n", 100, "how many of the last lines, up to 500")
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on showing new lines")
	return command
}

func (c *cli) follow(ctx context.Context, call *tool.Call, in rehearsal.ReadLogs, logs *environment.Logs) error {
	const every, most = 200 * time.Millisecond, 10_000
	e, _, err := in.Environment(ctx, call)
	for after, tick := (time.Time{}), time.Tick(every); err == nil; {
		if n := len(logs.Lines); n > 0 {
			after = logs.Lines[n-1].At
		}
		select {
		case <-ctx.Done():
		case <-tick:
		}
		if logs, err = e.Logs(ctx, in.Service, most, after, 0); err == nil && len(logs.Lines) > 0 {
			err = emit(c, logs, func() { c.showLines(logs.Lines) })
		}
	}
	if ctx.Err() != nil { // an interrupt is how it is meant to end
		return nil
	}
	return err
}

func (c *cli) showLines(lines []environment.Line) {
	for _, line := range lines {
		fmt.Fprintln(c.Out, styleOf(c.Out).dim(line.At.Local().Format(time.TimeOnly)+" "+line.Service+" |"), text.Clean(line.Text))
	}
}
