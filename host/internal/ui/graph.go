package ui

import (
	"fmt"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// A Flow is a list of boxes, drawn from the top down.
type Flow struct {
	// Title is above it, and End is what its last place is called.
	Title, End string
	Boxes      []Box
	// Repeats leads its end back to the box that holds it.
	Repeats bool
}

// A Box is one step of a Flow.
type Box struct {
	Title, Detail, Note, Link string
	Tone                      Tone
	// Round sets apart a box that only decides.
	Round  bool
	Arrows []Arrow
	Inner  []Flow
}

// An Arrow leads to a place in the same Flow. The place after the last box is its end.
type Arrow struct {
	To    int
	Label string
	Tone  Tone
}

// The measures of a graph. Steps follow each other down a rail on the left, and jumps go round by lanes on the right.
const (
	boxWidth, boxHeight = 290, 56
	endWidth, endHeight = 76, 24
	boxGap, boxInset    = 30, 12
	railOffset          = 20
	flowIndent          = 40
	labelRoom, laneGap  = 62, 12
	boxLetters          = 36
)

// A sketch gathers shapes. Frames are under the rest.
type sketch struct{ frames, shapes g.Group }

// Graph draws flows one under another. It is hidden from screen readers, so a list must say the same.
func Graph(label string, flows ...Flow) g.Node {
	s, width, height := &sketch{}, 0, 2
	for _, flow := range flows {
		right, bottom := s.flow(flow, 2, height)
		width, height = max(width, right+2), bottom+boxGap
	}
	height -= boxGap - 2
	return h.Div(h.Class("graph"), scrolls(label),
		h.SVG(h.Aria("hidden", "true"), measures("width", width, "height", height), g.Attr("viewBox", fmt.Sprintf("0 0 %d %d", width, height)), s.frames, s.shapes))
}

func measures(first string, a int, second string, b int) g.Node {
	return g.Group{g.Attr(first, fmt.Sprint(a)), g.Attr(second, fmt.Sprint(b))}
}

func roundRect(class string, x, y, width, height, radius int) g.Node {
	return g.El("rect", h.Class(class), measures("x", x, "y", y), measures("width", width, "height", height), g.Attr("rx", fmt.Sprint(radius)))
}

func lettering(class string, x, y int, words string) g.Node {
	return g.If(words != "", g.El("text", h.Class(class), measures("x", x, "y", y), g.Text(words)))
}

// down and around draw an arrow: straight down, or out to a lane and back to the left.
func (s *sketch) down(tone Tone, x, from, to int) {
	s.shapes = append(s.shapes, g.El("path", h.Class("arrow "+string(tone)), g.Attr("d", fmt.Sprintf("M%d %dV%dm-4 -6l4 6l4 -6", x, from, to-1))))
}

func (s *sketch) around(tone Tone, fromX, fromY, lane, toX, toY int) {
	const corner = 6
	turn := min(max(toY-fromY, -corner), corner)
	path := fmt.Sprintf("M%d %dH%dq%d 0 %d %dV%dq0 %d %d %dH%dm6 -4l-6 4l6 4", fromX, fromY, lane-corner, corner, corner, turn, toY-turn, turn, -corner, turn, toX+1)
	s.shapes = append(s.shapes, g.El("path", h.Class("arrow "+string(tone)), g.Attr("d", path)))
}

// flow draws one from its top left corner, and returns the opposite corner.
func (s *sketch) flow(f Flow, x, y int) (right, bottom int) {
	if f.Title != "" {
		s.shapes, y = append(s.shapes, lettering("caption", x, y+11, f.Title)), y+22
	}
	tops := make([]int, len(f.Boxes)+1)
	right = x + boxWidth
	for i, box := range f.Boxes {
		boxRight, boxBottom := s.box(box, x, y)
		tops[i], right, y = y, max(right, boxRight), boxBottom+boxGap
	}
	tops[len(f.Boxes)] = y
	s.shapes = append(s.shapes, roundRect("end", x, y, endWidth, endHeight, endHeight/2), lettering("middle", x+endWidth/2, y+16, f.End))
	return s.arrows(f, tops, x, right), y + endHeight
}

// arrows draws those of a flow whose boxes reach to right, and returns how far they reach themselves.
func (s *sketch) arrows(f Flow, tops []int, x, right int) int {
	var taken lanes
	first := max(right+laneGap, x+boxWidth+labelRoom)
	// From the bottom up, so that a jump which starts within another is on its inside.
	for i, box := range slices.Backward(f.Boxes) {
		railed, exit := false, tops[i]+boxHeight-12
		for _, arrow := range box.Arrows {
			if arrow.To == i+1 && !railed {
				s.down(arrow.Tone, x+railOffset, tops[i]+boxHeight, tops[i+1])
				railed, s.shapes = true, append(s.shapes, lettering("label "+string(arrow.Tone), x+railOffset+10, tops[i+1]-11, arrow.Label))
				continue
			}
			lane, toX := first+laneGap*taken.take(min(i, arrow.To), max(i, arrow.To)), x+boxWidth
			if arrow.To == len(f.Boxes) {
				toX = x + endWidth
			}
			s.around(arrow.Tone, x+boxWidth, exit, lane, toX, tops[arrow.To]+endHeight/2)
			s.shapes = append(s.shapes, lettering("label "+string(arrow.Tone), x+boxWidth+6, exit-4, arrow.Label))
			right, exit = max(right, lane), exit-14
		}
	}
	return right
}

// lanes has, for each lane, the first place that a jump in it touches.
type lanes []int

// take returns the innermost lane that is free from one place to another. Jumps must come from the bottom up.
func (l *lanes) take(from, to int) int {
	lane := slices.IndexFunc(*l, func(first int) bool { return first > to })
	if lane < 0 {
		lane, *l = len(*l), append(*l, from)
	}
	(*l)[lane] = from
	return lane
}

// box draws one with the flows that it holds, and returns their bottom right corner.
func (s *sketch) box(b Box, x, y int) (right, bottom int) {
	radius := 8
	if b.Round {
		radius = 16
	}
	drawn := g.El("g", h.Class("box "+string(b.Tone)), g.El("title", g.Text(b.Title+": "+b.Detail)), roundRect("", x, y, boxWidth, boxHeight, radius),
		lettering("name", x+boxInset, y+23, text.Line(b.Title, max(boxLetters-3-len([]rune(b.Note)), 8))), lettering("note", x+boxWidth-boxInset, y+23, b.Note),
		lettering("detail", x+boxInset, y+42, text.Line(b.Detail, boxLetters)))
	if b.Link != "" {
		drawn = h.A(h.Href(b.Link), h.TabIndex("-1"), drawn)
	}
	s.shapes, right, bottom = append(s.shapes, drawn), x+boxWidth, y+boxHeight
	for i, inner := range b.Inner {
		top, left := bottom+boxInset, x+flowIndent
		innerRight, innerBottom := s.flow(inner, left+boxInset, top+boxInset)
		if i == 0 {
			s.down(Plain, left+boxInset+railOffset, bottom, top+boxInset)
		}
		if inner.Repeats {
			innerRight += laneGap
			s.around(Info, left+boxInset+endWidth, innerBottom-endHeight/4, innerRight, x+boxWidth, y+endHeight)
		}
		right, bottom = max(right, innerRight+boxInset), innerBottom+boxInset
		s.frames = append(g.Group{roundRect("frame", left, top, innerRight+boxInset-left, bottom-top, 10)}, s.frames...)
	}
	return right, bottom
}
