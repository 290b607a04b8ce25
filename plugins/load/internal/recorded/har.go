package recorded

import (
	"bufio"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var assetTypes = []string{"image/", "font/", "audio/", "video/", "text/css", "text/javascript", "application/javascript"}

// readHAR numbers what it cannot read by entry. A file that was cut short keeps the entries before the cut.
func readHAR(text *bufio.Reader, c *census) {
	c.Format = "har"
	var r request
	entry, cached := int64(1), false
	err := new(walker).walk(&documents{text: text, depth: 1}, func(path []byte, token jsontext.Token) {
		switch string(path) {
		case "logentriesstarteddatetime":
			r.at = parseTime(token.String())
		case "logentriesrequestmethod":
			r.method = token.String()
		case "logentriesrequesturl":
			r.target = token.String()
		case "logentriesresponsestatus":
			r.status = leadingNumber(token.String())
		case "logentriesresponsecontentmimetype":
			mediaType := strings.ToLower(token.String())
			r.events, r.asset = isEvents(mediaType), slices.ContainsFunc(assetTypes, func(prefix string) bool { return strings.HasPrefix(mediaType, prefix) })
		case "logentriesfromcache": // Chrome's, for one that never left the browser
			cached = token.String() != ""
		case "logentries":
			_, rest, _ := strings.Cut(strings.ToLower(r.target), "://")
			r.host, _, _ = strings.Cut(rest, "/")
			if cached || r.target != "" && pathOf(r.target) == "" { // data: and the like
				c.LeftOut++
			} else if !c.add(r) {
				c.unreadable(entry)
			}
			r, entry, cached = request{}, entry+1, false
		}
	})
	if err != nil {
		c.unreadable(entry)
	}
}
