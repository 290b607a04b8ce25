package report

import (
	"fmt"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

// A figure places its shapes by shares of its size, and has no viewBox. So it fills any width, and its words keep their size.

func share(name string, of float64) g.Node { return g.Attr(name, fmt.Sprintf("%.2f%%", 100*of)) }

// picture says in words what it shows.
func picture(words string, shapes ...g.Node) g.Node {
	return h.SVG(h.Role("img"), h.Aria("label", words), g.Group(shapes))
}

func rule(class string, x1, y1, x2, y2 float64) g.Node {
	return g.El("line", h.Class(class), share("x1", x1), share("y1", y1), share("x2", x2), share("y2", y2))
}

// bar is wide enough to see however short it is. tip is shown under the pointer.
func bar(class string, from, width float64, tip string) g.Node {
	width = min(max(width, 0.006), 1)
	return g.El("rect", h.Class(class), share("x", min(from, 1-width)), share("width", width), share("y", 0.28), share("height", 0.44), g.Attr("rx", "3"), g.El("title", g.Text(tip)))
}

func label(class string, x, y float64, words string) g.Node {
	return g.El("text", h.Class(class), share("x", x), share("y", y), g.Text(words))
}

// ticks marks the start, the middle and the end of an axis of time.
func ticks(class string, y float64, middle, end string) g.Node {
	return g.Group{label(class, 0, y, "0"), label(class+" middle", 0.5, y, middle), label(class+" end", 1, y, end)}
}

func key(class, words string) g.Node { return h.Li(h.Class(class), g.Text(words)) }
