package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/greenroom-dev/greenroom/host/internal/api"
	"github.com/greenroom-dev/greenroom/host/internal/api/describe"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (c *cli) endpointsCommand() *cobra.Command {
	var in api.ListEndpoints
	var published bool
	command := &cobra.Command{
		Use:     "endpoints [WORDS]",
		Short:   "Search the endpoints",
		Example: "  greenroom endpoints create an order\n  greenroom endpoints --tag orders --method GET",
		RunE: c.run(func(ctx context.Context, args []string) error {
			if published {
				return c.inProject("endpoints --published", func(call *tool.Call) error { return c.showPublished(ctx, call) })
			}
			in.Query = strings.Join(args, " ")
			_, err := present(ctx, c, "list_endpoints", in, c.showEndpoints)
			return err
		}),
	}
	flags := command.Flags()
	flags.StringVar(&in.Provider, "provider", "", "only this provider's")
	flags.StringVar(&in.Tag, "tag", "", "only those with this tag")
	flags.StringVar(&in.Method, "method", "", "only those with this method")
	flags.BoolVar(&published, "published", false, "list the endpoints that are tools of their own instead, and those refused")
	pageFlags(command, &in.Page)
	return command
}

func pageFlags(command *cobra.Command, page *api.Page) {
	command.Flags().IntVarP(&page.Limit, "limit", "n", 0, "show at most this many, up to 500 (default 50)")
	command.Flags().IntVar(&page.Offset, "offset", 0, "skip this many")
}

func (c *cli) noteRest(shown, total int, noun string) {
	if total == 0 {
		c.note("No %s found.", noun)
	} else if shown < total {
		c.note("%d of %s. --limit and --offset show others.", shown, text.Count(total, noun))
	}
}

func (c *cli) showEndpoints(out *api.Endpoints) {
	var rows [][]string
	for _, endpoint := range out.Endpoints {
		if endpoint.Deprecated {
			endpoint.Summary += " (deprecated)"
		}
		rows = append(rows, []string{endpoint.ID, endpoint.Method, endpoint.Path, endpoint.Summary})
	}
	c.table(nil, rows)
	c.noteRest(len(rows), out.Total, "endpoint")
	if ws := c.app.Host.Current(); ws != nil && len(ws.Providers) == 0 {
		c.note("%s has no provider. Add one under providers, or remove the file and run `greenroom init FILE_OR_URL`.", ws.File)
	}
	for _, warning := range out.Warnings {
		c.note("warning: %s", warning)
	}
}

func (c *cli) describeCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "describe ENDPOINT [PATH]",
		Short:             "Show an endpoint's parameters, body and responses",
		Example:           "  greenroom describe createOrder\n  greenroom describe createOrder responses.201",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: c.complete(c.endpointIDs),
		RunE: c.run(func(ctx context.Context, args []string) (err error) {
			in := api.DescribeEndpoint{EndpointID: args[0], Path: strings.Join(args[1:], "")}
			if in.Path == "" {
				_, err = present(ctx, c, "describe_endpoint", in, c.showDescription)
			} else {
				_, err = present(ctx, c, "describe_endpoint", in, func(part *describe.Part) {
					c.table(nil, fieldRows("", describe.Fields(part.Path, part.Schema)))
				})
			}
			return err
		}),
	}
}

func (c *cli) showDescription(d *describe.Description) {
	style := styleOf(c.Out)
	heading := func(title string) { fmt.Fprintln(c.Out, "\n"+style.bold(text.Clean(title))) }
	fmt.Fprintln(c.Out, style.bold(text.Clean(d.Method+" "+d.URL)))
	c.say("%s, auth: %s", d.ID, d.Auth)
	if about := strings.TrimSpace(d.Summary + "\n" + d.Description); about != "" {
		c.say("\n%s", about)
	}
	if len(d.Parameters) > 0 {
		heading("Parameters")
		var rows [][]string
		for _, p := range d.Parameters {
			rows = append(rows, []string{"  " + p.Name, p.In, typeText(describe.TypeOf(p.Schema), p.Required), text.Line(p.Description, 100)})
		}
		c.table(nil, rows)
	}
	if len(d.OtherParameters) > 0 {
		c.say("  also: %s", strings.Join(d.OtherParameters, ", "))
	}
	if len(d.BodyMediaTypes) > 0 {
		heading("Body (" + strings.Join(d.BodyMediaTypes, ", ") + ")")
		c.showSchema("  ", d.BodySchema)
	}
	if d.ExampleBody != nil {
		heading("Example body, from " + d.ExampleSource)
		c.say("  %s", d.ExampleBody)
	}
	if d.Selection != "" {
		heading("Selection")
		c.say("  %s", d.Selection)
	}
	heading("Responses")
	for _, response := range d.Responses {
		c.say("  %s  %s", response.Status, response.Description)
		if strings.HasPrefix(response.Status, "2") || len(d.Responses) == 1 || response.Status == "0" {
			c.showSchema("    ", response.Schema)
		}
	}
}

func (c *cli) showSchema(indent string, schema jsontext.Value) {
	if len(schema) > 0 {
		c.table(nil, fieldRows(indent, describe.Fields("", schema)))
	}
}

// fieldRows lays a schema out as one row for each property.
func fieldRows(indent string, fields []describe.Field) (rows [][]string) {
	for _, field := range fields {
		about := text.Line(field.About, 100)
		if field.More != "" {
			about = strings.TrimSpace(about + " [more: " + field.More + "]")
		}
		rows = append(rows, []string{indent + field.Name, typeText(field.Type, field.Required), about})
		rows = append(rows, fieldRows(indent+"  ", field.Fields)...)
	}
	return rows
}

func typeText(shown string, required bool) string {
	if required {
		shown += ", required"
	}
	return strings.TrimPrefix(shown, ", ")
}
