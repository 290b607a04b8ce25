package capture

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// An anchor is a link, and the words that stand for it.
type anchor struct {
	url, label string
	picture    bool
}

// readHTML returns what a reader would see, a line for each block, and the links.
func readHTML(source string) (string, []anchor) {
	var (
		text    strings.Builder
		anchors []anchor
		open    *anchor
		unseen  bool
	)
	for tokens := html.NewTokenizer(strings.NewReader(source)); tokens.Next() != html.ErrorToken; {
		switch t := tokens.Token(); {
		case t.Type == html.TextToken && !unseen:
			text.WriteString(strings.ReplaceAll(t.Data, "\n", " "))
			if open != nil && len(open.label) < mostLine {
				open.label += t.Data
			}
		case t.Type == html.TextToken, t.Type == html.CommentToken:
		case t.Data == "style", t.Data == "script", t.Data == "title":
			unseen = t.Type == html.StartTagToken
		case t.Data == "a" && t.Type == html.EndTagToken:
			open = nil
		case t.Data == "a":
			anchors = append(anchors, anchor{url: attribute(t, "href")})
			open = &anchors[len(anchors)-1]
		case t.Data == "img" && open != nil && !open.picture:
			open.picture, open.label = true, open.label+attribute(t, "alt")
		case breaksLine(t.Data):
			text.WriteByte('\n')
		}
	}
	var lines []string
	for line := range strings.Lines(text.String()) {
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n"), anchors
}

func breaksLine(tag string) bool {
	return slices.Contains([]string{
		"br", "p", "div", "td", "th", "tr", "li", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "pre", "blockquote", "center", "section", "footer", "header",
	}, tag)
}

func attribute(t html.Token, name string) string {
	for _, a := range t.Attr {
		if a.Key == name {
			return strings.TrimSpace(a.Val)
		}
	}
	return ""
}
