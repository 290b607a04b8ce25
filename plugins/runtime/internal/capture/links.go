package capture

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	mostLinks = 20
	mostURL   = 4096
)

var urlInText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?i)https?://[^\\s<>\"`\\p{Z}\\p{C}。、，）」]+")
})

// anchorsIn finds the links of plain text. Each one's label is the words just before it.
func anchorsIn(text string) []anchor {
	var anchors []anchor
	from := 0
	for _, at := range urlInText().FindAllStringIndex(text, 1000) {
		before := strings.TrimRight(text[max(from, at[0]-100):at[0]], " \n:(<[")
		link, _, _ := strings.Cut(text[at[0]:at[1]], "](") // Markdown's [link](link)
		anchors = append(anchors, anchor{url: trimSentence(link), label: before[strings.LastIndexByte(before, '\n')+1:]})
		from = at[1]
	}
	return anchors
}

// trimSentence takes off the punctuation that belongs to the sentence around a link.
func trimSentence(link string) string {
	for len(link) <= mostURL {
		link = strings.TrimRight(link, ".,;:!?'*")
		closer := strings.IndexByte(")]}", link[len(link)-1])
		if closer < 0 || strings.Count(link, "([{"[closer:closer+1]) >= strings.Count(link, link[len(link)-1:]) {
			break
		}
		link = link[:len(link)-1]
	}
	return link
}

// findLinks returns the http and https links, the likeliest to be the message's point first.
func findLinks(anchors []anchor) []string {
	var links []string
	scores := map[string]int{}
	for _, a := range anchors {
		// A browser drops the breaks in a link that a template has wrapped.
		link := strings.Join(strings.FieldsFunc(a.url, func(r rune) bool { return r == '\n' || r == '\t' || r == '\r' }), "")
		link = strings.ReplaceAll(link, " ", "%20")
		u, err := url.Parse(link)
		if _, seen := scores[link]; seen || err != nil || len(link) > mostURL || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			continue
		}
		links, scores[link] = append(links, link), a.score(u)
	}
	slices.SortStableFunc(links, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return links[:min(len(links), mostLinks)]
}

func (a anchor) score(u *url.URL) int {
	label, target := strings.ToLower(a.label), strings.ToLower(u.Path+"?"+u.RawQuery)
	const (
		actions = "verif|confirm|activat|reset|magic|sign in|sign-in|signin|log in|login|invit|accept|join|recover|password|token|code|approve|callback"
		footer  = "unsubscribe|opt out|opt-out|optout|preferences|privacy|terms|in browser|in your browser|not you|wasn't you"
		social  = "twitter.com|x.com|facebook.com|linkedin.com|instagram.com|youtube.com|tiktok.com"
		images  = ".png|.jpg|.jpeg|.gif|.svg|.webp|.ico"
	)
	score := 0
	for _, sign := range []struct {
		holds  bool
		weight int
	}{
		{hasAny(label, actions), 3},
		{hasAny(target, actions), 3},
		{hasToken(u), 4},
		{a.picture, -2},
		{strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment == "", -3},
		{hasAny(label+" "+strings.ToLower(u.Path), footer), -20},
		{slices.Contains(strings.Split(social, "|"), strings.TrimPrefix(u.Hostname(), "www.")), -10},
		{slices.Contains(strings.Split(images, "|"), strings.ToLower(path.Ext(u.Path))), -10},
	} {
		if sign.holds {
			score += sign.weight
		}
	}
	return score
}

// hasToken reports whether a link has a part that was made for one reader.
func hasToken(u *url.URL) bool {
	parts := strings.FieldsFunc(u.Path+"?"+u.RawQuery+"#"+u.Fragment, func(r rune) bool { return strings.ContainsRune("/?&=#", r) })
	return slices.ContainsFunc(parts, func(part string) bool { return len(part) >= 16 && digitsOf(part) != "" })
}

func hasAny(text, words string) bool {
	for word := range strings.SplitSeq(words, "|") {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}
