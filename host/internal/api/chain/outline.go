package chain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// An Outline is a chain's shape, for a person to look at.
type Outline struct {
	Nodes    []*Point `json:"nodes"`
	Teardown []*Point `json:"teardown,omitempty"`
}

// A Point is a node of an Outline.
type Point struct {
	// ID is as a Row has it.
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Does says what, in a line, and When on what condition.
	Does  string `json:"does"`
	When  string `json:"when,omitempty"`
	Edges []Edge `json:"edges"`
	// Inner is a loop's nodes, or the chain that it calls.
	Inner   *Outline `json:"inner,omitzero"`
	Outcome Outcome  `json:"outcome,omitzero"`
}

// An Edge leads to a place in the same list. The place after the last is its end.
type Edge struct {
	To int `json:"to"`
	// If is yes, no, skipped or OnFailure, and "" for the usual way on.
	If string `json:"if,omitempty"`
}

// OnFailure is the If of an edge that onError makes.
const OnFailure = "on error"

type outliner struct {
	files    Files
	redactor *secret.Redactor
	// callers and room keep chains that call each other, or very many, from being opened without end.
	callers []string
	room    int
}

// Outline returns its shape, with the chains that it calls opened. It need not be valid.
func (c *Chain) Outline(files Files, redactor *secret.Redactor) *Outline {
	return (&outliner{files: files, redactor: redactor, room: maxNodes}).chain(c, "")
}

func (o *outliner) chain(c *Chain, prefix string) *Outline {
	o.callers = append(o.callers, c.Name)
	defer func() { o.callers = o.callers[:len(o.callers)-1] }()
	return &Outline{Nodes: o.list(c.Nodes, prefix), Teardown: o.list(c.Teardown, prefix)}
}

func (o *outliner) list(nodes Nodes, prefix string) (points []*Point) {
	o.room -= len(nodes)
	places := map[string]int{End: len(nodes)}
	for i := range nodes {
		places[nodes[i].ID] = i
	}
	line := func(s string) string { return text.Line(o.redactor.String(s), 200) }
	for i := range nodes {
		n := &nodes[i]
		point := &Point{ID: prefix + n.ID, Kind: cmp.Or(n.Kind, KindRequest), Does: line(o.does(n)), When: line(n.When), Edges: n.edges(places, i)}
		if n.Kind == KindLoop {
			point.Inner = &Outline{Nodes: o.list(n.Nodes, prefix)}
		} else if callee := o.files.named(n.Chain); n.Kind == KindChain && callee != nil && o.room > 0 && !slices.Contains(o.callers, callee.Name) {
			point.Inner = o.chain(&callee.Chain, point.ID+"/")
		}
		points = append(points, point)
	}
	return points
}

func (o *outliner) does(n *Node) string {
	request := cmp.Or(n.EndpointID, n.Saved)
	if n.Request != nil {
		request = n.Request.Method + " " + send.ScrubURL(o.redactor, n.Request.URL)
	}
	switch {
	case n.Kind == KindAssert:
		return "assert " + n.That
	case n.Kind == KindBranch:
		return "if " + n.If
	case n.Kind == KindChain:
		return "run " + n.Chain
	case n.Over != "":
		return "for each of " + n.Over
	case n.While != "":
		return "while " + n.While
	case n.Times > 0:
		return "repeat " + text.Count(n.Times, "time")
	case n.Seconds > 0:
		return fmt.Sprintf("wait %g s", n.Seconds)
	case n.Until != "":
		return request + " until " + n.Until
	}
	return strings.TrimSuffix(request+" as "+n.Sender, " as ")
}

// edges are those of the node at i. A name that is not known counts as none.
func (n *Node) edges(places map[string]int, i int) []Edge {
	place := func(id string, otherwise int) int {
		if to, known := places[id]; known {
			return to
		}
		return otherwise
	}
	next := place(n.Next, i+1)
	edges := []Edge{{To: next}}
	if n.Kind == KindBranch {
		edges = []Edge{{place(n.Then, next), "yes"}, {place(n.Else, next), "no"}}
		if n.When != "" && edges[0].To != next && edges[1].To != next {
			edges = append(edges, Edge{next, Skipped})
		}
	}
	if n.OnError.Goto != "" || n.OnError.Action == Continue {
		edges = append(edges, Edge{place(n.OnError.Goto, next), OnFailure})
	}
	return edges
}
