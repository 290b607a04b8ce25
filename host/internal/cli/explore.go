package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/greenroom-dev/greenroom/host/internal/atomicfile"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/explore"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

// explored is the result of `greenroom explore`.
type explored struct {
	*verdict.Result

	Goals  []explore.Outcome `json:"goals"`
	Folder string            `json:"folder,omitempty"`
	// Saved names the workflow that was added to the manifest.
	Saved string `json:"saved,omitempty"`
}

func (c *cli) exploreCommand() *cobra.Command {
	var in rehearsal.Explore
	var save string
	command := &cobra.Command{
		Use:     "explore [GOAL...]",
		Short:   "Pursue goals in a browser with no script, and report friction",
		Long:    "The goals are those under explore in greenroom.yaml. Friction never fails a run.",
		Example: "  greenroom explore\n  greenroom explore buy --seed 7\n  greenroom explore buy --save checkout",
	}
	flags := command.Flags()
	command.RunE = c.run(func(ctx context.Context, args []string) error {
		switch in.Goals = args; {
		case flags.Changed("seed") && (in.Seed < 1 || in.Seed > 999999999):
			return fault.Usage.New("--seed must be from 1 to 999999999")
		case flags.Changed("save") && (len(args) != 1 || save == ""):
			return fault.Usage.New("--save takes a name, and one goal").Then("Run `greenroom explore GOAL --save NAME`.")
		}
		return c.explore(ctx, &in, save)
	})
	flags.Int64Var(&in.Seed, "seed", 0, "make the choices of an earlier run")
	flags.StringVar(&save, "save", "", "add the way to the goal to greenroom.yaml, as a workflow of this `name`")
	return command
}

func (c *cli) explore(ctx context.Context, in *rehearsal.Explore, save string) error {
	out, report, file := explored{}, &explore.Report{}, ""
	x := &explore.Exploration{Replays: save != "", Reveal: func(r *explore.Report) { report = r }}
	done := c.showProgress()
	err := c.inProject("explore_for_friction", func(call *tool.Call) (err error) {
		if file = call.File; save != "" {
			err = call.CheckNewWorkflow(save)
		}
		if err == nil {
			out.Result, err = c.app.Rehearsal.Explore(ctx, call, in, x)
		}
		return err
	})
	if done(); err != nil {
		return err
	}
	if out.Goals, out.Folder = report.Goals, report.Folder; c.caller.Person && out.Frictions != nil {
		out.Frictions.Items, out.Frictions.Truncated = report.Frictions, false
		out.Withheld = slices.DeleteFunc(out.Withheld, func(what string) bool { return what == explore.Withheld })
	}
	var unsaved error
	if save != "" && out.Verdict == verdict.Pass {
		if unsaved = saveWorkflow(file, save, out.Goals[0]); unsaved == nil {
			out.Saved = save
		}
	}
	return cmp.Or(emit(c, out, func() { c.showExplored(out) }), unsaved, verdictStatus(out.Result))
}

// saveWorkflow reads the manifest anew, since it may have been edited during the run.
func saveWorkflow(file, name string, goal explore.Outcome) error {
	if !goal.Reached {
		return fault.Unreplayed.New("nothing was saved, since the goal was not reached")
	} else if !goal.Replayed {
		return fault.Unreplayed.New("nothing was saved, since the steps cannot be repeated: %s", goal.Unreplayed)
	}
	old, err := project.Read(file)
	if err != nil {
		return err
	}
	p, err := project.Parse(file, old)
	if err == nil {
		p, err = p.WithWorkflow(name, goal.Workflow)
	}
	if err != nil {
		return err
	}
	if err := atomicfile.Write(file, p.Text, 0o644); err != nil {
		return fault.BadManifest.New("%s cannot be written: %v", file, err).Then("Make it writable.")
	}
	return nil
}

func (c *cli) showExplored(out explored) {
	style := styleOf(c.Out)
	for _, goal := range out.Goals {
		state := style.yellow("not reached")
		if goal.Unmeasured != "" {
			state = style.yellow("no result")
		} else if goal.Reached {
			state = style.green("reached")
		}
		fmt.Fprintf(c.Out, "%s  %s\n", goal.Name, state)
		for i, move := range goal.Moves {
			fmt.Fprintf(c.Out, "%4d  %s\n", i+1, style.dim(text.Clean(move)))
		}
		c.say("")
	}
	var rows [][]string
	for _, f := range cmp.Or(out.Frictions, &verdict.Frictions{}).Items {
		rows = append(rows, []string{f.Kind, strings.Join(f.Goals, ","), f.Page, strings.TrimSpace(f.Control + " " + f.What)})
	}
	if c.table([]string{"FRICTION", "GOAL", "PAGE", "WHAT"}, rows); len(rows) > 0 {
		c.say("")
	}
	if c.showResult(out.Result); out.Folder != "" {
		c.say("The report and the screenshots are in %s", out.Folder)
	}
	if out.Saved != "" {
		c.say("Added the workflow %s to %s, with %s.", out.Saved, project.FileName, text.Count(len(out.Goals[0].Workflow.Steps), "step"))
	}
}
