package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
)

func (c *cli) webhookCommand() *cobra.Command {
	var (
		set  []string
		show bool
	)
	command := &cobra.Command{
		Use:     "webhook [PROVIDER [EVENT]]",
		Short:   "Send a provider's signed event to the running application",
		Long:    "With no event it lists them. It exits with 1 unless the application answers with a 2xx.",
		Example: "  greenroom webhook stripe\n  greenroom webhook stripe checkout.session.completed --set data.object.metadata.order=ord_42",
		Args:    cobra.MaximumNArgs(2),
		RunE: c.run(func(ctx context.Context, args []string) error {
			args = append(args, "", "")
			if args[1] != "" && !show {
				return c.sendEvent(ctx, rehearsal.SendEvent{Provider: args[0], Event: args[1]}, set)
			}
			if len(set) > 0 {
				return fault.Usage.New("--set is for an event that is sent").Then("Name a provider and an event, without --show.")
			}
			_, err := present(ctx, c, "list_webhook_events", rehearsal.ListEvents{Provider: args[0], Event: args[1]}, c.showEvents)
			return err
		}),
	}
	command.Flags().StringArrayVar(&set, "set", nil, "a field of the payload, as `PATH=VALUE`; the value is JSON, or else text")
	command.Flags().BoolVar(&show, "show", false, "print the event's payload, and send nothing")
	return command
}

func (c *cli) showEvents(out *rehearsal.Events) {
	var rows [][]string
	for _, event := range out.Events {
		if event.Payload != nil {
			c.say("%s", strings.TrimSuffix(indented(string(event.Payload)), "\n"))
			return
		}
		rows = append(rows, []string{event.Provider, event.Name, event.About})
	}
	c.table([]string{"PROVIDER", "EVENT", "SAYS THAT"}, rows)
}

func (c *cli) sendEvent(ctx context.Context, in rehearsal.SendEvent, set []string) error {
	for _, pair := range set {
		path, value, ok := strings.Cut(pair, "=")
		if !ok {
			return fault.Usage.New("--set takes PATH=VALUE").Then("Write it as in --set data.object.amount=500.")
		}
		in.Fields = in.Fields.With(path, send.JSONOrText(value))
	}
	out, err := present(ctx, c, "send_webhook_event", in, func(out *rehearsal.Delivery) { c.showResponse(out.Response, false) })
	if err == nil && !out.Accepted {
		return exitFailed
	}
	return err
}
