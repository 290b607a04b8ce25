package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/api/changes"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

// diffRows is how many rows a person is shown at a time.
const diffRows = 50

func (c *cli) diffCommand() *cobra.Command {
	var in api.GetSpecChanges
	var reviewed bool
	command := &cobra.Command{
		Use:   "diff [REVISION]",
		Short: "Show what changed in the specs, and what that breaks",
		Long: "Compare each provider's source with the last review, or with a git revision.\n" +
			"It exits 1 for a breaking change, and otherwise 3 where a provider got no verdict.",
		Example: "  greenroom diff\n  greenroom diff --base origin/main\n  greenroom diff --endpoint createOrder\n  greenroom diff --reviewed",
		Args:    cobra.MaximumNArgs(1),
		RunE: c.run(func(ctx context.Context, args []string) error {
			if len(args) > 0 {
				if in.Base != "" {
					return fault.Usage.New("the revision is given twice").Then("Give it as an argument or with --base.")
				}
				in.Base = args[0]
			}
			if reviewed && in != (api.GetSpecChanges{Provider: in.Provider}) {
				return fault.Usage.New("--reviewed marks all of a provider as it is now").Then("Give it no other option than --provider.")
			}
			if !c.json {
				in.Limit = cmp.Or(in.Limit, diffRows)
			}
			if reviewed {
				return c.review(ctx, &in)
			}
			return c.diff(ctx, &in)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&in.Base, "base", "", "compare with this git `REVISION`")
	flags.StringVar(&in.Provider, "provider", "", "only this provider")
	flags.StringVar(&in.EndpointID, "endpoint", "", "every change that reaches this endpoint")
	flags.StringVar(&in.Schema, "schema", "", "every change of this schema")
	flags.IntVar(&in.Limit, "limit", 0, "how many rows to show")
	flags.IntVar(&in.Offset, "offset", 0, "how many rows to skip")
	flags.BoolVar(&reviewed, "reviewed", false, "show the changes, and compare with today's specs from now on")
	_ = command.RegisterFlagCompletionFunc("endpoint", c.complete(c.endpointIDs))
	return command
}

func (c *cli) diff(ctx context.Context, in *api.GetSpecChanges) error {
	out, err := present(ctx, c, "get_spec_changes", in, func(out *changes.Report) {
		c.showChanges(out)
		if out.NextOffset > 0 {
			c.note("There is more: add --offset %d.", out.NextOffset)
		}
	})
	switch {
	case err != nil:
		return err
	case out.Totals.Breaking > 0:
		return exitFailed
	case len(out.Unclassified) > 0 || out.Classified == 0:
		return exitInconclusive
	}
	return nil
}

func (c *cli) review(ctx context.Context, in *api.GetSpecChanges) error {
	var out *api.Review
	err := c.inProject("diff --reviewed", func(call *tool.Call) (err error) {
		out, err = c.app.API.ReviewSpecs(ctx, call, in.Provider, "", changes.View{Limit: in.Limit})
		return err
	})
	if err != nil {
		return err
	}
	err = emit(c, out, func() {
		c.showChanges(out.Report)
		if hidden := out.Totals.Rows - len(out.Breaking); hidden > 0 {
			c.note("Not shown: %s.", text.Count(hidden, "row"))
		}
		c.say("Marked as reviewed: %s.", text.List(out.Reviewed))
	})
	if err == nil && len(out.Reviewed) < out.Classified+len(out.Unclassified) {
		return exitInconclusive
	}
	return err
}

func (c *cli) showChanges(out *changes.Report) {
	for _, row := range out.Breaking {
		c.showChangeRow(row)
	}
	style := styleOf(c.Out)
	added := slices.DeleteFunc(slices.Clone(out.Changes), func(e changes.Endpoint) bool { return e.Change != changes.Added })
	for _, endpoint := range added {
		fmt.Fprintln(c.Out, style.green("added"), style.bold(endpoint.ID()), style.dim(endpoint.Operation))
	}
	if len(added) > 0 {
		fmt.Fprintln(c.Out)
	}
	for _, provider := range out.Unclassified {
		fmt.Fprintln(c.Out, style.yellow("no verdict"), provider.Provider+":", strings.NewReplacer("Give base", "Give --base", "out base", "out --base").Replace(provider.Detail))
	}
	for _, warning := range out.Warnings {
		c.note("%s", warning)
	}
	c.say("%s", out.Summary)
}

func (c *cli) showChangeRow(row changes.Row) {
	style := styleOf(c.Out)
	title, about, narrow := row.ID(), row.Operation, "--endpoint "+text.ShellWord(row.ID())
	if row.Schema != "" {
		title, narrow = row.Schema, "--schema "+text.ShellWord(row.Schema)
		about = fmt.Sprintf("a schema in %d endpoints, such as %s", row.SharedBy, row.ID())
	}
	fmt.Fprintln(c.Out, style.bold(title), style.dim(about))
	width := 0
	for _, change := range row.Changes {
		width = max(width, len(change.Rule))
	}
	for _, change := range row.Changes {
		verdict := style.dim("safe    ")
		if change.Breaking {
			verdict = style.red("breaking")
		}
		fmt.Fprintf(c.Out, "  %s  %-*s  %s\n", verdict, width, change.Rule, strings.TrimPrefix(row.Where(change)+": "+change.Detail, ": "))
	}
	if row.More > 0 {
		fmt.Fprintln(c.Out, style.dim(fmt.Sprintf("  and %d more: %s", row.More, narrow)))
	}
	if hit := impactWords(row.Impact); hit != "" {
		fmt.Fprintf(c.Out, "  %s    %s\n", style.yellow("impact"), text.Clean(hit))
	}
	fmt.Fprintln(c.Out)
}

func impactWords(impact changes.Impact) string {
	var names []string
	for _, id := range impact.Requests {
		names = append(names, "request "+id)
	}
	for _, node := range impact.ChainNodes {
		names = append(names, "node "+node.Node+" of chain "+node.Chain)
	}
	for _, id := range impact.Overlays {
		names = append(names, "overlay "+id)
	}
	if more := impact.Total - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}
