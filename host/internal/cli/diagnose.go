package cli

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v4"

	"github.com/greenroom-dev/greenroom/host/internal/diagnose"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (c *cli) doctorCommand() *cobra.Command {
	var fix bool
	var version int
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the manifest, plugins, specs, secrets, senders, Postgres and what the services need",
		Args:  cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			if fix || version > 0 {
				if err := c.app.Do(c.caller, "doctor --fix", func(call *tool.Call) error { return diagnose.Fix(ctx, call, version) }); err != nil {
					return err
				}
				if c.app.Host.Current() == nil {
					return nil // there is no project to check
				}
			}
			c.caller.Progress = nil
			report, err := present(ctx, c, "check_prerequisites", tool.None{}, c.showReport)
			switch {
			case err != nil:
				return err
			case c.app.Host.Current() == nil:
				return exitUsage
			}
			return reportStatus(report)
		}),
	}
	command.Flags().BoolVar(&fix, "fix", false, "install Postgres first, where the machine has none that fits")
	command.Flags().IntVar(&version, "postgres", 0, "the major `VERSION` that --fix installs (default: database.version, or any)")
	return command
}

func reportStatus(report *diagnose.Report) error {
	switch report.Verdict {
	case diagnose.Ready:
		return nil
	case diagnose.Blocked:
		return exitFailed
	}
	return exitInconclusive
}

func (c *cli) showReport(report *diagnose.Report) {
	style, width := styleOf(c.Out), 0
	marks := map[diagnose.Status]string{
		diagnose.OK: style.green("ok  "), diagnose.Warn: style.yellow("warn"), diagnose.Fail: style.red("FAIL"), diagnose.Unknown: style.yellow("?   "),
	}
	for _, check := range report.Checks {
		width = max(width, len(check.Name))
	}
	for _, check := range report.Checks {
		fmt.Fprintf(c.Out, "%s  %-*s  %s\n", marks[check.Status], width, check.Name, check.Detail)
		if check.Fix != "" {
			c.say("%*s%s", width+8, "", c.forTheShell(check.Fix))
		}
	}
	for _, skipped := range report.NotChecked {
		fmt.Fprintln(c.Out, style.dim("not checked: "+skipped.Name+" ("+skipped.Reason+")"))
	}
	fmt.Fprintln(c.Out, "\n"+style.bold(report.Summary))
	if report.Support != "" {
		c.say("%s", c.forTheShell(report.Support))
	}
}

func (c *cli) explainCommand() *cobra.Command {
	sections := []string{"config", "schema"}
	for _, section := range schema.For[diagnose.ExplainConfiguration]().Member("section").Enum {
		sections = append(sections, text.Plain(section))
	}
	return &cobra.Command{
		Use:       "explain [ERROR | EXIT STATUS | SECTION | schema]",
		Short:     "Explain an error, or show the configuration with its defaults",
		Example:   "  greenroom explain GR-CFG-002\n  greenroom explain\n  greenroom explain providers\n  greenroom explain schema > greenroom.schema.json",
		ValidArgs: sections,
		RunE: c.run(func(ctx context.Context, args []string) (err error) {
			subject := strings.TrimSpace(strings.TrimPrefix(strings.Join(args, " "), "config"))
			status, notNumber := strconv.Atoi(subject)
			switch {
			case subject == "schema":
				raw, _ := text.Marshal(project.Schema()) // a schema always encodes
				c.say("%s", indented(string(raw)))
			case subject == "" || slices.Contains(sections, subject):
				_, err = present(ctx, c, "explain_effective_configuration", diagnose.ExplainConfiguration{Section: subject}, c.showYAML)
			case notNumber == nil:
				_, err = present(ctx, c, "explain_error", diagnose.ExplainError{ExitStatus: &status}, c.showExplanation)
			case len(args) == 1 && len(subject) <= 40:
				_, err = present(ctx, c, "explain_error", diagnose.ExplainError{Code: subject}, c.showExplanation)
			default:
				_, err = present(ctx, c, "explain_error", diagnose.ExplainError{Text: subject}, c.showExplanation)
			}
			return err
		}),
	}
}

func (c *cli) showExplanation(out *diagnose.Explanation) {
	if out.Summary != "" {
		c.say("%s", strings.TrimSpace(out.Summary+" "+strings.Join(out.Unknown, " ")))
	}
	for _, entry := range out.Errors {
		fmt.Fprintf(c.Out, "%s %s\n", styleOf(c.Out).bold(string(entry.ID)), entry.Code)
		c.say("  %s\n  Next: %s\n  Retryable: %t. Exit status: %d. See %s.", entry.Meaning, c.forTheShell(entry.Next), entry.Retryable, entry.Exit, entry.Docs)
	}
}

// showYAML prints a result in the manifest's own notation.
func (c *cli) showYAML(result *jsontext.Value) {
	var document yaml.Node
	err := yaml.Unmarshal(*result, &document)
	unstyle(&document)
	laid, errDump := yaml.Dump(&document, yaml.WithLineWidth(-1))
	if err != nil || errDump != nil {
		laid = []byte(indented(string(*result)))
	}
	c.say("%s", strings.TrimSpace(string(laid)))
}

// unstyle drops JSON's quotes and braces, except around a list of scalars.
func unstyle(node *yaml.Node) {
	if node.Kind != yaml.SequenceNode || slices.ContainsFunc(node.Content, func(item *yaml.Node) bool { return item.Kind != yaml.ScalarNode }) {
		node.Style = 0
	}
	for _, child := range node.Content {
		unstyle(child)
	}
}

type versions struct {
	Version  string            `json:"version"`
	Platform string            `json:"platform"`
	Plugins  []diagnose.Plugin `json:"plugins"`
}

func (c *cli) versions() versions {
	return versions{c.version, runtime.GOOS + "/" + runtime.GOARCH, diagnose.Plugins(c.app.Host.Bundled)}
}

func (c *cli) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the versions of Greenroom and its plugins",
		Args:  cobra.NoArgs,
		RunE: c.run(func(context.Context, []string) error {
			out := c.versions()
			return emit(c, out, func() {
				c.say("greenroom %s %s", out.Version, out.Platform)
				var rows [][]string
				for _, p := range out.Plugins {
					rows = append(rows, []string{"  " + p.Name, p.Version, strings.Join(p.Kinds, ", ")})
				}
				c.table(nil, rows)
			})
		}),
	}
}
