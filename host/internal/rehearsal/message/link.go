package message

import (
	"fmt"
	"net/url"
	"strings"
)

const mostURL = 4096

// A Link is an http or https URL, as the application wrote it.
type Link struct {
	URL string `json:"link,omitempty"`
	// Outside is the same place as this machine reaches it, where URL names one of the environment's services.
	Outside string `json:"link_outside,omitempty"`
}

// links drops any with a user, since that can dress one host as another.
func (v View) links(found []string) (links []Link) {
	for _, link := range found {
		link = escape(v.Redactor.String(link))
		u, err := url.Parse(link)
		if err != nil || len(link) > mostURL || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil {
			continue
		}
		shown := Link{URL: link}
		if address := v.Outside(link); address != "" {
			_, rest, _ := strings.Cut(link, "://")
			shown.Outside = "http://" + address + rest[strings.IndexAny(rest+"/", "/?#"):]
		}
		links = append(links, shown)
	}
	return links
}

// escape leaves nothing that could end a link for a reader, or hide in one. A server reads it the same.
func escape(link string) string {
	var out strings.Builder
	for _, b := range []byte(link) {
		if b <= ' ' || b > '~' || strings.IndexByte("\"<>`\\", b) >= 0 {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}
