package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/figure"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/loadtest"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

// loaded is the result of `greenroom load`.
type loaded struct {
	*verdict.Result
	*loadtest.Report
}

func (c *cli) loadCommand() *cobra.Command {
	var in rehearsal.RunLoadTest
	var test loadtest.Test
	var duration time.Duration
	var all bool
	profiles := []string{string(loadtest.Smoke), string(loadtest.Mix), string(loadtest.Scenarios)}
	command := &cobra.Command{
		Use:   "load [smoke|mix|scenarios]",
		Short: "Send production's traffic to the running environment",
		Long: "Judge each route's latency, errors and queries. The default is a smoke: at most 10 seconds at a tenth of the rate.\n" +
			"A mix or scenarios run that is shorter or lighter than the manifest asks can fail, and cannot pass.",
		Example:   "  greenroom load\n  greenroom load mix --baseline\n  greenroom load mix --scale 3",
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		ValidArgs: profiles,
	}
	flags := command.Flags()
	command.RunE = c.run(func(ctx context.Context, args []string) error {
		switch {
		case flags.Changed("duration") && (duration < time.Second || duration > project.LongestLoad || duration%time.Second != 0):
			return fault.Usage.New("--duration must be whole seconds, from 1s to 10m")
		case flags.Changed("scale") && !(in.Scale >= 0.01 && in.Scale <= 10):
			return fault.Usage.New("--scale must be from 0.01 to 10")
		case flags.Changed("concurrency") && (in.Concurrency < 1 || in.Concurrency > 200):
			return fault.Usage.New("--concurrency must be from 1 to 200")
		}
		if in.Seconds = int(duration / time.Second); len(args) > 0 {
			in.Profile = loadtest.Profile(args[0])
		}
		return c.load(ctx, &in, &test, all)
	})
	flags.DurationVar(&duration, "duration", 0, "how long to send for, instead of load.duration")
	flags.Float64Var(&in.Scale, "scale", 0, "what to multiply the rate by, instead of load.scale")
	flags.IntVar(&in.Concurrency, "concurrency", 0, "the most requests under way at once, instead of load.concurrency")
	flags.Int64Var(&in.Seed, "seed", 0, "choose other values, in another order")
	flags.BoolVar(&test.MeasuresBase, "baseline", false, "start and measure the base too, where no saved baseline fits")
	flags.BoolVar(&all, "all", false, "show every route, not only the worst")
	return command
}

func (c *cli) load(ctx context.Context, in *rehearsal.RunLoadTest, test *loadtest.Test, all bool) error {
	out := loaded{Report: &loadtest.Report{}}
	test.Reveal = func(report *loadtest.Report) { out.Report = report }
	done := c.showProgress()
	err := c.inProject("run_load_test", func(call *tool.Call) (err error) {
		out.Result, err = c.app.Rehearsal.RunLoadTest(ctx, call, in, test)
		return err
	})
	if done(); err != nil {
		return err
	}
	if c.caller.Person {
		out.Withheld = slices.DeleteFunc(out.Withheld, func(what string) bool { return what == loadtest.Withheld })
	}
	err = emit(c, out, func() {
		width := widthOf(c.Out)
		c.showRoutes(out.Routes, width, all)
		fmt.Fprint(c.Out, plot(out.Report, width, styleOf(c.Out)))
		c.showQueries(out.Queries, width)
		c.showResult(out.Result)
	})
	return cmp.Or(err, verdictStatus(out.Result))
}

func (c *cli) showRoutes(routes []figure.Route, width int, all bool) {
	const most = 20
	shown := routes
	if !all {
		shown = routes[:min(len(routes), most)]
	}
	if rows := routeRows(shown, width); len(shown) > 0 {
		c.table(rows[0], rows[1:])
		if more := len(routes) - len(shown); more > 0 {
			c.say("and %s; --all shows them", text.Count(more, "better route"))
		}
		c.say("")
	}
}

// routeRows has the heading first. It drops the columns that are empty and, to fit a width, those that matter least.
func routeRows(routes []figure.Route, width int) [][]string {
	const shortestName = 24
	rows := [][]string{{"ROUTE", "SENT", "ERRORS", "P50", "P95", "P99", "BASE P95", "QUERIES", "BLOCKS"}}
	for _, r := range routes {
		row := []string{r.Name, strconv.FormatInt(r.Count, 10), strconv.FormatInt(r.Errors, 10), loadtest.Millis(r.P50), loadtest.Millis(r.P95), loadtest.Millis(r.P99), "", "", ""}
		if r.BaseP95 != nil {
			row[6] = loadtest.Millis(*r.BaseP95)
		}
		if r.Cost != nil {
			before := cmp.Or(r.BaseCost, r.Cost)
			row[7], row[8] = loadtest.Changed(before.Queries, r.Cost.Queries), loadtest.Changed(before.Blocks, r.Cost.Blocks)
		}
		rows = append(rows, row)
	}
	widest := func(rows [][]string, column int) (n int) {
		for _, row := range rows {
			n = max(n, len([]rune(row[column])))
		}
		return n
	}
	room := func() int {
		left := width
		for column := 1; column < len(rows[0]); column++ {
			left -= widest(rows, column) + 2
		}
		return left
	}
	drop := func(heading string, due func(column int) bool) {
		if column := slices.Index(rows[0], heading); column >= 0 && due(column) {
			for i := range rows {
				rows[i] = slices.Delete(rows[i], column, column+1)
			}
		}
	}
	for _, heading := range []string{"BASE P95", "QUERIES", "BLOCKS"} {
		drop(heading, func(column int) bool { return widest(rows[1:], column) == 0 })
	}
	for _, heading := range []string{"P99", "BLOCKS", "P50", "BASE P95", "SENT", "QUERIES"} {
		drop(heading, func(int) bool { return room() < min(widest(rows, 0), shortestName) })
	}
	left := room()
	for _, row := range rows {
		row[0] = fit(row[0], left)
	}
	return rows
}

func (c *cli) showQueries(slowest []loadtest.Query, width int) {
	const figures = 20
	var rows [][]string
	for _, query := range slowest {
		rows = append(rows, []string{loadtest.Millis(query.Time), strconv.FormatInt(query.Calls, 10), fit(cmp.Or(query.Text, query.Name), width-figures)})
	}
	if c.table([]string{"TIME", "CALLS", "QUERY"}, rows); len(rows) > 0 {
		c.say("")
	}
}
