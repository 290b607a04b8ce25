package scenario

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"golang.org/x/net/http/httpguts"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// request fills in a step's, or says which value cannot go where it is put.
func (a *arrival) request(send *load.Send) (*load.Request, string) {
	r := a.steps[send.Step].Requests[0]
	pathEnd := strings.IndexByte(r.Path+"?", '?')
	path, trouble := a.fill([]byte(r.Path), send.Path, func(hole *load.Hole, value []byte) string {
		if hole.At <= pathEnd && !isSegment(gjson.ParseBytes(value).String()) {
			return "is not one segment of a path"
		}
		return refuseShape(hole, value)
	})
	if trouble != "" {
		return nil, trouble
	}
	if r.Path = string(path); slices.ContainsFunc(send.Neighbours, func(template string) bool { return leadsTo(r.Path, template) }) {
		return nil, "its values make the path another route's"
	}
	r.Headers = slices.Clone(r.Headers)
	for i, in := range send.Headers {
		if len(in.Holes) == 0 {
			continue
		}
		value, trouble := a.fill([]byte(r.Headers[i].Value), in.Holes, refuseInHeader)
		if trouble != "" {
			return nil, trouble
		}
		r.Headers[i].Value = strings.Trim(string(value), " \t")
	}
	r.Body, trouble = a.fill(r.Body, send.Body, refuseShape)
	return &r, trouble
}

// isSegment trusts no escape: some servers decode before they route, a proxy may decode again, and servlets drop what follows a semicolon.
func isSegment(value string) bool {
	for range 4 {
		decoded, err := url.PathUnescape(value)
		if err != nil || decoded == value {
			name, _, _ := strings.Cut(value, ";")
			return strings.Trim(name, ".") != "" && !strings.ContainsAny(value, `/\`) && !strings.ContainsFunc(value, unicode.IsControl)
		}
		value = decoded
	}
	return false
}

func isScalar(value []byte) bool { return value[0] != '[' && value[0] != '{' }

// refuseShape is for a parameter or a form's field. A list or an object would be spread over several, in the spec's style.
func refuseShape(hole *load.Hole, value []byte) string {
	if isScalar(value) || len(hole.Escapes) == 0 ||
		slices.Contains([]load.Escape{load.AsJSON, load.AsNumber, load.InString, load.InMarkup}, hole.Escapes[0]) {
		return ""
	}
	return notScalar
}

const notScalar = "is a list or an object, outside JSON"

func refuseInHeader(hole *load.Hole, value []byte) string {
	switch {
	case !isScalar(value) && len(hole.Escapes) == 0:
		return notScalar
	case !httpguts.ValidHeaderFieldValue(hole.Write(value)):
		return "has a character that no header may"
	}
	return refuseShape(hole, value)
}

// leadsTo ignores case, as some routers do.
func leadsTo(path, template string) bool {
	path, _, _ = strings.Cut(path, "?")
	split := func(s string) []string { return strings.Split(strings.TrimSuffix(s, "/"), "/") }
	return slices.EqualFunc(split(path), split(template), func(segment, pattern string) bool {
		segment, _ = url.PathUnescape(segment)
		segment, _, _ = strings.Cut(segment, ";")
		before, rest, varies := strings.Cut(pattern, "{")
		if !varies {
			return strings.EqualFold(segment, pattern)
		}
		return strings.HasPrefix(segment, before) && strings.HasSuffix(segment, rest[strings.LastIndexByte(rest, '}')+1:])
	})
}

// A jarKey keeps cookies apart by sender and by service.
type jarKey struct {
	name   string
	target int
}

func addressOf(r *load.Request) *url.URL {
	u := &url.URL{Scheme: "http", Host: "localhost"}
	u.Path, _, _ = strings.Cut(r.Path, "?")
	for _, header := range r.Headers {
		if strings.EqualFold(header.Name, "Host") {
			u.Host = header.Value
		}
	}
	return u
}

func (a *arrival) keepCookies(send *load.Send, r *load.Request, answer *Answer) {
	if send.Jar == "" || !answer.SetsCookies {
		return
	}
	key := jarKey{send.Jar, a.steps[send.Step].Target}
	if a.jars == nil {
		a.jars = map[jarKey]*cookiejar.Jar{}
	}
	if a.jars[key] == nil {
		a.jars[key], _ = cookiejar.New(nil) // it never fails
	}
	a.jars[key].SetCookies(addressOf(r), (&http.Response{Header: answer.Header()}).Cookies())
}

// addCookies puts after the request's own cookies those that it does not name.
func (a *arrival) addCookies(send *load.Send, r *load.Request) {
	jar := a.jars[jarKey{send.Jar, a.steps[send.Step].Target}]
	if jar == nil {
		return
	}
	var pairs []string
	own := map[string]bool{}
	r.Headers = slices.DeleteFunc(r.Headers, func(header load.Header) bool {
		if !strings.EqualFold(header.Name, "Cookie") {
			return false
		}
		for pair := range strings.SplitSeq(header.Value, ";") {
			name, _, _ := strings.Cut(pair, "=")
			own[strings.TrimSpace(name)] = true
		}
		pairs = append(pairs, header.Value)
		return true
	})
	for _, cookie := range jar.Cookies(addressOf(r)) {
		if !own[cookie.Name] {
			pairs = append(pairs, cookie.String())
		}
	}
	if len(pairs) > 0 {
		r.Headers = append(r.Headers, load.Header{Name: "Cookie", Value: strings.Join(pairs, "; ")})
	}
}
