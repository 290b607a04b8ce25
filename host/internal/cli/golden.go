package cli

import (
	"cmp"
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/golden"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (c *cli) goldenCommand() *cobra.Command {
	list := c.run(func(ctx context.Context, _ []string) error {
		_, err := present(ctx, c, "inspect_goldens", rehearsal.Here{}, c.showGoldens)
		return err
	})
	prepare := func(use, short string, args cobra.PositionalArgs) *cobra.Command {
		command := &cobra.Command{Use: use, Short: short, Args: args}
		command.RunE = c.run(func(ctx context.Context, args []string) error {
			return rehearse(ctx, c, "prepare_golden", rehearsal.PrepareGolden{Action: command.Name(), Version: append(args, "")[0]}, itself, nil)
		})
		return command
	}
	command := &cobra.Command{Use: "golden", Short: "Make, list and remove masked copies of production", Args: cobra.NoArgs, RunE: list}
	command.AddCommand(
		&cobra.Command{Use: "list", Short: "List the goldens", Args: cobra.NoArgs, RunE: list},
		&cobra.Command{Use: "refresh", Short: "Make a golden from the source, the dump or the seed", Args: cobra.NoArgs, RunE: c.run(c.refreshGolden)},
		prepare("pull [VERSION]", "Fetch a published golden, and verify it here", cobra.MaximumNArgs(1)),
		prepare("verify [VERSION]", "Read every row of a golden again", cobra.MaximumNArgs(1)),
		c.pruneCommand(),
		&cobra.Command{Use: "url", Short: "Print the URL of this git branch's database", Example: `  psql "$(greenroom golden url)"`, Args: cobra.NoArgs, RunE: c.run(c.branchURL)},
		&cobra.Command{Use: "reset", Short: "Drop this git branch's database, so that the next use starts afresh", Args: cobra.NoArgs, RunE: c.run(c.resetBranch)},
	)
	return command
}

func (c *cli) showGoldens(out *rehearsal.Goldens) {
	var rows [][]string
	for _, g := range out.Goldens {
		from := g.From
		if g.Partial {
			from += ", in part"
		}
		rows = append(rows, []string{g.Version, g.Status, from, strconv.Itoa(g.Postgres), strconv.FormatInt(g.Rows, 10), text.Bytes(g.Bytes), strconv.Itoa(g.Branches), strconv.FormatBool(g.Published)})
	}
	c.table([]string{"VERSION", "STATUS", "FROM", "POSTGRES", "ROWS", "DISK", "BRANCHES", "PUBLISHED"}, rows)
	c.say("%s", c.forTheShell(out.Summary))
}

func (c *cli) refreshGolden(ctx context.Context, _ []string) error {
	var out struct {
		*verdict.Result
		Output []string `json:"output,omitempty"`
	}
	err := c.inProject("prepare_golden", func(call *tool.Call) (err error) {
		out.Result, err = c.app.Rehearsal.PrepareGolden(ctx, call, &rehearsal.PrepareGolden{Action: "refresh"}, func(output []string) { out.Output = output })
		return err
	})
	if err != nil {
		return err
	}
	return cmp.Or(emit(c, out, func() { c.showOutput(out.Output); c.showResult(out.Result) }), verdictStatus(out.Result))
}

func (c *cli) pruneCommand() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use:   "prune",
		Short: "Remove the goldens that are past retention",
		Args:  cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			plan, _, err := invoke[rehearsal.Removal](ctx, c, "remove_old_goldens", rehearsal.RemoveOldGoldens{})
			if err != nil {
				return err
			}
			if !c.json {
				c.showFates("remove", plan.Goldens)
				c.showFates("keep  ", plan.Kept)
			}
			if terminal := c.terminal(); plan.Total > 0 && !yes && terminal != nil {
				answer, _ := choose(ctx, terminal, "Remove them? [y/n]", "yn") // an interrupt is a no
				yes = answer == 'y'
			}
			if plan.Total == 0 {
				return emit(c, plan, func() { c.say("%s", plan.Summary) })
			}
			if !yes {
				return emit(c, plan, func() {
					c.say("Nothing was removed. %s past retention; --yes removes them.", text.Count(plan.Total, "golden"))
				})
			}
			_, err = present(ctx, c, "remove_old_goldens", rehearsal.RemoveOldGoldens{Confirm: plan.ConfirmWith}, func(out *rehearsal.Removal) { c.say("%s", out.Summary) })
			return err
		}),
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return command
}

func (c *cli) showFates(verb string, fates []golden.Fate) {
	for _, fate := range fates {
		c.say("%s  %s  %s  %s", verb, fate.Version, text.Bytes(fate.Bytes), fate.Reason)
	}
}

// onShelf runs a command about the goldens that no tool has.
func (c *cli) onShelf(ctx context.Context, name string, fn func(*tool.Call, *golden.Shelf, git.Head) error) error {
	return c.inProject(name, func(call *tool.Call) error {
		shelf, head, err := rehearsal.Here{}.Open(ctx, call)
		if err != nil {
			return err
		}
		return fn(call, shelf, head)
	})
}

func (c *cli) branchURL(ctx context.Context, _ []string) error {
	return c.onShelf(ctx, "golden url", func(call *tool.Call, shelf *golden.Shelf, head git.Head) error {
		if !call.Caller.Person && call.Caller.Allow != approval.AllowAll {
			return fault.NoTerminal.New("the URL opens a copy of production, so it is shown only at a terminal")
		}
		branch, err := shelf.Branch(ctx, head.Branch, true)
		if err != nil {
			return err
		}
		out := struct {
			URL    string `json:"url"`
			Golden string `json:"golden"`
			Branch string `json:"branch"`
		}{branch.URL, branch.Golden.Version, head.Branch}
		return emit(c, out, func() { c.say("%s", out.URL) })
	})
}

func (c *cli) resetBranch(ctx context.Context, _ []string) error {
	return c.onShelf(ctx, "golden reset", func(call *tool.Call, shelf *golden.Shelf, head git.Head) (err error) {
		if _, err := environment.Find(ctx, call.Access, head.Branch); err == nil {
			return fault.Usage.New("this branch's environment is running on its database").Then("Run `greenroom down`, which drops that too.")
		}
		var out struct {
			Dropped bool `json:"dropped"`
		}
		if out.Dropped, err = shelf.Reset(ctx, head.Branch); err != nil {
			return err
		}
		return emit(c, out, func() {
			c.say("The branch %s has no database now. Its next use copies the newest golden.", head.Branch)
		})
	})
}
