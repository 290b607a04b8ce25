package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/message"
)

func (c *cli) messagesCommand() *cobra.Command {
	var in rehearsal.ReadMessages
	command := &cobra.Command{
		Use:   "messages [RECIPIENT]",
		Short: "Show the mail, SMS and chat that the application tried to send",
		Args:  cobra.MaximumNArgs(1),
		RunE: c.run(func(ctx context.Context, args []string) error {
			if len(args) > 0 {
				in.To = args[0]
			}
			_, err := present(ctx, c, "read_captured_messages", in, func(out *rehearsal.Messages) {
				for _, m := range out.Messages {
					c.showMessage(m)
				}
				switch {
				case !out.Found:
					c.note("No message fits. %s", strings.ReplaceAll(out.Next, "inspect_egress_firewall", "greenroom egress"))
				case out.Truncated:
					c.note("These are the newest %d of %d. %s", len(out.Messages), out.Total, out.Note)
				default:
					c.note("%s", out.Note)
				}
			})
			return err
		}),
	}
	flags := command.Flags()
	flags.StringVar(&in.To, "to", "", "the same as `RECIPIENT`: an address, a number or a channel")
	flags.IntVar(&in.WaitSeconds, "wait", 0, "wait up to this many `SECONDS`, at most 120, while none fits")
	flags.Int64Var(&in.After, "after", 0, "only those after the one with this `ID`")
	flags.BoolVar(&in.IncludeBody, "body", false, "show each one's text, and all its links")
	flags.IntVarP(&in.Limit, "limit", "n", 10, "how many of the newest, up to 100")
	return command
}

func (c *cli) showMessage(m message.Message) {
	c.say("%d  %s  %s by %s", m.ID, m.At.Local().Format(time.TimeOnly), m.Channel, m.Provider)
	to := strings.Join(m.To, ", ")
	if m.MoreTo > 0 {
		to += fmt.Sprintf(" and %d more", m.MoreTo)
	}
	rows := [][2]string{{"from", m.From}, {"to", to}, {"subject", m.Subject}, {"code", m.Code}}
	for _, link := range append([]message.Link{m.Link}, m.OtherLinks...) {
		rows = append(rows, [2]string{"link", link.URL}, [2]string{"open at", link.Outside})
	}
	for _, row := range append(rows, [2]string{"files", strings.Join(m.AttachmentNames, ", ")}) {
		if row[1] != "" {
			c.say("  %-8s %s", row[0], row[1])
		}
	}
	// The bar keeps a line of the body from passing for one of those above.
	for line := range strings.Lines(m.Body) {
		c.say("  | %s", strings.TrimSuffix(line, "\n"))
	}
	c.say("")
}
