package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

type answered struct {
	Allowed int `json:"allowed"`
	Denied  int `json:"denied"`
}

func (c *cli) approveCommand() *cobra.Command {
	var watch bool
	command := &cobra.Command{
		Use:   "approve",
		Short: "Answer the calls that are waiting for a person",
		Args:  cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			terminal, err := c.needTerminal("approve")
			if err != nil {
				return err
			}
			return c.inProject("approve", func(call *tool.Call) error {
				total, err := answerAll(ctx, terminal, call, watch)
				if err != nil {
					return err
				}
				return emit(c, total, func() {
					if total == (answered{}) && !watch {
						c.say("Nothing is waiting. `greenroom approve --watch` asks as calls arrive.")
					}
				})
			})
		}),
	}
	command.Flags().BoolVarP(&watch, "watch", "w", false, "stay, and ask as calls arrive")
	return command
}

func answerAll(ctx context.Context, terminal *tty, call *tool.Call, watch bool) (total answered, err error) {
	if watch {
		fmt.Fprintln(terminal, "Waiting for calls. Press Ctrl-C to stop.")
	}
	for ctx.Err() == nil {
		cards := call.Pending()
		if len(cards) == 0 && !watch {
			break
		}
		if len(cards) == 0 {
			time.Sleep(100 * time.Millisecond)
			continue
		}
		decision, err := ask(ctx, terminal, cards[0])
		if err != nil {
			break
		}
		switch counted, err := call.Gate.Inbox.Answer(cards[0], decision); {
		case err != nil:
			return total, err
		case !counted:
			fmt.Fprintln(terminal, "That one had been answered elsewhere, or had expired.")
		case decision == approval.Denied:
			total.Denied++
		default:
			total.Allowed++
		}
	}
	return total, nil
}

func ask(ctx context.Context, terminal *tty, card *approval.Card) (approval.Decision, error) {
	style := styleOf(terminal.screen)
	fmt.Fprintln(terminal)
	for i, line := range strings.Split(text.Clean(card.String()), "\n") {
		switch {
		case i == 0:
			line = style.bold(line)
		case card.Manifest && strings.HasPrefix(line, "    +"):
			line = style.green(line)
		case card.Manifest && strings.HasPrefix(line, "    -"):
			line = style.red(line)
		}
		fmt.Fprintln(terminal, line)
	}
	fmt.Fprintln(terminal)
	prompt, letters := "Allow? [y/n]", "yn"
	if card.Manifest {
		prompt = "Accept? [y/n]"
	} else if card.Session {
		prompt, letters = "Allow? [y/n, or s for the whole session]", "yns"
	}
	answer, err := choose(ctx, terminal, prompt, letters)
	return map[byte]approval.Decision{'y': approval.Allowed, 's': approval.AllowedSession, 'n': approval.Denied}[answer], err
}

func (c *cli) trustCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "trust",
		Short: "Review and accept the manifest, so that agents can use its secrets",
		Args:  cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			terminal, err := c.needTerminal("trust")
			if err != nil {
				return err
			}
			var out struct {
				Accepted bool `json:"accepted"`
			}
			err = c.inProject("trust", func(call *tool.Call) (err error) {
				out.Accepted, err = trust(ctx, terminal, call)
				return err
			})
			if err == nil {
				err = emit(c, out, func() {
					c.say("%s", map[bool]string{true: "The manifest is accepted.", false: "Not accepted."}[out.Accepted])
				})
			}
			if err == nil && !out.Accepted {
				return exitFailed
			}
			return err
		}),
	}
}

func trust(ctx context.Context, terminal *tty, call *tool.Call) (bool, error) {
	terms, inbox := call.Terms(), call.Gate.Inbox
	if !call.Ledger.Accepted(terms) {
		decision, err := ask(ctx, terminal, call.ManifestCard(terms))
		if call.Audit.Decision = "manifest " + string(decision); decision != approval.Allowed {
			return false, err
		}
		if err := call.Ledger.Accept(terms); err != nil {
			return false, err
		}
	}
	inbox.Withdraw(terms.ID())
	// A server may see other terms than this shell does: its environment differs, or a spec names the origin.
	for _, card := range call.Pending() {
		if !card.Manifest {
			continue
		}
		decision, err := ask(ctx, terminal, card)
		if err == nil {
			_, err = inbox.Answer(card, decision)
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}
