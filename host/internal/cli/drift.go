package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (c *cli) driftCommand() *cobra.Command {
	var in api.GetDrift
	command := &cobra.Command{
		Use:     "drift",
		Short:   "List where responses differed from their spec",
		Example: "  greenroom drift --kind typeMismatch\n  greenroom drift dismiss drift_3\n  greenroom drift clear --all",
		Args:    cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			_, err := present(ctx, c, "get_drift", in, c.showDrift)
			return err
		}),
	}
	command.Flags().StringVar(&in.Provider, "provider", "", "only this provider's")
	command.Flags().StringVar(&in.Kind, "kind", "", "only undeclaredStatus, missingRequired, undocumentedField or typeMismatch")
	kinds := []string{store.UndeclaredStatus, store.MissingRequired, store.UndocumentedField, store.TypeMismatch}
	_ = command.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(kinds, cobra.ShellCompDirectiveNoFileComp))
	pageFlags(command, &in.Page)
	command.AddCommand(
		c.dropDriftCommand("dismiss", "Hide findings for good", "Dismissed %s.", (*store.Tx).DismissDrift),
		c.dropDriftCommand("clear", "Drop findings until a response shows them again", "Cleared %s.", (*store.Tx).ClearDrift),
		c.restoreDriftCommand())
	return command
}

func (c *cli) showDrift(out *api.Drift) {
	if out.Total == 0 {
		c.note("No drift found.")
		return
	}
	var rows [][]string
	for _, f := range out.Findings {
		endpoint := f.EndpointID
		if endpoint == "" {
			endpoint = f.Provider + ":" + f.Method + " " + f.Path
		}
		rows = append(rows, []string{f.ID, clock(f.At), strconv.Itoa(f.Count), endpoint, strconv.Itoa(f.Status), f.Words()})
	}
	c.table([]string{"FINDING", "LAST SEEN", "TIMES", "ENDPOINT", "STATUS", "DRIFT"}, rows)
	c.noteRest(len(rows), out.Total, "finding")
}

func (c *cli) dropDriftCommand(verb, short, done string, drop func(*store.Tx, *store.Drift) error) *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:   verb + " (FINDING... | --all)",
		Short: short,
		RunE: c.run(func(_ context.Context, ids []string) error {
			if all == (len(ids) > 0) {
				return fault.Usage.New("name the findings to %s, or give --all", verb).Then("`greenroom drift` lists their ids.")
			}
			return c.changeDrift(verb, done, func(call *tool.Call) (int, error) { return api.DropDrift(call, ids, drop) })
		}),
	}
	command.Flags().BoolVar(&all, "all", false, verb+" every finding")
	return command
}

func (c *cli) restoreDriftCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore",
		Short: "Let dismissed findings come back",
		Args:  cobra.NoArgs,
		RunE: c.run(func(context.Context, []string) error {
			return c.changeDrift("restore", "%s can now come back.", func(call *tool.Call) (restored int, err error) {
				err = call.Store.Update(func(tx *store.Tx) (err error) {
					restored, err = tx.ForgetDismissals()
					return err
				})
				return restored, err
			})
		}),
	}
}

// changeDrift is for a person alone: an agent must not hide what its own work broke.
func (c *cli) changeDrift(verb, done string, change func(*tool.Call) (int, error)) error {
	var out struct {
		Changed int `json:"changed"`
	}
	err := c.inProject("drift "+verb, func(call *tool.Call) (err error) {
		if !call.Caller.Person {
			return fault.NoTerminal.New("only a person may %s findings, and there is no terminal", verb)
		}
		out.Changed, err = change(call)
		return err
	})
	if err != nil {
		return err
	}
	return emit(c, out, func() { c.say(done, text.Count(out.Changed, "finding")) })
}
