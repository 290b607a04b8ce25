package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/figure"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/loadtest"
)

const (
	plotRows    = 8
	plotMargin  = 9
	plotColumns = 100
)

// plot draws p95 over time. A column that is above the threshold is red, and one with errors has a cross below it.
func plot(r *loadtest.Report, width int, s style) string {
	if len(r.Routes) == 0 || len(r.Timeline) == 0 {
		return ""
	}
	columns := columnsOf(r, min(width-plotMargin-1, plotColumns))
	top := 0.1
	for _, column := range columns {
		top = max(top, column.P95)
	}
	top = figure.RoundUp(top)
	limitRow := -1
	if r.Limit > 0 && r.Limit <= top {
		limitRow = min(int(r.Limit/top*plotRows), plotRows-1)
	}
	var out strings.Builder
	line := func(label, axis, content string) {
		out.WriteString(strings.TrimRight(s.dim(fmt.Sprintf("%*s %s", plotMargin-2, label, axis))+content, " ") + "\n")
	}
	heading := "p95 over time"
	if limitRow >= 0 {
		heading += ", ┄ is its limit"
	}
	out.WriteString(s.dim(heading) + "\n")
	for row := plotRows - 1; row >= 0; row-- {
		var cells strings.Builder
		for _, column := range columns {
			eighths := min(max(int(math.Ceil(column.P95/top*plotRows*8))-row*8, 0), 8)
			switch cell := string([]rune(" ▁▂▃▄▅▆▇█")[eighths]); {
			case eighths == 0 && row == limitRow:
				cells.WriteString(s.dim("┄"))
			case eighths == 0:
				cells.WriteString(cell)
			case r.Limit > 0 && column.P95 > r.Limit:
				cells.WriteString(s.red(cell))
			default:
				cells.WriteString(s.green(cell))
			}
		}
		if (row+1)%(plotRows/2) == 0 {
			line(loadtest.Millis(top*float64(row+1)/plotRows), "┤", cells.String())
		} else {
			line("", "│", cells.String())
		}
	}
	line("0", "└", s.dim(strings.Repeat("─", len(columns))))
	if slices.ContainsFunc(columns, func(column figure.Requests) bool { return column.Errors > 0 }) {
		var marks strings.Builder
		for _, column := range columns {
			marks.WriteRune([]rune(" ×")[min(column.Errors, 1)])
		}
		line("errors", " ", s.red(strings.TrimRight(marks.String(), " ")))
	}
	end := project.Duration(time.Duration(r.Seconds * float64(time.Second)).Round(time.Second / 10)).String()
	line("", " ", s.dim(fmt.Sprintf("0s%*s", len(columns)-2, end)))
	return out.String() + "\n"
}

// columnsOf gives each column the worst of the slices that it overlaps, so that no stall is averaged away.
func columnsOf(r *loadtest.Report, n int) []figure.Requests {
	columns, whole := make([]figure.Requests, n), max(r.Seconds*1000, 1)
	for i, slice := range r.Timeline {
		end := whole
		if i+1 < len(r.Timeline) {
			end = r.Timeline[i+1].Start
		}
		first := min(int(slice.Start/whole*float64(n)), n-1)
		for column := first; column < min(max(int(end/whole*float64(n)), first+1), n); column++ {
			columns[column].P95, columns[column].Errors = max(columns[column].P95, slice.P95), columns[column].Errors+slice.Errors
		}
	}
	return columns
}
