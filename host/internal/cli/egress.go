package cli

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/egress"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
)

func (c *cli) egressCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "egress [[METHOD] URL]...",
		Short:   "Show what the application tried to reach, or ask what would become of a request",
		Example: "  greenroom egress\n  greenroom egress POST https://api.stripe.com/v1/charges smtp://mail.example.com:587",
		RunE: c.run(func(ctx context.Context, args []string) error {
			var in rehearsal.InspectEgress
			for i := 0; i < len(args); i++ {
				probe := egress.Probe{URL: args[i]}
				if !strings.ContainsAny(args[i], ":./") && i+1 < len(args) {
					probe, i = egress.Probe{Method: args[i], URL: args[i+1]}, i+1
				}
				in.Probe = append(in.Probe, probe)
			}
			if len(in.Probe) > 0 { // the answer is no verdict, and needs no environment
				_, err := present(ctx, c, "inspect_egress_firewall", in, c.showProbes)
				return err
			}
			return rehearse(ctx, c, "inspect_egress_firewall", in, func(out *rehearsal.Firewall) *verdict.Result { return out.Result }, c.showTraffic)
		}),
	}
}

func (c *cli) showProbes(out *rehearsal.Firewall) {
	var rows [][]string
	for _, answer := range out.Probes {
		rows = append(rows, []string{string(answer.Mode), strings.TrimSpace(answer.Method + " " + answer.URL), egress.Because(answer.Rule, string(answer.Reason))})
	}
	c.table(nil, rows)
}

func (c *cli) showTraffic(out *rehearsal.Firewall) {
	if out.Traffic == nil {
		return
	}
	var recent, hosts [][]string
	for _, d := range out.Recent {
		recent = append(recent, []string{d.At.Local().Format(time.TimeOnly), string(d.Mode), strings.TrimSpace(d.Method + " " + d.Address() + d.Path), egress.Because(d.Rule, string(d.Reason))})
	}
	for _, h := range out.Hosts {
		hosts = append(hosts, []string{strconv.FormatInt(h.Count, 10), string(h.Mode), h.Address(), egress.Because(0, string(h.Reason))})
	}
	c.table([]string{"LATEST", "MODE", "REQUEST", "BY"}, recent)
	c.table([]string{"CALLS", "MODE", "HOST", "BY"}, hosts)
}

func (c *cli) fidelityCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "fidelity",
		Short: "Show what in the environment is production's own thing, and what stands in",
		Args:  cobra.NoArgs,
		RunE: c.run(func(ctx context.Context, _ []string) error {
			return rehearse(ctx, c, "assess_environment_fidelity", rehearsal.Here{}, func(out *rehearsal.Assessed) *verdict.Result { return out.Result }, func(out *rehearsal.Assessed) {
				if out.Assessment == nil {
					return
				}
				var rows [][]string
				for _, dimension := range out.Dimensions {
					for _, part := range dimension.Components {
						rows = append(rows, []string{string(dimension.Name), part.Name, strings.ReplaceAll(string(part.Status), "_", "-"), part.Detail})
					}
				}
				c.table([]string{"DIMENSION", "COMPONENT", "STATUS", "WHY"}, rows)
			})
		}),
	}
}
