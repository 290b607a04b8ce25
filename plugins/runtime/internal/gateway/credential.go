package gateway

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// substitute takes every credential out of a request's headers and query, and puts the rule's where the
// application had its own, or in header if that is set. It reports whether there was such a place.
func substitute(r *http.Request, credential, header string) bool {
	header = http.CanonicalHeaderKey(header)
	theirs := http.Header{}
	for name, values := range r.Header {
		if name == header || rank(name) > 0 {
			theirs[name] = values
			delete(r.Header, name)
		}
	}
	r.Header.Del("Cookie")
	r.Trailer = nil
	if header == "" && len(theirs) > 0 {
		header = slices.MaxFunc(slices.Sorted(maps.Keys(theirs)), func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	}
	var placed bool
	if r.URL.RawQuery, placed = substituteQuery(r.URL.RawQuery, credential, header == ""); header == "" {
		return placed
	}
	value, replaced, ok := inFormOf(header, theirs.Get(header), credential)
	if !ok {
		return false
	}
	// Some APIs want one key in two headers.
	for name := range theirs {
		if value, old, ok := inFormOf(name, theirs.Get(name), credential); ok && old == replaced && old != "" {
			r.Header.Set(name, value)
		}
	}
	r.Header.Set(header, value)
	keepFromHopByHop(r.Header)
	return true
}

// keepFromHopByHop stops a Connection header from having the credential dropped on the way.
func keepFromHopByHop(header http.Header) {
	header.Del("Connection")
	if header.Get("Upgrade") != "" {
		header.Set("Connection", "Upgrade")
	}
}

// rank says how surely a header's name is that of a credential, or is 0.
func rank(name string) int {
	name = strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	switch {
	case name == "authorization":
		return 4
	case has("apikey", "apitoken", "authtoken", "accesstoken"):
		return 3
	case has("proxy", "idempoten", "websocket", "pagetoken", "nexttoken", "continuation", "partition", "routing", "cache"):
		return 0
	case has("token", "secret", "password", "credential"), strings.HasSuffix(name, "key"):
		return 2
	case has("authorization", "authentication", "signature"), strings.HasSuffix(name, "auth"):
		return 1
	}
	return 0
}

// inFormOf writes the credential as the application wrote its own, which it also returns.
// A signature, such as AWS's or Digest's, has no place for one.
func inFormOf(header, theirs, credential string) (value, replaced string, ok bool) {
	scheme, rest, hasScheme := strings.Cut(theirs, " ")
	rest = strings.TrimSpace(rest)
	switch {
	case strings.Contains(credential, " "): // it has its own scheme
		return credential, theirs, true
	case theirs == "" && header == "Authorization", strings.EqualFold(theirs, "Bearer"):
		return "Bearer " + credential, "", true
	case !hasScheme:
		label := labelOf(theirs)
		return label + credential, theirs[len(label):], true
	case strings.EqualFold(scheme, "Basic"):
		return inBasic(rest, credential)
	case strings.ContainsAny(rest, ", "):
		return "", "", false
	}
	label := labelOf(rest)
	return scheme + " " + label + credential, rest[len(label):], true
}

// labelOf gives the start of values such as "Token token=abc" and "key=abc".
func labelOf(value string) string {
	for _, label := range []string{"token=", "key="} {
		if strings.HasPrefix(value, label) {
			return label
		}
	}
	return ""
}

func inBasic(encoded, credential string) (value, replaced string, ok bool) {
	decoded, _ := base64.StdEncoding.DecodeString(encoded)
	user, password, isPair := strings.Cut(string(decoded), ":")
	switch {
	case strings.Contains(credential, ":"):
		return basic(credential), string(decoded), true
	case !isPair: // some APIs take the key itself after "Basic"
		return "Basic " + credential, encoded, true
	case slices.Contains([]string{"", "x", "api_token", "x-oauth-basic"}, strings.ToLower(password)):
		return basic(credential + ":" + password), user, true
	}
	return basic(user + ":" + credential), password, true
}

func basic(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }

// substituteQuery drops the parameters that are credentials, and keeps the rest as they were written.
// If place is set, the first of them gets the rule's.
func substituteQuery(query, credential string, place bool) (_ string, placed bool) {
	names := []string{"key", "apikey", "token", "apitoken", "authtoken", "accesstoken", "accesskey", "secret", "clientsecret", "password"}
	var kept []string
	for pair := range strings.SplitSeq(query, "&") {
		name, _, _ := strings.Cut(pair, "=")
		switch {
		case !slices.Contains(names, strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(unescape(name, "")))):
			kept = append(kept, pair)
		case place && !placed:
			kept, placed = append(kept, name+"="+url.QueryEscape(credential)), true
		}
	}
	return strings.Join(kept, "&"), placed
}
