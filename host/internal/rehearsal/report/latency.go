package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/figure"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/loadtest"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

func traffic(t figure.Traffic) g.Node {
	return Section(t.Title, len(t.Routes), plot(t), Folded(t.Routes, 12, func(some []figure.Route) g.Node { return routes(some, t.Limit) }))
}

// plot draws latency over time.
func plot(t figure.Traffic) g.Node {
	top, worst, errors := 0.1, figure.Slice{}, int64(0)
	for _, slice := range t.Timeline {
		if top, errors = max(top, slice.P99), errors+slice.Errors; slice.P95 > worst.P95 {
			worst = slice
		}
	}
	if worst.Count == 0 {
		return nil
	}
	if t.Limit < 2*top { // a limit that is far off would flatten the lines
		top = max(top, t.Limit)
	}
	top = figure.RoundUp(top)
	hasLimit := t.Limit > 0 && t.Limit <= top
	words := fmt.Sprintf("Latency over %.1fs. p95 is highest after %.1fs, at %s. %s.", t.Seconds, worst.Start/1000, loadtest.Millis(worst.P95), text.Count(int(errors), "error"))
	return h.Figure(h.Class("card"),
		h.Ul(h.Class("legend"), key("p50", "p50"), key("p95", "p95"), key("p99", "p99"),
			g.If(hasLimit, key("limit", "p95 may be "+loadtest.Millis(t.Limit))), g.If(errors > 0, key("lock3", "Errors"))),
		h.Div(h.Class("plot"), picture(words,
			g.Map([]float64{0, 0.5, 1}, func(y float64) g.Node {
				return g.Group{rule("grid", 0, y, 1, y), label("end beside", 0, y, loadtest.Millis(top*(1-y)))}
			}),
			ticks("below", 1, fmt.Sprintf("%.1fs", t.Seconds/2), fmt.Sprintf("%.1fs", t.Seconds)),
			curves(t, top), g.If(hasLimit, rule("limit", 0, 1-t.Limit/top, 1, 1-t.Limit/top)),
		)),
	)
}

// curves draws each slice as a step, so that no stall is smoothed away. One with no request is a gap.
func curves(t figure.Traffic, top float64) g.Node {
	var p50, p95, p99 strings.Builder
	var errors g.Group
	whole, move := max(t.Seconds*1000, 1), "M"
	for i, slice := range t.Timeline {
		from, to := min(slice.Start/whole, 1), 1.0
		if i+1 < len(t.Timeline) {
			to = min(t.Timeline[i+1].Start/whole, 1)
		}
		if slice.Count == 0 {
			move = "M"
			continue
		}
		for path, ms := range map[*strings.Builder]float64{&p50: slice.P50, &p95: slice.P95, &p99: slice.P99} {
			fmt.Fprintf(path, "%s%.1f %.1fH%.1f", move, 1000*from, 1000*(1-ms/top), 1000*to)
		}
		if move = "L"; slice.Errors > 0 {
			errors = append(errors, rule("errors", from, 1, to, 1))
		}
	}
	curve := func(class string, path *strings.Builder) g.Node {
		return g.El("path", h.Class(class), g.Attr("d", path.String()))
	}
	return g.Group{h.SVG(g.Attr("viewBox", "0 0 1000 1000"), g.Attr("preserveAspectRatio", "none"), curve("p99", &p99), curve("p50", &p50), curve("p95", &p95)), errors}
}

// routes has no column that would be empty.
func routes(some []figure.Route, limit float64) g.Node {
	headings := []string{"Route", "Sent#", "Errors#", "p50#", "p95#", "p99#"}
	based := slices.ContainsFunc(some, func(r figure.Route) bool { return r.BaseP95 != nil })
	costed := slices.ContainsFunc(some, func(r figure.Route) bool { return r.Cost != nil })
	if based {
		headings = append(headings, "Base p95#")
	}
	if costed {
		headings = append(headings, "Queries#", "Blocks#")
	}
	return ui.Table("Routes", headings, g.Map(some, func(r figure.Route) g.Node {
		var base, queries, blocks string
		if r.BaseP95 != nil {
			base = loadtest.Millis(*r.BaseP95)
		}
		if before := cmp.Or(r.BaseCost, r.Cost); r.Cost != nil {
			queries, blocks = loadtest.Changed(before.Queries, r.Cost.Queries), loadtest.Changed(before.Blocks, r.Cost.Blocks)
		}
		return h.Tr(h.Td(h.Code(g.Text(r.Name))),
			number(strconv.FormatInt(r.Count, 10), false), number(strconv.FormatInt(r.Errors, 10), r.Errors > 0),
			number(loadtest.Millis(r.P50), false), number(loadtest.Millis(r.P95), limit > 0 && r.P95 > limit), number(loadtest.Millis(r.P99), false),
			g.If(based, number(base, false)), g.If(costed, g.Group{number(queries, false), number(blocks, false)}),
		)
	}))
}

func number(written string, bad bool) g.Node {
	if bad {
		return h.Td(h.Class("number"), ui.Badge(ui.Bad, written))
	}
	return h.Td(ui.Number(written))
}
