package console

import (
	"fmt"
	"net/url"
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

// windowReach bounds the rows that a filtered page looks at, until the person asks for more.
const windowReach = 1000

// window is the part of a list that the address asks for.
func (r *request) window(limit int) store.Window {
	from, _ := strconv.ParseUint(r.FormValue("from"), 10, 64) // anything else is the newest
	if r.FormValue("far") != "" {
		return store.Window{From: from, Limit: limit}
	}
	return store.Window{From: from, Limit: limit, Reach: windowReach}
}

// windowLinks lead from what was found to the rest of its list.
func windowLinks[T any](r *request, found store.Found[T]) g.Node {
	if found.Next == 0 && r.FormValue("from") == "" {
		return nil
	}
	link := func(label string, query url.Values) g.Node {
		return h.A(h.Class("button"), h.Href(r.URL.EscapedPath()[1:]+"?"+query.Encode()), g.Text(label))
	}
	newest, older, onward := r.URL.Query(), r.URL.Query(), "Older"
	newest.Del("from")
	newest.Del("far")
	older.Set("from", strconv.FormatUint(found.Next, 10))
	if found.Short {
		onward = "Look further back"
		older.Set("far", "1")
	}
	return h.Div(h.Class("row"),
		g.If(r.FormValue("from") != "", link("Newest", newest)), g.If(found.Next > 0, link(onward, older)),
		g.If(found.Short, h.Small(g.Textf("Only %d rows were searched.", windowReach))),
	)
}

// tookText writes a stored duration.
func tookText(ms float64) string {
	switch {
	case ms >= 1000:
		return fmt.Sprintf("%.1f s", ms/1000)
	case ms >= 10:
		return fmt.Sprintf("%.0f ms", ms)
	}
	return fmt.Sprintf("%.1f ms", ms)
}

// linkUnder leads to the page of something in a section, and is nil for no id.
func linkUnder(section, id string) g.Node {
	return g.If(id != "", h.A(h.Href(section+"/"+url.PathEscape(id)), g.Text(id)))
}

// textFact is left out where it has no value.
func textFact(label, value string) ui.Fact {
	return ui.Fact{Label: label, Value: g.If(value != "", g.Text(value))}
}
