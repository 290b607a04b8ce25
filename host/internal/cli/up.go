package cli

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (c *cli) upCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "up",
		Short: "Run the application sealed, or restart what has changed",
		Args:  cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			began := time.Now()
			return rehearse(ctx, c, "start_environment", rehearsal.Submitting{}, itself, func(r *verdict.Result) {
				var rows [][]string
				for _, service := range r.Evidence.Items {
					if service.Kind == "service" {
						rows = append(rows, []string{service.Name, service.Detail})
					}
				}
				c.table([]string{"SERVICE", "URL"}, rows)
				c.showCauses(ctx, r, began)
			})
		}),
	}
}

// showCauses prints the end of each log that a finding points at, without what earlier starts wrote.
func (c *cli) showCauses(ctx context.Context, r *verdict.Result, since time.Time) {
	const lines = 15
	for _, finding := range r.Findings.Items {
		if name := environment.LogOf(finding); name != "" {
			if logs, _, err := invoke[environment.Logs](ctx, c, "read_service_logs", rehearsal.ReadLogs{Service: name, Tail: lines}); err == nil {
				c.showLines(slices.DeleteFunc(logs.Lines, func(line environment.Line) bool { return line.At.Before(since) }))
			}
		}
	}
}

func (c *cli) downCommand() *cobra.Command {
	var expired bool
	command := &cobra.Command{
		Use:   "down [ID]",
		Short: "Remove this branch's environment and its database, or another from `greenroom status --all`",
		Args:  cobra.MaximumNArgs(1),
		RunE: c.run(func(ctx context.Context, args []string) error {
			switch {
			case expired && len(args) > 0:
				return fault.Usage.New("--expired takes no id")
			case expired:
				return c.sweep(ctx)
			case len(args) > 0:
				return c.downOther(ctx, args[0])
			}
			head, err := git.ReadHead(ctx, c.app.Host.Dir)
			if err != nil {
				return err
			}
			return rehearse(ctx, c, "teardown_environment", rehearsal.Teardown{Branch: head.Branch}, itself, nil)
		}),
	}
	command.Flags().BoolVar(&expired, "expired", false, "remove the machine's expired environments instead")
	return command
}

func (c *cli) sweep(ctx context.Context) error {
	plan, _, err := invoke[rehearsal.Sweep](ctx, c, "remove_expired_environments", rehearsal.RemoveExpired{})
	if err != nil {
		return err
	}
	done, err := present(ctx, c, "remove_expired_environments", rehearsal.RemoveExpired{Confirm: plan.ConfirmWith}, func(out *rehearsal.Sweep) {
		c.showRunning(out.Environments)
		c.say("%s", strings.Join(append(out.Left, out.Summary), "\n"))
	})
	if err == nil && len(done.Left) > 0 {
		return exitFailed
	}
	return err
}

// downOther is no tool, since an agent may reach only its own branch's environment.
func (c *cli) downOther(ctx context.Context, id string) error {
	var result *verdict.Result
	err := c.inProject("down", func(call *tool.Call) (err error) {
		if !call.Caller.Person && call.Caller.Allow != approval.AllowAll {
			return fault.NoTerminal.New("another branch's environment is removed only at a terminal")
		}
		if result, err = rehearsal.TeardownByID(ctx, call, id); err != nil {
			return err
		}
		return emit(c, result, func() { c.showResult(result) })
	})
	if err != nil {
		return err
	}
	return verdictStatus(result)
}

func (c *cli) statusCommand() *cobra.Command {
	var all bool
	var extend project.Duration
	command := &cobra.Command{
		Use:   "status",
		Short: "Show what runs for this branch, and whether the checkout is newer",
		Args:  cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) (err error) {
			switch {
			case extend != 0:
				_, err = present(ctx, c, "extend_environment_lifetime", rehearsal.Extend{Hours: time.Duration(extend).Hours()}, func(out *rehearsal.Extended) { c.say("%s", out.Summary) })
			case all:
				_, err = present(ctx, c, "inspect_environments", rehearsal.InspectEnvironments{Scope: "machine"}, func(out *rehearsal.Environments) {
					c.showRunning(out.Environments)
					c.say("%s", strings.Join(append(out.Unobserved, out.Summary), "\n"))
				})
			default:
				err = rehearse(ctx, c, "describe_environment", rehearsal.Here{}, func(out *rehearsal.Described) *verdict.Result { return out.Result }, c.showServices)
			}
			return err
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "list every environment on this machine")
	command.Flags().TextVar(&extend, "extend", extend, "put off its expiry by this `TIME`, such as 8h")
	command.MarkFlagsMutuallyExclusive("all", "extend")
	return command
}

func (c *cli) showServices(out *rehearsal.Described) {
	var rows [][]string
	for _, s := range out.Services {
		status := strings.ReplaceAll(string(s.Status), "_", " ")
		if s.ExitCode != nil {
			status += " with " + strconv.Itoa(*s.ExitCode)
		}
		if s.OutOfDate {
			status += ", out of date"
		}
		rows = append(rows, []string{s.Name, string(s.Kind), status, s.URL})
	}
	c.table([]string{"SERVICE", "KIND", "STATUS", "URL"}, rows)
}

func (c *cli) showRunning(all []environment.Listed) {
	var rows [][]string
	for _, e := range all {
		rows = append(rows, []string{e.ID, e.Project, e.Branch, e.State, e.ExpiresAt, e.Dir})
	}
	c.table([]string{"ID", "PROJECT", "BRANCH", "STATE", "EXPIRES", "FOLDER"}, rows)
}
