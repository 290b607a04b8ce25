package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/model"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

// The model is the machine's, so none of these commands needs a manifest.
func (c *cli) modelCommand() *cobra.Command {
	show := c.run(func(context.Context, []string) error { return c.app.Do(c.caller, "model", c.showModel) })
	command := &cobra.Command{Use: "model", Short: "Choose a model to plan exploration, and cap what it spends", Args: cobra.NoArgs, RunE: show}
	command.AddCommand(
		&cobra.Command{Use: "show", Short: "Show the model, its cap, and never its key", Args: cobra.NoArgs, RunE: show},
		c.modelSetCommand(), c.modelBudgetCommand(), c.modelVerifyCommand(),
		&cobra.Command{
			Use: "rm", Aliases: []string{"remove", "delete"}, Short: "Forget the model and its key", Args: cobra.NoArgs,
			RunE: c.changeModel("model rm", func(settings *model.Settings, _ []string) error {
				found, err := settings.Remove()
				if found && err == nil {
					c.note("Removed. The provider accepts the key until you revoke it there.")
				}
				return err
			}),
		},
	)
	return command
}

// changeModel is for a person alone, whatever --allow says: it decides where a key goes, and what it may cost.
func (c *cli) changeModel(name string, change func(*model.Settings, []string) error) func(*cobra.Command, []string) error {
	return c.run(func(_ context.Context, args []string) error {
		return c.app.Do(c.caller, name, func(call *tool.Call) error {
			if _, err := c.needTerminal(name); err != nil {
				return fault.From(err).Then("Ask a person to run it in a terminal. In CI, set the GREENROOM_MODEL variables.")
			}
			if err := change(call.Host.Model(), args); err != nil {
				return err
			}
			return c.showModel(call)
		})
	})
}

func (c *cli) modelSetCommand() *cobra.Command {
	var base, variable string
	command := &cobra.Command{
		Use: "set anthropic|openai MODEL", Short: "Choose the model, and store its key, typed unseen or piped in",
		Example: "  greenroom model set anthropic MODEL --key-from ANTHROPIC_API_KEY\n  greenroom model set openai MODEL --url http://localhost:11434/v1",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("give the API and the model alone: a key on the command line would stay in the shell's history")
			}
			return nil
		},
		RunE: c.changeModel("model set", func(settings *model.Settings, args []string) error {
			endpoint, err := model.NewEndpoint(args[0], args[1], base)
			if err != nil {
				return err
			}
			key, err := c.readModelKey(endpoint, variable)
			if err == nil {
				err = settings.Set(endpoint, key)
			}
			if err == nil {
				c.note("Set. `greenroom model verify` tries it with one token.")
			}
			return err
		}),
	}
	command.Flags().StringVar(&base, "url", "", "the base `URL` of another server that speaks the API")
	command.Flags().StringVar(&variable, "key-from", "", "store the key that is now in the variable with this `NAME`")
	return command
}

func (c *cli) readModelKey(endpoint model.Endpoint, variable string) (string, error) {
	read := c.readInput
	switch {
	case variable != "" && os.Getenv(variable) == "": // it may be the key itself, so it is not quoted
		return "", fault.Usage.New("the variable that --key-from names has no value").Then("Give its name, without a $.")
	case variable != "":
		return os.Getenv(variable), nil
	case isTerminal(c.In):
		hint := "not shown"
		if !endpoint.NeedsKey() {
			hint += "; Enter for none"
		}
		fmt.Fprintf(c.Err, "Key for %s (%s): ", endpoint.URL, hint)
		defer fmt.Fprintln(c.Err)
		read = func() ([]byte, error) { return term.ReadPassword(int(c.In.Fd())) }
	}
	typed, err := read()
	if err != nil {
		return "", fault.Usage.New("no key could be read, so nothing was set").Then("Type the key at the prompt, or pipe it in.")
	}
	return string(typed), nil
}

func (c *cli) modelBudgetCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "budget", Short: "Set the monthly cap", Args: cobra.NoArgs,
		Example: "  greenroom model budget --tokens 5000000\n  greenroom model budget --usd 10 --input-price 1 --output-price 5",
	}
	flags := command.Flags()
	tokens := flags.Int64("tokens", 0, fmt.Sprintf("the cap in tokens, in and out together; it is %d until it is set", model.DefaultTokens))
	dollars := flags.Float64("usd", 0, "a cap in dollars too, which needs prices; 0 removes it")
	var prices model.Prices
	flags.Float64Var(&prices.Input, "input-price", 0, "the model's price in dollars for a million tokens in")
	flags.Float64Var(&prices.Output, "output-price", 0, "and for a million tokens out")
	command.MarkFlagsRequiredTogether("input-price", "output-price")
	command.MarkFlagsOneRequired("tokens", "usd", "input-price")
	command.RunE = c.changeModel("model budget", func(settings *model.Settings, _ []string) error {
		var change model.Change
		if flags.Changed("tokens") {
			change.Tokens = tokens
		}
		if flags.Changed("usd") {
			change.Dollars = dollars
		}
		if flags.Changed("input-price") {
			change.Prices = &prices
		}
		return settings.SetBudget(change)
	})
	return command
}

func (c *cli) modelVerifyCommand() *cobra.Command {
	var in model.Verify
	command := &cobra.Command{
		Use: "verify", Short: "Make one billed completion of a single token", Args: cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			var out *model.Verification
			err := c.app.Do(c.caller, "verify_model_key", func(call *tool.Call) (err error) {
				if out, err = call.Host.Model().Verify(ctx, in); err != nil {
					return err
				}
				return emit(c, out, func() {
					if c.say("%s: %s", out.Outcome, out.Summary); out.Fix != "" {
						c.say("%s", c.forTheShell(out.Fix))
					}
				})
			})
			if err != nil || out.Outcome == model.Works {
				return err
			}
			if entry, known := fault.Lookup(out.Code); known {
				return exit(entry.Exit)
			}
			return exitInconclusive
		}),
	}
	command.Flags().IntVar(&in.TimeoutSeconds, "timeout", 0, "how many `SECONDS` to wait, at most 45 (default 20)")
	return command
}

func (c *cli) showModel(call *tool.Call) error {
	d := rehearsal.DescribeModel(call)
	return emit(c, d, func() {
		c.say("%s", d.Summary)
		if d.Fingerprint != "" {
			c.say("The key is %s, from the %s.", d.Fingerprint, d.KeySource)
		}
		if d.Endpoint == nil && d.Cap != nil {
			c.say("The cap: %s.", d.Cap)
		}
		for _, note := range d.Notes {
			c.say("%s", note)
		}
		if d.Problem != nil {
			c.say("%s", c.forTheShell(d.Problem.Next))
		}
	})
}
