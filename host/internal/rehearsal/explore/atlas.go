package explore

import (
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

const variable = "{id}"

// An atlas gives each address its path template. It holds the templates' beginnings after which a list of links has been seen to vary.
type atlas map[string]bool

func pathOf(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "/"
	}
	path := "/" + strings.Trim(u.Path, "/")
	if route := strings.TrimPrefix(u.Fragment, "!"); strings.HasPrefix(route, "/") { // an application that routes by the fragment
		route, _, _ = strings.Cut(route, "?")
		path = strings.TrimSuffix(path, "/") + "/#" + strings.TrimSuffix(route, "/")
	}
	return path
}

func segmentsOf(address string) []string { return strings.Split(pathOf(address)[1:], "/") }

// isID spares a word with one digit after it, such as v2 or step3.
func isID(segment string) bool {
	const longest = 40
	letters := strings.TrimRightFunc(segment, unicode.IsDigit)
	return len(segment) > longest || strings.ContainsAny(letters, "0123456789@") || len(segment)-len(letters) > 1 || letters == "" && segment != ""
}

func (a atlas) template(address string) string {
	var path string
	for _, segment := range segmentsOf(address) {
		if isID(segment) || a[path] && !slices.Contains(words().Vague, phraseOf(segment)) {
			segment = variable
		}
		path += "/" + segment
	}
	return path
}

// learn finds the lists on a page: links that differ in one segment, a few under one name or many under any.
// The first segment is left alone, since that is how a site's sections differ.
func (a atlas) learn(page *browser.Page) {
	const few, many = 3, 12
	type list struct{ before, after, name string }
	lists := map[list]map[string]bool{}
	for _, c := range page.Controls {
		if c.Link == "" || isFurniture(c) {
			continue
		}
		segments := segmentsOf(a.template(c.Link))
		for i := 1; i < len(segments); i++ {
			before, after := "/"+strings.Join(segments[:i], "/"), strings.Join(segments[i+1:], "/")
			for key, enough := range map[list]int{{before, after, "=" + c.Target.Name}: few, {before, after, ""}: many} {
				if lists[key] == nil {
					lists[key] = map[string]bool{}
				}
				if lists[key][segments[i]] = true; len(lists[key]) >= enough {
					a[before] = true
				}
			}
		}
	}
}

// isFurniture reports whether a control is in a part that pages share.
func isFurniture(c browser.Control) bool {
	return slices.Contains([]string{"navigation", "banner", "contentinfo"}, c.Landmark)
}

// samePlace reports whether two addresses differ at most in a fragment that is no route.
func samePlace(a, b string) bool {
	cut := func(s string) string { s, _, _ = strings.Cut(s, "#"); return s }
	return cut(a) == cut(b) && pathOf(a) == pathOf(b)
}
