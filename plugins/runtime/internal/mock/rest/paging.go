package rest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/shape"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

const maxPage = 100

// number returns the first of these query parameters that the request has, or else its default, or 0.
func (c *call) number(names ...string) int {
	for _, name := range slices.Sorted(maps.Keys(c.query)) {
		if n, err := strconv.Atoi(c.query.Get(name)); err == nil && slices.Contains(names, shape.Plain(name)) {
			return min(max(n, 0), maxRecords)
		}
	}
	for _, p := range c.endpoint.Parameters {
		if s := shape.Parse(p.Schema); s != nil && slices.Contains(names, shape.Plain(p.Name)) {
			n, _ := strconv.Atoi(shape.Text(s.Default))
			return min(max(n, 0), maxRecords)
		}
	}
	return 0
}

func (c *call) takes(name string) bool {
	return slices.ContainsFunc(c.endpoint.Parameters, func(p protocol.Parameter) bool { return p.Name == name })
}

func (c *call) pageSize() int {
	return min(cmp.Or(c.number("limit", "perpage", "pagesize", "maxresults"), maxPage), maxPage)
}

// cut returns the page that was asked for. APIs that page by an item's id list the newest first.
func (c *call) cut(records []*record) (shown []*record, more bool) {
	size := c.pageSize()
	if c.takes("starting_after") {
		slices.Reverse(records)
	}
	place := func(key string) int {
		return slices.IndexFunc(records, func(r *record) bool { return key != "" && r.called(key) })
	}
	if end := place(cmp.Or(c.query.Get("ending_before"), c.query.Get("before"))); end >= 0 {
		return records[max(0, end-size):end], end > size
	}
	start := place(cmp.Or(c.query.Get("starting_after"), c.query.Get("after"))) + 1
	start = min(start+c.number("offset", "skip")+max(0, c.number("page")-1)*size, len(records))
	end := min(start+size, len(records))
	return records[start:end], end < len(records)
}

// next returns the URL of the following page, where pages have numbers or offsets.
func (c *call) next() string {
	query := maps.Clone(c.query)
	switch {
	case c.takes("page"):
		query.Set("page", strconv.Itoa(max(c.number("page"), 1)+1))
	case c.takes("offset"):
		query.Set("offset", strconv.Itoa(c.number("offset")+c.pageSize()))
	default:
		return ""
	}
	return fmt.Sprintf("https://%s%s?%s", c.host, c.url.EscapedPath(), query.Encode())
}
