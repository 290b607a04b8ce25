package cli

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/loadtest"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/migration"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// rehearsed is the result of `greenroom migrations`. Only a person's has more than the verdict.
type rehearsed struct {
	*verdict.Result
	Statements []statementSeen `json:"statements,omitempty"`
	Message    string          `json:"message,omitempty"`
	Output     []string        `json:"output,omitempty"`
	// Load is the traffic that met the migrations.
	Load *loadtest.Report `json:"load,omitzero"`
}

type statementSeen struct {
	Where   string           `json:"where"`
	Text    string           `json:"text"`
	Outcome database.Outcome `json:"outcome"`
	Ms      float64          `json:"ms"`
}

func (c *cli) migrationsCommand() *cobra.Command {
	var all bool
	var in rehearsal.RehearseMigrations
	command := &cobra.Command{
		Use:   "migrations",
		Short: "Rehearse the pending migrations on a throwaway branch of the golden",
		Long: "Apply every pending migration as its runner would, and report what it locks, rewrites or fails on.\n" +
			"At a terminal it also shows the statements, Postgres's messages and a timeline of the locks.",
		Args: cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			var out rehearsed
			var report *migration.Report
			err := c.inProject("rehearse_migration_safety", func(call *tool.Call) (err error) {
				out.Result, err = c.app.Rehearsal.RehearseMigrations(ctx, call, &in,
					func(r *migration.Report) { report = r }, func(seen *load.Measurements) { out.Load = loadtest.ReportOf(seen) })
				return err
			})
			if err != nil {
				return err
			}
			out.add(report)
			err = emit(c, out, func() {
				if report != nil {
					c.showStatements(report, out.Result, all)
					c.showTimeline(report, all)
					c.showOutput(report.Output)
				}
				if out.Load != nil {
					c.showRoutes(out.Load.Routes, widthOf(c.Out), all)
					fmt.Fprint(c.Out, plot(out.Load, widthOf(c.Out), styleOf(c.Out)))
				}
				c.showResult(out.Result)
			})
			return cmp.Or(err, verdictStatus(out.Result))
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "show every statement and every lock, not only those of note")
	command.Flags().BoolVar(&in.UnderLoad, "load", false, "also apply them while the previous release serves traffic")
	return command
}

func (r *rehearsed) add(report *migration.Report) {
	if report == nil {
		return
	}
	for _, s := range report.Statements {
		r.Statements = append(r.Statements, statementSeen{report.Where(s.File, s.Line), s.Text, s.Outcome, float64(s.Took) / float64(time.Millisecond)})
	}
	if r.Output = report.Output; report.Failure != nil {
		r.Message = report.Failure.Message
	}
	r.Withheld = slices.DeleteFunc(r.Withheld, func(what string) bool { return what == migration.Withheld })
	// What they would send a person to is on the screen.
	for i := range r.Findings.Items {
		r.Findings.Items[i].Fix = strings.TrimSpace(strings.TrimSuffix(r.Findings.Items[i].Fix, migration.AskForMessage))
	}
	r.Summary = strings.Replace(r.Summary, " "+migration.AskForMessage, "", 1)
}

// showStatements shows all of a short rehearsal, and of a long one those that were slow, failed or have a finding.
func (c *cli) showStatements(report *migration.Report, result *verdict.Result, all bool) {
	const short, slow = 30, 100 * time.Millisecond
	found := map[string]bool{}
	for _, finding := range result.Findings.Items {
		found[finding.Where] = true
	}
	style, file, hidden := styleOf(c.Out), "/", 0
	for _, s := range report.Statements {
		if !all && len(report.Statements) > short && s.Took < slow && s.Outcome != database.Failed && !found[report.Where(s.File, s.Line)] {
			hidden++
			continue
		}
		if s.File != file {
			file = s.File
			heading := path.Join(report.Dir, file)
			if file == "" {
				heading = "database.migrations.command"
			}
			fmt.Fprintln(c.Out, style.bold(text.Line(heading, 200)))
		}
		fmt.Fprintf(c.Out, "%5d  %s\n       %s\n", s.Line, text.Line(s.Text, 160), style.dim(migration.Describe(s)))
	}
	if hidden > 0 {
		c.say("and %s; --all shows them", text.Count(hidden, "other statement"))
	}
	if failure := report.Failure; failure != nil && failure.Message != "" {
		fmt.Fprintf(c.Out, "\n%s %s\n", style.red(report.Where(failure.File, failure.Line)+":"), text.Clean(failure.Message))
	}
	for _, lint := range report.Lints {
		if lint.Waived && lint.Reason != "" {
			c.say("%s waives %s: %s", report.Where(lint.File, lint.Line), text.Line(lint.Rule, 60), text.Line(lint.Reason, 200))
		}
	}
	if len(report.Statements) > 0 || report.Failure != nil {
		c.say("")
	}
}

// showOutput is for what a failed command printed.
func (c *cli) showOutput(lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(c.Out, "%s\n  %s\n\n", styleOf(c.Out).bold("The end of its output"), strings.Join(lines, "\n  "))
	}
}
